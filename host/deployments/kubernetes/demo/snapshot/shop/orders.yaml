# The database's Service forwards to the wrong port, so orders crashes, so storefront is not ready.
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: postgres
    namespace: shop
    uid: 0309180c-fc5f-5947-9372-922b6d6311b8
    creationTimestamp: "2026-03-02T08:31:12Z"
  spec:
    replicas: 1
    selector:
      matchLabels: {app: postgres}
    template:
      metadata:
        labels: {app: postgres}
      spec:
        containers: &postgres
        - name: postgres
          image: postgres:17
          ports:
          - {containerPort: 5432, protocol: TCP}
          readinessProbe:
            tcpSocket: {port: 5432}
  status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1, availableReplicas: 1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: postgres-0
    namespace: shop
    uid: be0ec0df-d72d-5e1f-b9c8-fe96dc37ee6a
    creationTimestamp: "2026-03-02T08:31:12Z"
    labels: {app: postgres}
    ownerReferences:
    - {kind: StatefulSet, name: postgres, uid: 0309180c-fc5f-5947-9372-922b6d6311b8, controller: true}
  spec:
    nodeName: minikube
    restartPolicy: Always
    containers: *postgres
  status:
    phase: Running
    conditions:
    - {type: Ready, status: "True"}
    containerStatuses:
    - name: postgres
      ready: true
      started: true
      restartCount: 0
      state:
        running: {startedAt: "2026-03-02T08:31:20Z"}
- apiVersion: v1
  kind: Service
  metadata: {name: db, namespace: shop, creationTimestamp: "2026-03-02T08:31:12Z"}
  spec:
    type: ClusterIP
    clusterIP: 10.96.41.7
    selector: {app: postgres}
    ports:
    - {port: 5432, targetPort: 6432, protocol: TCP}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: orders
    namespace: shop
    uid: 09e596e4-148a-584d-8294-f20a974e5e2f
    creationTimestamp: "2026-03-02T08:31:12Z"
  spec:
    replicas: 1
    selector:
      matchLabels: {app: orders}
    template:
      metadata:
        labels: {app: orders}
      spec:
        containers: &orders
        - name: orders
          image: registry.example.com/shop/orders:3.1.4
          ports:
          - {name: http, containerPort: 8080, protocol: TCP}
          env:
          - {name: DATABASE_URL, value: "postgres://db:5432/orders"}
  status: {replicas: 1, updatedReplicas: 1, unavailableReplicas: 1}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: orders-7c8d5f6b49
    namespace: shop
    uid: 829ab34a-4c3e-5952-a8e4-46c62ac319e7
    creationTimestamp: "2026-03-02T08:31:12Z"
    ownerReferences:
    - {kind: Deployment, name: orders, uid: 09e596e4-148a-584d-8294-f20a974e5e2f, controller: true}
  spec: {replicas: 1}
  status: {replicas: 1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: orders-7c8d5f6b49-m4tzn
    namespace: shop
    uid: 0579f372-5ebd-5bb5-990b-23595e7729e5
    creationTimestamp: "2026-03-02T08:31:12Z"
    labels: {app: orders, pod-template-hash: 7c8d5f6b49}
    ownerReferences:
    - {kind: ReplicaSet, name: orders-7c8d5f6b49, uid: 829ab34a-4c3e-5952-a8e4-46c62ac319e7, controller: true}
  spec:
    nodeName: minikube
    restartPolicy: Always
    containers: *orders
  status:
    phase: Running
    conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", reason: ContainersNotReady, lastTransitionTime: "2026-03-09T14:12:40Z"}
    containerStatuses:
    - name: orders
      ready: false
      started: false
      restartCount: 6
      state:
        waiting:
          reason: CrashLoopBackOff
          message: back-off 2m40s restarting failed container=orders
      lastState:
        terminated:
          reason: Error
          exitCode: 1
          startedAt: "2026-03-09T14:19:51Z"
          finishedAt: "2026-03-09T14:19:52Z"
- apiVersion: v1
  kind: Service
  metadata: {name: orders, namespace: shop, creationTimestamp: "2026-03-02T08:31:12Z"}
  spec:
    type: ClusterIP
    selector: {app: orders}
    ports:
    - {port: 8080, targetPort: http, protocol: TCP}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: storefront
    namespace: shop
    uid: 1ffaaed8-70a7-5b3d-9236-7fca17a7169a
    creationTimestamp: "2026-03-02T08:31:12Z"
  spec:
    replicas: 1
    selector:
      matchLabels: {app: storefront}
    template:
      metadata:
        labels: {app: storefront}
      spec:
        containers: &storefront
        - name: storefront
          image: registry.example.com/shop/storefront:8.0.2
          ports:
          - {name: http, containerPort: 8080, protocol: TCP}
          env:
          - {name: ORDERS_URL, value: "http://orders:8080"}
          readinessProbe:
            httpGet: {path: /ready, port: http}
  status: {replicas: 1, updatedReplicas: 1, unavailableReplicas: 1}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: storefront-5b6c9d7f58
    namespace: shop
    uid: eb053ee5-c3d9-5561-9c26-c58e42b712e7
    creationTimestamp: "2026-03-02T08:31:12Z"
    ownerReferences:
    - {kind: Deployment, name: storefront, uid: 1ffaaed8-70a7-5b3d-9236-7fca17a7169a, controller: true}
  spec: {replicas: 1}
  status: {replicas: 1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: storefront-5b6c9d7f58-q7wvd
    namespace: shop
    uid: af0eaab5-bf8e-584e-b926-6fb05d63ce82
    creationTimestamp: "2026-03-02T08:31:12Z"
    labels: {app: storefront, pod-template-hash: 5b6c9d7f58}
    ownerReferences:
    - {kind: ReplicaSet, name: storefront-5b6c9d7f58, uid: eb053ee5-c3d9-5561-9c26-c58e42b712e7, controller: true}
  spec:
    nodeName: minikube
    restartPolicy: Always
    containers: *storefront
  status:
    phase: Running
    conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", reason: ContainersNotReady, lastTransitionTime: "2026-03-09T14:12:40Z"}
    containerStatuses:
    - name: storefront
      ready: false
      started: true
      restartCount: 0
      state:
        running: {startedAt: "2026-03-02T08:31:20Z"}
- apiVersion: v1
  kind: Service
  metadata: {name: storefront, namespace: shop, creationTimestamp: "2026-03-02T08:31:12Z"}
  spec:
    type: ClusterIP
    selector: {app: storefront}
    ports:
    - {port: 8080, targetPort: http, protocol: TCP}
