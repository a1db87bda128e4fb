# Cases for the rules, beside the staged workloads: older versions' words, missing rights, and
# states that resemble a cause. Each object is a merge patch on the default of its kind, and the
# first is the target. `confirmed` lists every cause that is; `inconclusive` some that must be.
# It is 12:00 by the node's heartbeat.
defaults:
  Node:
    kind: Node
    metadata: {name: node}
    status: {conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-01-05T12:00:00Z"}]}
  Pod:
    kind: Pod
    metadata: {name: web, namespace: shop, uid: p1, labels: {app: web}, creationTimestamp: "2026-01-01T00:00:00Z"}
    spec: {nodeName: node, containers: [{name: app}]}
    status: {phase: Running, containerStatuses: [&well {name: app, ready: true, state: {running: {}}}]}
  Event:
    kind: Event
    metadata: {namespace: shop}
    involvedObject: {kind: Pod, name: web, uid: p1}
    lastTimestamp: "2026-01-05T11:58:30Z"
  Deployment: &workload
    kind: Deployment
    metadata: {name: web, namespace: shop, uid: w1}
    spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
  StatefulSet: {<<: *workload, kind: StatefulSet}
  Job: {<<: *workload, kind: Job}
  ReplicaSet:
    kind: ReplicaSet
    metadata: {name: web-5f6, namespace: shop, uid: r1, ownerReferences: [{kind: Deployment, name: web, uid: w1}]}
  Service:
    kind: Service
    metadata: {name: web, namespace: shop}
    spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
  Endpoints: {kind: Endpoints, metadata: {name: web, namespace: shop}}

parts:
- &minute {startedAt: "2026-01-05T11:58:00Z", finishedAt: "2026-01-05T11:59:00Z"}
- &loop {name: app, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}}
- &killed {containerStatuses: [{<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 137, reason: Error}}}]}
- &crashed {containerStatuses: [{<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 1, reason: Error}}}]}
- &evicted {phase: Failed, reason: Evicted}
- &probed {containers: [{name: app, livenessProbe: {periodSeconds: 10}}]}
- &kill {reason: Killing, message: "Container app failed liveness probe, will be restarted"}
- &unplaced {spec: {nodeName: null}, status: {phase: Pending, containerStatuses: null}}
- &creating {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}
- &down {status: {conditions: [{type: Ready, status: Unknown, lastHeartbeatTime: "2026-01-05T12:00:00Z"}]}}
- &of_set [{kind: ReplicaSet, name: web-5f6, uid: r1}]
- &refused {involvedObject: {kind: StatefulSet, uid: w1}, reason: FailedCreate, message: "exceeded quota: pods"}

cases:
  exit 137 alone names no cause:
    objects: [Pod: {spec: *probed, status: *killed}]
    inconclusive: [oom_killed, liveness_probe_failing]
  exit 137 with the kill of an earlier pod:
    objects: [Pod: {spec: *probed, status: *killed}, Event: {<<: *kill, involvedObject: {uid: p0}}]
  exit 137 with an event that has no uid and is older than the pod:
    objects:
    - Pod: {metadata: {creationTimestamp: "2026-01-05T11:57:00Z"}, spec: *probed, status: *killed}
    - Event: {<<: *kill, involvedObject: {uid: null}, lastTimestamp: "2026-01-05T11:50:00Z"}
  exit 137 with the kill of another container:
    objects:
    - Pod: {spec: *probed, status: *killed}
    - Event: {<<: *kill, involvedObject: {fieldPath: "spec.containers{proxy}"}}
  a probed container whose events may not be read:
    events_unread: true
    objects: [Pod: {spec: *probed, status: *crashed}]
    inconclusive: [app_crash, liveness_probe_failing]
  a program that exits with 1 when the probe stops it:
    objects: [Pod: {spec: *probed, status: *crashed}, Event: *kill]
    confirmed: liveness_probe_failing
  a crash after an old probe kill:
    objects: [Pod: {spec: *probed, status: *crashed}, Event: {<<: *kill, lastTimestamp: "2026-01-05T11:30:00Z"}]
    confirmed: app_crash
  exit 2 after an old probe kill:
    objects:
    - Pod: {spec: *probed, status: {containerStatuses: [{<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 2}}}]}}
    - Event: {<<: *kill, lastTimestamp: "2026-01-05T11:30:00Z"}
    inconclusive: [app_crash, liveness_probe_failing]
  exit 1 after many probe kills, the last of them not reported:
    objects:
    - Pod: {spec: *probed, status: *crashed}
    - Event: {<<: *kill, count: 3, lastTimestamp: "2026-01-05T11:52:00Z"}
    inconclusive: [app_crash, liveness_probe_failing]
  a clean exit after its probe failed:
    objects:
    - Pod: &clean_exit {spec: *probed, status: {containerStatuses: [{<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 0}}}]}}
    - Event: {reason: Unhealthy, message: "Liveness probe failed: connection refused"}
    confirmed: liveness_probe_failing
  a clean exit of a probed container with no events:
    objects: [Pod: *clean_exit]
    inconclusive: [app_crash, liveness_probe_failing]
  a clean exit with no failed probe:
    objects: [Pod: *clean_exit, Event: {reason: BackOff, message: Back-off restarting failed container}]
    confirmed: app_crash
  exit 255 with no log:
    objects: [Pod: {status: {containerStatuses: [{<<: *loop, lastState: {terminated: {exitCode: 255}}}]}}]
    inconclusive: [app_crash, bad_command]
  an event of the newer API:
    objects:
    - Pod: {spec: *probed, status: *killed}
    - Event:
        apiVersion: events.k8s.io/v1
        involvedObject: null
        lastTimestamp: null
        regarding: {kind: Pod, name: web, uid: p1}
        reason: Killing
        note: Container app failed liveness probe, will be restarted
        series: {count: 3, lastObservedTime: "2026-01-05T13:58:30.123456+02:00"}
    confirmed: liveness_probe_failing
  a server that keeps exiting with 0:
    objects: [Pod: {status: {containerStatuses: [{<<: *loop, lastState: {terminated: {exitCode: 0}}}]}}]
    confirmed: app_crash
  crashes while its database started, and then ran:
    objects:
    - Pod:
        status:
          containerStatuses:
          - <<: *well
            restartCount: 5
            state: {running: {startedAt: "2026-01-05T11:55:00Z"}}
            lastState: {terminated: {exitCode: 1, startedAt: "2026-01-05T11:53:00Z", finishedAt: "2026-01-05T11:53:02Z"}}
    confirmed: healthy
  restarts that a snapshot cannot date:
    events_unread: true
    node_unread: true
    objects:
    - Pod:
        status:
          containerStatuses:
          - <<: *well
            restartCount: 5
            state: {running: {startedAt: "2026-01-05T11:59:30Z"}}
            lastState: {terminated: {<<: *minute, exitCode: 1}}
    inconclusive: [app_crash, healthy]
  an init container that failed once:
    objects:
    - Pod:
        status:
          initContainerStatuses:
          - {name: setup, restartCount: 1, state: {terminated: {exitCode: 0}}, lastState: {terminated: {exitCode: 1}}}
    confirmed: healthy
  a readiness probe that has not had its first chance:
    objects:
    - Pod:
        spec: {containers: [{name: app, readinessProbe: {initialDelaySeconds: 60}}]}
        status: {containerStatuses: [{name: app, state: {running: {startedAt: "2026-01-05T11:59:50Z"}}}]}
    inconclusive: [readiness_probe_failing]
  CRI-O finds no program:
    objects:
    - Pod:
        status:
          containerStatuses:
          - name: app
            state: {waiting: {reason: CreateContainerError, message: "container create failed: executable file `serve` not found in $PATH"}}
    confirmed: bad_command
  too little memory to start:
    objects:
    - Pod:
        status:
          containerStatuses:
          - <<: *loop
            lastState: {terminated: {exitCode: 128, reason: StartError, message: "container init was OOM-killed (memory limit too low?)"}}
    confirmed: oom_killed
  a mount that fails at the start:
    objects:
    - Pod:
        status:
          containerStatuses:
          - <<: *loop
            lastState: {terminated: {exitCode: 128, reason: StartError, message: "error mounting /data: no such file or directory"}}
    confirmed: start_blocked
  a config error that is about the user id:
    objects:
    - Pod:
        status:
          containerStatuses:
          - name: app
            state: {waiting: {reason: CreateContainerConfigError, message: container has runAsNonRoot and image will run as root}}
    confirmed: start_blocked
  a volume that was missing until the pull began:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedMount, message: secret "tls" not found}
    - Event: {reason: Pulling, lastTimestamp: "2026-01-05T11:59:30Z"}
  a claim that the snapshot does not hold:
    objects: [Pod: {spec: {volumes: [persistentVolumeClaim: {claimName: data}]}, status: *creating}]
    inconclusive: [volume_unbound]
  an old scheduler on taints:
    objects: [Pod: *unplaced, Event: {reason: FailedScheduling, message: "0/2 nodes are available: 2 node(s) had taints that the pod didn't tolerate."}]
    confirmed: placement_mismatch
  what preemption would lack is no cause:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 Insufficient cpu."}
    confirmed: placement_mismatch
  the only node is down:
    node_unread: true
    objects: [Pod: *unplaced, Node: *down, Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}]
    confirmed: node_not_ready
  a stale crash on a node that is down:
    node_unread: true
    objects: [Pod: {status: *crashed}, Node: *down]
    confirmed: node_not_ready
  a node that may not be read:
    node_unread: true
    objects: [Pod: {status: {conditions: [{type: Ready, status: "False"}]}}]
    inconclusive: [node_not_ready]
  terminating within its grace period:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T12:00:25Z", finalizers: [example.com/backup]}}]
    inconclusive: [stuck_terminating]
  terminating long after it:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T11:00:00Z"}}]
    confirmed: stuck_terminating

  an evicted pod that was replaced:
    objects:
    - Deployment: {}
    - Pod: {metadata: {name: old, ownerReferences: *of_set}, status: *evicted}
    - Pod: {metadata: {ownerReferences: *of_set}}
    confirmed: healthy
  an evicted pod that was not:
    objects: [Deployment: {}, Pod: {metadata: {ownerReferences: *of_set}, status: *evicted}]
    confirmed: evicted
  a stranger with the same labels:
    objects:
    - Deployment: {}
    - ReplicaSet: {}
    - Pod: {metadata: {ownerReferences: *of_set}}
    - Pod: {metadata: {name: stray}, status: *crashed}
    - Pod: {metadata: {name: canary, ownerReferences: [{kind: ReplicaSet, name: web-canary-7d8}]}, status: *crashed}
    confirmed: healthy
  the pods of an earlier Deployment of the same name:
    objects:
    - Deployment: {metadata: {uid: w2}}
    - ReplicaSet: {}
    - Pod: {metadata: {ownerReferences: *of_set}, status: *crashed}
  a workload whose pods may not be read:
    objects: [Deployment: {}]
    inconclusive: [app_crash, healthy]
  a refusal that is not about quota:
    objects:
    - Deployment: {status: {conditions: [{type: ReplicaFailure, status: "True", message: violates PodSecurity}]}}
    confirmed: creation_refused
  a quota that has since been raised:
    objects: [StatefulSet: {}, Event: *refused, Pod: {metadata: {ownerReferences: [{kind: StatefulSet, name: web, uid: w1}]}}]
    confirmed: healthy
  a Job that succeeded at its second try:
    objects:
    - Job: {status: {conditions: [{type: Complete, status: "True"}]}}
    - Pod: {metadata: {ownerReferences: [{kind: Job, name: web, uid: w1}]}, status: {<<: *crashed, phase: Failed}}
    confirmed: healthy

  a Service of a workload that is scaled to zero:
    objects: [Service: {}, Deployment: {spec: {replicas: 0}}, Pod: {metadata: {labels: {app: db}}}]
  a Service whose pods were left out of the snapshot:
    objects: [Service: {}, Endpoints: {subsets: [{}]}, Pod: {metadata: {labels: {app: db}}}]
    inconclusive: [selector_mismatch]
  a Service of crashing pods:
    objects: [Service: {}, Pod: {status: *crashed}]
  a pod that declares no ports:
    objects: [Service: {}, Pod: {}]
    confirmed: healthy
    inconclusive: [port_mismatch]
  a port of another protocol:
    objects: [Service: {}, Pod: {spec: {containers: [{name: app, ports: [{containerPort: 8080, protocol: UDP}]}]}}]
    confirmed: port_mismatch
