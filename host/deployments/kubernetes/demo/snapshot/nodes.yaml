apiVersion: v1
kind: NodeList
items:
- metadata:
    name: minikube
    uid: 3f1c8a52-7b0e-4c39-9d44-0a6e5b7c2d11
    creationTimestamp: "2026-03-02T08:10:41Z"
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True", reason: KubeletReady, lastHeartbeatTime: "2026-03-09T14:21:30Z"}
