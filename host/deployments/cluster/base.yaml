# What the server and the Job share: a namespace, an identity that can only read, and the manifest.
apiVersion: v1
kind: Namespace
metadata:
  name: belay
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: belay, namespace: belay}
---
# No Secrets: a right to list them is a right to their values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: belay-read}
rules:
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - events
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - pods/log
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses, ingresses, networkpolicies]
    verbs: [get, list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gatewayclasses, gateways, grpcroutes, httproutes, tcproutes, tlsroutes, udproutes]
    verbs: [get, list]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, storageclasses, volumeattachments]
    verbs: [get, list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get, list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: belay-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: belay-read}
subjects:
  - {kind: ServiceAccount, name: belay, namespace: belay}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: belay, namespace: belay}
data:
  manifest.json: |
    {
      "version": 1,
      "extends": "kubernetes",
      // Your model. Its key, if it needs one, goes in the Secret `belay`.
      "models": [{"provider": "ollama", "model": "qwen3:8b", "context_tokens": 32768,
                  "base_url": "http://ollama.ollama.svc:11434"},
                 {"provider": "none"}],
      "limits": {"max_seconds": 900},
      "alerts": {"max_daily_cost_usd": 10}
    }
