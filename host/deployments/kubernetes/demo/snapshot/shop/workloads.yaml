apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: checkout
    namespace: shop
    uid: 9b2e6f10-41d7-4a8c-b3f5-6c1d0e9a7b22
    creationTimestamp: "2026-03-09T14:09:58Z"
  spec:
    replicas: 1
    selector:
      matchLabels: {app: checkout}
    template:
      metadata:
        labels: {app: checkout}
      spec:
        containers: &containers
        - name: checkout
          image: registry.example.com/shop/checkout:2.4.0
          ports:
          - {name: http, containerPort: 8080, protocol: TCP}
          env:
          - {name: CATALOG_URL, value: "http://catalog:8080"}
          - name: DB_PASSWORD
            valueFrom:
              secretKeyRef: {name: checkout-db, key: password}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 512Mi}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            periodSeconds: 10
            failureThreshold: 3
  status: {replicas: 1, updatedReplicas: 1, unavailableReplicas: 1}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: checkout-6d9f7c5b84
    namespace: shop
    uid: c47a1d93-58e2-4f06-a1b8-2e9f3d6c5a33
    creationTimestamp: "2026-03-09T14:09:58Z"
    ownerReferences:
    - {kind: Deployment, name: checkout, uid: 9b2e6f10-41d7-4a8c-b3f5-6c1d0e9a7b22, controller: true}
  spec: {replicas: 1}
  status: {replicas: 1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: checkout-6d9f7c5b84-x2kqp
    namespace: shop
    uid: e80d5b27-96c3-4d71-8f2a-b4a7c1e03f44
    creationTimestamp: "2026-03-09T14:09:58Z"
    labels: {app: checkout, pod-template-hash: 6d9f7c5b84}
    ownerReferences:
    - kind: ReplicaSet
      name: checkout-6d9f7c5b84
      uid: c47a1d93-58e2-4f06-a1b8-2e9f3d6c5a33
      controller: true
  spec:
    nodeName: minikube
    restartPolicy: Always
    containers: *containers
  status:
    phase: Running
    conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", reason: ContainersNotReady}
    containerStatuses:
    - name: checkout
      ready: false
      started: false
      restartCount: 6
      state:
        waiting:
          reason: CrashLoopBackOff
          message: back-off 2m40s restarting failed container=checkout
      lastState:
        terminated:
          reason: Error
          exitCode: 137
          startedAt: "2026-03-09T14:19:02Z"
          finishedAt: "2026-03-09T14:20:08Z"
- apiVersion: v1
  kind: Pod
  metadata:
    name: catalog
    namespace: shop
    uid: 15f9c3e8-0a64-4b5d-97c1-d8e2a6b4f055
    creationTimestamp: "2026-03-02T08:31:12Z"
    labels: {app: catalog}
  spec:
    nodeName: minikube
    restartPolicy: Always
    containers:
    - {name: catalog, image: "registry.example.com/shop/catalog:1.9.2"}
  status:
    phase: Running
    conditions:
    - {type: Ready, status: "True"}
    containerStatuses:
    - name: catalog
      ready: true
      started: true
      restartCount: 1
      state:
        running: {startedAt: "2026-03-05T02:14:09Z"}
      lastState:
        terminated:
          reason: OOMKilled
          exitCode: 137
          startedAt: "2026-03-02T08:31:20Z"
          finishedAt: "2026-03-05T02:14:08Z"
- apiVersion: v1
  kind: Service
  metadata: {name: checkout, namespace: shop, creationTimestamp: "2026-03-02T08:31:12Z"}
  spec:
    type: ClusterIP
    selector: {app: checkout}
    ports:
    - {port: 80, targetPort: http, protocol: TCP}
