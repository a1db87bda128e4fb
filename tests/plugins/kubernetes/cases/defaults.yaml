# The start of every file of cases. A case is a small cluster, and what the rules must say of it.
#
#   objects       Each is a merge patch on the default of that name. `container` and
#                 `containerStatus` patch the first container. The first object is the target.
#   logs          By "POD/CONTAINER", and "POD/CONTAINER/previous". {3: LINE} repeats a line.
#   unread        Kinds that the cluster does not give. Every other list is complete.
#   confirmed     Every cause that is confirmed of the target, with its subcause after a slash.
#   refuted       Causes that must be refuted.
#   inconclusive  Causes that must be inconclusive.
#   findings      A scan's findings in order, as "Kind/name cause". `warnings` likewise.
#   fix           A part of the first finding's tested command, or false if it must have none.
#   shows         A part of the first finding, as JSON.
#   steps         How many steps the first finding has.
#   explains      Objects, as "Kind/name", for which a question is answered by the first finding.
#
# It is 12:00 by the node's heartbeat. The messages are written from those of real components, and
# the verdicts are model-labelled.
defaults:
  Node:
    kind: Node
    metadata: {name: node}
    status: {conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-01-05T12:00:00Z"}]}
  Pod: &pod
    kind: Pod
    metadata: &pod_metadata {name: web, namespace: shop, uid: p1, labels: {app: web}, creationTimestamp: "2026-01-01T00:00:00Z"}
    spec: {nodeName: node, containers: [{name: app}]}
    status: {phase: Running, containerStatuses: [&ready {name: app, ready: true, state: {running: {}}}]}
  Replica: {<<: *pod, metadata: {<<: *pod_metadata, ownerReferences: [{kind: ReplicaSet, name: web-5f6, uid: r1}]}}
  Event: &event
    kind: Event
    metadata: {namespace: shop}
    involvedObject: {kind: Pod, name: web, uid: p1}
    lastTimestamp: "2026-01-05T11:58:30Z"
  SetEvent: {<<: *event, involvedObject: {kind: ReplicaSet, name: web-5f6, uid: r1}, reason: FailedCreate}
  ClaimEvent: {<<: *event, involvedObject: {kind: PersistentVolumeClaim, name: data, uid: c1}}
  Deployment: &workload
    kind: Deployment
    metadata: {name: web, namespace: shop, uid: w1, creationTimestamp: "2026-01-01T00:00:00Z"}
    spec:
      replicas: 1
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app}]}}
  StatefulSet: {<<: *workload, kind: StatefulSet}
  DaemonSet: {<<: *workload, kind: DaemonSet, status: {desiredNumberScheduled: 1}}
  Job: {<<: *workload, kind: Job}
  CronJob: {kind: CronJob, metadata: {name: nightly, namespace: shop, uid: j1}}
  ReplicaSet:
    <<: *workload
    kind: ReplicaSet
    metadata: {name: web-5f6, namespace: shop, uid: r1, ownerReferences: [{kind: Deployment, name: web, uid: w1}]}
  Service:
    kind: Service
    metadata: {name: web, namespace: shop, uid: s1, creationTimestamp: "2026-01-01T00:00:00Z"}
    spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
  Endpoints: {kind: Endpoints, metadata: {name: web, namespace: shop}}
  Ingress:
    kind: Ingress
    metadata: {name: front, namespace: shop}
    spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
    status: {loadBalancer: {ingress: [ip: 192.0.2.1]}}
  NetworkPolicy: {kind: NetworkPolicy, metadata: {name: closed, namespace: shop}, spec: {podSelector: {}}}
  ConfigMap: {kind: ConfigMap, metadata: {name: settings, namespace: shop}}
  ResourceQuota: {kind: ResourceQuota, metadata: {name: limits, namespace: shop}}
  ServiceAccount: {kind: ServiceAccount, metadata: {name: web, namespace: shop}}
  Autoscaler:
    kind: HorizontalPodAutoscaler
    metadata: {name: web, namespace: shop}
    spec: {scaleTargetRef: {kind: Deployment, name: web}}
  Budget: {kind: PodDisruptionBudget, metadata: {name: web, namespace: shop}, spec: {selector: {matchLabels: {app: web}}}}
  Claim:
    kind: PersistentVolumeClaim
    metadata: {name: data, namespace: shop, uid: c1}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
    status: {phase: Pending}
  Volume:
    kind: PersistentVolume
    metadata: {name: disk}
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 5Gi}}
    status: {phase: Available}
  StorageClass: {kind: StorageClass, metadata: {name: fast}, provisioner: csi.example.com}
  Custom: {apiVersion: example.com/v1, kind: Queue, metadata: {name: jobs, namespace: shop}}
  Route:
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {name: front, namespace: shop}
    spec: {rules: [backendRefs: [{name: web, port: 80}]]}
  # A database that `web` may call.
  Db:
    kind: StatefulSet
    metadata: {name: postgres, namespace: shop, uid: d1, creationTimestamp: "2026-01-01T00:00:00Z"}
    spec:
      replicas: 1
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {containers: &db [{name: app, ports: [containerPort: 5432]}]}}
  DbPod:
    <<: *pod
    metadata: {<<: *pod_metadata, name: postgres-0, uid: p2, labels: {app: db}, ownerReferences: [{kind: StatefulSet, name: postgres, uid: d1}]}
    spec: {nodeName: node, containers: *db}
  DbService:
    kind: Service
    metadata: {name: postgres, namespace: shop}
    spec: {clusterIP: 10.96.0.5, selector: {app: db}, ports: [port: 5432]}

parts:
- &minute {startedAt: "2026-01-05T11:58:00Z", finishedAt: "2026-01-05T11:59:00Z"}
- &loop {ready: false, restartCount: 4, state: {running: null, waiting: {reason: CrashLoopBackOff}}}
- &killed {<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 137, reason: Error}}}
- &crashed {<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 1, reason: Error}}}
- &unready {ready: false, state: {running: {startedAt: "2026-01-05T11:50:00Z"}}}
- &serves {ports: [containerPort: 8080]}
- &unplaced {spec: {nodeName: null}, status: {phase: Pending, containerStatuses: null}}
- &creating {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}
- &down {status: {conditions: [{type: Ready, status: Unknown, lastHeartbeatTime: "2026-01-05T12:00:00Z"}]}}
