# Pods that have no node, and nodes.
verdicts:
- &full {refuted: healthy placement_mismatch not_scheduled, inconclusive: dependency_failing}
- &misplaced {refuted: healthy insufficient_resources not_scheduled, inconclusive: dependency_failing}
- &unanswered {refuted: healthy app_crash, inconclusive: insufficient_resources placement_mismatch}
- &by_node {refuted: healthy not_scheduled, inconclusive: placement_mismatch}
- &node_fault {refuted: healthy, inconclusive: app_crash}
- &new_pod {<<: *unplaced, metadata: {creationTimestamp: "2026-01-05T11:58:00Z"}}
- &now {lastHeartbeatTime: "2026-01-05T12:00:00Z"}
- &no_labels {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector."}
- &taints {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}
- &cordon_and_taints {reason: FailedScheduling, message: "0/3 nodes are available: 1 node(s) were unschedulable, 2 node(s) had untolerated taint(s)."}
- &cpu_and_taint {reason: FailedScheduling, message: "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had untolerated taint(s)."}
- &gpu_taint {taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]}
- &lost_node {<<: *down, metadata: {name: lost, labels: {zone: a}}, spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}}
- &with_claim {<<: *unplaced, spec: {nodeName: null, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
- &bound {spec: {volumeName: disk}, status: {phase: Bound}}
- &in_zone_a {spec: {nodeAffinity: {required: {nodeSelectorTerms: [matchExpressions: [{key: zone, operator: In, values: [a]}]]}}}, status: {phase: Bound}}
- &in_zone_b {spec: {nodeAffinity: {required: {nodeSelectorTerms: [matchExpressions: [{key: zone, operator: In, values: [b]}]]}}}, status: {phase: Bound}}

cases:
  no CPU on the nodes that it may use:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 Insufficient cpu."}
    <<: *full
    confirmed: insufficient_resources/insufficient_cpu
  the resource that most nodes lack:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/3 nodes are available: 1 Insufficient cpu, 3 Insufficient memory."}
    <<: *full
    confirmed: insufficient_resources/insufficient_memory
  no local disk:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient ephemeral-storage."}
    <<: *full
    confirmed: insufficient_resources/insufficient_storage
  no GPU:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient example.com/gpu."}
    <<: *full
    confirmed: insufficient_resources/insufficient_extended_resource
  no room for a pod:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Too many pods."}
    <<: *full
    confirmed: insufficient_resources/too_many_pods
  no room for a volume:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) exceed max volume count."}
    <<: *full
    confirmed: insufficient_resources/volume_limit
  a node has just been ordered for it:
    objects:
    - Pod: *new_pod
    - Event: {reason: TriggeredScaleUp, message: pod triggered scale-up}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient cpu."}
    <<: *full
    confirmed: insufficient_resources/insufficient_cpu
    findings: []
  a placeholder that is meant to wait:
    objects:
    - Pod: {<<: *unplaced, spec: {nodeName: null, priority: -10}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient cpu."}
    <<: *full
    confirmed: insufficient_resources/insufficient_cpu
    findings: []

  a typo in the node selector:
    objects:
    - Deployment: {spec: {template: {spec: {nodeSelector: {pool: genral}}}}}
    - Replica: {<<: *unplaced, spec: {nodeName: null, nodeSelector: {pool: genral}}}
    - Node: {metadata: {labels: {pool: general}}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector."}
    <<: *misplaced
    confirmed: placement_mismatch/node_selector_unmatched
    fix: '{"pool":"general"}'
  a similar zone is no typo:
    objects:
    - Deployment: {spec: {template: {spec: {nodeSelector: &zone {topology.kubernetes.io/zone: us-east-1a}}}}}
    - Replica: {<<: *unplaced, spec: {nodeName: null, nodeSelector: *zone}}
    - Node: {metadata: {labels: {topology.kubernetes.io/zone: us-east-1b}}}
    - Event: *no_labels
    <<: *misplaced
    confirmed: placement_mismatch/node_selector_unmatched
    fix: false
  nor is a pool that the autoscaler cannot grow:
    objects:
    - Deployment: {spec: {template: {spec: {nodeSelector: {pool: workers-a}}}}}
    - Replica: {<<: *unplaced, spec: {nodeName: null, nodeSelector: {pool: workers-a}}}
    - Node: {metadata: {labels: {pool: workers-b}}}
    - Event: *no_labels
    - Event: {reason: NotTriggerScaleUp, message: "pod didn't trigger scale-up: 1 in backoff after failed scale-up"}
    <<: *misplaced
    confirmed: placement_mismatch/node_selector_unmatched
    fix: false
  a zone that has no node:
    objects:
    - Pod: {<<: *unplaced, spec: {nodeName: null, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [matchExpressions: [{key: zone, operator: Exists}]]}}}}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector."}
    <<: *misplaced
    confirmed: placement_mismatch/node_affinity_unmatched
  a cordon:
    objects:
    - Pod: *unplaced
    - Node: {spec: {unschedulable: true}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) were unschedulable."}
    <<: *misplaced
    confirmed: placement_mismatch/node_cordoned
    fix: uncordon node/node
  a taint that the scheduler does not name:
    objects:
    - Deployment: {}
    - Replica: *unplaced
    - Node: {spec: {taints: [{key: team, value: data, effect: NoSchedule}]}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}
    <<: *misplaced
    confirmed: placement_mismatch/taint_not_tolerated
    fix: '"key":"team"'
  the control plane's taint is not to be tolerated:
    objects:
    - Deployment: {}
    - Replica: *unplaced
    - Node: {spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}
    <<: *misplaced
    confirmed: placement_mismatch/taint_not_tolerated
    fix: false
  nor is that of an agent that is not ready:
    objects: [Deployment: {}, Replica: *unplaced, Node: {spec: {taints: [{key: node.cilium.io/agent-not-ready, effect: NoSchedule}]}}, Event: *taints]
    <<: &not_to_tolerate {<<: *misplaced, confirmed: placement_mismatch/taint_not_tolerated, fix: false}
  nor that of a node that is about to end:
    objects: [Deployment: {}, Replica: *unplaced, Node: {spec: {taints: [{key: cloud.google.com/impending-node-termination, effect: NoSchedule}]}}, Event: *taints]
    <<: *not_to_tolerate
  nor that for a GPU which it does not use:
    objects: [Deployment: {}, Replica: *unplaced, Node: {spec: *gpu_taint}, Event: *taints]
    <<: *not_to_tolerate
  but a pod that uses the GPU may tolerate it:
    objects: [Deployment: {}, Replica: {<<: *unplaced, container: {resources: {requests: {nvidia.com/gpu: 1}}}}, Node: {spec: *gpu_taint}, Event: *taints]
    <<: *not_to_tolerate
    fix: '"key":"nvidia.com/gpu"'
  a toleration would not help on a node that is too small:
    objects:
    - Deployment: {}
    - Replica: {<<: *unplaced, container: {resources: {requests: {cpu: 8}}}}
    - Node: {spec: {taints: [{key: team, effect: NoSchedule}]}, status: {allocatable: {cpu: 4}}}
    - Event: *taints
    <<: *not_to_tolerate
    confirmed: placement_mismatch
    shows: also too small
  one cordoned node outranks several with a GPU:
    objects:
    - Pod: *unplaced
    - Node: {spec: {unschedulable: true}}
    - Node: {metadata: {name: gpu-1}, spec: *gpu_taint}
    - Node: {metadata: {name: gpu-2}, spec: *gpu_taint}
    - Event: *cordon_and_taints
    <<: *misplaced
    confirmed: placement_mismatch/node_cordoned
    fix: uncordon node/node
  what preemption would lack is no cause:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 Insufficient cpu."}
    <<: *misplaced
    confirmed: placement_mismatch/pod_anti_affinity
  more CPU would not help against anti-affinity:
    objects:
    - Pod: {<<: *unplaced, spec: {nodeName: null, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}}}
    - Node: {metadata: {labels: {zone: a}}}
    - Pod: {metadata: {name: first, uid: p2}}
    - Event: {reason: FailedScheduling, message: "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) didn't match pod anti-affinity rules."}
    <<: *misplaced
    confirmed: placement_mismatch/pod_anti_affinity
  no pod to be near:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match pod affinity rules."}
    <<: *misplaced
    confirmed: placement_mismatch/pod_affinity
  a spread constraint:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't match pod topology spread constraints."}
    <<: *misplaced
    confirmed: placement_mismatch/topology_spread
  a host port:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports."}
    <<: *misplaced
    confirmed: placement_mismatch/host_port_taken
  a volume in another zone:
    objects:
    - Pod: *unplaced
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had volume node affinity conflict."}
    <<: *misplaced
    confirmed: placement_mismatch/volume_node_conflict
  a full node outside the volume's zone:
    objects:
    - Pod: *with_claim
    - Claim: *bound
    - Volume: *in_zone_a
    - Node: {}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient cpu."}
    <<: &zone_conflict
      confirmed: insufficient_resources/insufficient_cpu placement_mismatch/volume_node_conflict
      refuted: healthy not_scheduled
      inconclusive: dependency_failing
    findings: [Pod/web placement_mismatch]
  the only node in the volume's zone is lost:
    objects: [Pod: *with_claim, Claim: *bound, Volume: *in_zone_a, Node: {}, Node: *lost_node, Event: *cpu_and_taint]
    <<: *zone_conflict
    findings: [Node/lost node_not_ready]
  the nodes are full since one was lost:
    objects: [Pod: *unplaced, Node: {}, Node: *lost_node, Event: *cpu_and_taint]
    <<: *full
    confirmed: insufficient_resources/insufficient_cpu
    findings: [Node/lost node_not_ready]
    explains: [Pod/web]
  a lost node that is too small for it is not the cause:
    objects:
    - Pod: {<<: *unplaced, container: {resources: {requests: {cpu: 8}}}}
    - Node: {}
    - Node: {<<: *lost_node, status: {allocatable: {cpu: 4}, conditions: [{type: Ready, status: Unknown}]}}
    - Event: *cpu_and_taint
    <<: &only_full {<<: *full, confirmed: insufficient_resources/insufficient_cpu, findings: [Pod/web insufficient_resources]}
  nor is one that is kept for other pods:
    objects: [Pod: *unplaced, Node: {}, Node: {<<: *lost_node, spec: *gpu_taint}, Event: *cpu_and_taint]
    <<: *only_full
  nor one outside the volume's zone:
    objects: [Pod: *with_claim, Claim: *bound, Volume: *in_zone_b, Node: {metadata: {labels: {zone: b}}}, Node: *lost_node, Event: *cpu_and_taint]
    <<: *only_full
  a cordon in the volume's zone outranks a lost node outside it:
    objects:
    - Pod: *with_claim
    - Claim: *bound
    - Volume: *in_zone_b
    - Node: {metadata: {labels: {zone: b}}, spec: {unschedulable: true}}
    - Node: *lost_node
    - Event: {reason: FailedScheduling, message: "0/2 nodes are available: 1 node(s) were unschedulable, 1 node(s) had untolerated taint(s)."}
    <<: *misplaced
    confirmed: placement_mismatch/node_cordoned
    findings: [Pod/web placement_mismatch]
  the nodes are full since one was cordoned:
    objects:
    - Pod: *unplaced
    - Node: {}
    - Node: {metadata: {name: spare}, spec: {unschedulable: true}}
    - Event: {reason: FailedScheduling, message: "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) were unschedulable."}
    <<: *only_full
    shows: spare could take it, but is cordoned
  the only node is down:
    objects:
    - Pod: *unplaced
    - Node: *down
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}
    <<: *by_node
    confirmed: node_not_ready/kubelet_down
    findings: [Node/node node_not_ready]
  the only node is short of disk:
    objects:
    - Pod: *unplaced
    - Node:
        spec: {taints: [{key: node.kubernetes.io/disk-pressure, effect: NoSchedule}]}
        status: {conditions: [{type: Ready, status: "True"}, {type: DiskPressure, status: "True"}]}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/disk-pressure: }."}
    <<: *by_node
    confirmed: node_pressure/disk_pressure

  no word from the scheduler:
    objects: [Pod: *new_pod]
    <<: *unanswered
    confirmed: not_scheduled/scheduler_down
  no word yet, from a scheduler that places other pods:
    objects:
    - Pod: *new_pod
    - Pod: {metadata: {name: other, uid: p2}, status: {conditions: [{type: PodScheduled, status: "True", lastTransitionTime: "2026-01-05T11:59:50Z"}]}}
    <<: *unanswered
    confirmed: ""
    inconclusive: not_scheduled
  a scheduler that does not run:
    objects: [Pod: {<<: *new_pod, spec: {nodeName: null, schedulerName: batch}}]
    <<: *unanswered
    confirmed: not_scheduled/scheduler_missing
  a scheduling gate:
    objects: [Pod: {<<: *unplaced, spec: {nodeName: null, schedulingGates: [name: example.com/quota]}}]
    <<: *unanswered
    confirmed: not_scheduled/scheduling_gated

  pods on a dead node are one finding, and their states are stale:
    objects:
    - Pod: {containerStatus: *crashed}
    - Pod: {metadata: {name: other, uid: p2}, containerStatus: *unready}
    - Node: *down
    - Event: &lost {reason: NodeNotReady, message: Node is not ready}
    confirmed: node_not_ready/kubelet_down app_crash
    refuted: healthy
    inconclusive: oom_killed
    findings: [Node/node node_not_ready]
  a pod that has lost a node which was not read:
    unread: [Node]
    objects: [Pod: {containerStatus: *crashed}, Event: *lost]
    confirmed: app_crash
    refuted: ""
    inconclusive: node_not_ready
    findings: []
  a pod that was ready when its node went down:
    objects: [Deployment: {}, Replica: {}, Node: *down]
    <<: *node_fault
    confirmed: node_not_ready/kubelet_down
  a ready pod whose node was not read:
    unread: [Node]
    objects: [Pod: {}]
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy node_not_ready
  a deleted pod that its dead node cannot stop:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T11:00:00Z"}}, Node: *down]
    <<: *node_fault
    confirmed: node_not_ready/kubelet_down stuck_terminating
    findings: [Node/node node_not_ready]
  a runtime that is down:
    objects: [Node: {status: {conditions: [{type: Ready, status: "False", message: container runtime is down}]}}]
    <<: *node_fault
    confirmed: node_not_ready/runtime_down
    findings: []
    warnings: [Node/node node_not_ready]
  a pod that waits for such a runtime:
    objects:
    - Pod: {status: *creating}
    - Node: {status: {conditions: [{type: Ready, status: "False", message: container runtime is down}]}}
    - Event: {reason: FailedCreatePodSandBox, message: "rpc error: code = Unavailable desc = connection error"}
    confirmed: node_not_ready/runtime_down start_blocked/sandbox_failed
    refuted: healthy
    inconclusive: app_crash
    findings: [Node/node node_not_ready]
  a node that has just joined:
    objects:
    - Node:
        metadata: {creationTimestamp: "2026-01-05T11:59:40Z"}
        status: {conditions: [{<<: *now, type: Ready, status: "False", message: "container runtime network not ready: NetworkPluginNotReady"}]}
    - Pod: {status: *creating}
    <<: *node_fault
    confirmed: node_not_ready/network_not_ready
    findings: []
  a node that the autoscaler removes:
    objects: [Node: {<<: *down, spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]}}, Pod: {containerStatus: *unready}]
    <<: *node_fault
    confirmed: node_not_ready/kubelet_down
    findings: []
  a node that is short of memory:
    objects: [Node: {status: {conditions: [{type: Ready, status: "True"}, {type: MemoryPressure, status: "True"}]}}]
    <<: *node_fault
    confirmed: node_pressure/memory_pressure
  a node that is short of process ids:
    objects: [Node: {status: {conditions: [{type: Ready, status: "True"}, {type: PIDPressure, status: "True"}]}}]
    <<: *node_fault
    confirmed: node_pressure/pid_pressure
  a node whose kubelet has just started:
    objects:
    - Node:
        metadata: {creationTimestamp: "2026-01-05T11:59:40Z"}
        status: {conditions: [{<<: *now, type: Ready, status: "False", message: container runtime status check may not have completed yet}]}
    - Pod: {status: *creating}
    <<: *node_fault
    confirmed: node_not_ready/runtime_down
    findings: []
  a cloud's node with conditions that are not faults:
    objects:
    - Node: {status: {conditions: [{type: Ready, status: "True"}, {type: SysctlChanged, status: "True"}, {type: KernelDeadlock, status: "False"}, {type: StorageReady, status: "True"}]}}
    - Pod: &in_default {metadata: {name: other, namespace: default, uid: p2}}
    - Event: {metadata: {namespace: default}, involvedObject: &of_node {kind: Node, name: node, uid: node}, reason: NodeReady}
    confirmed: healthy
    refuted: node_not_ready
    inconclusive: app_crash
  a ready node whose file system is read-only:
    objects:
    - Node: {status: {conditions: [{type: Ready, status: "True"}, {type: ReadonlyFilesystem, status: "True"}]}}
    - Pod: *in_default
    - Event: {metadata: {namespace: default}, involvedObject: *of_node, reason: NodeReady}
    <<: &doubtful_node {confirmed: "", refuted: node_not_ready, inconclusive: healthy}
  a ready node that has just run out of memory:
    objects: [Node: {}, Pod: *in_default, Event: {metadata: {namespace: default}, involvedObject: *of_node, type: Warning, reason: SystemOOM}]
    <<: *doubtful_node
  a ready node whose pods get no network:
    objects:
    - Node: {}
    - Pod: {status: *creating}
    - Pod: *in_default
    - Event: {metadata: {namespace: default}, involvedObject: *of_node, reason: NodeReady}
    - Event: {reason: FailedCreatePodSandBox, message: "failed to setup network for sandbox: no IP addresses available in range set"}
    <<: *doubtful_node
