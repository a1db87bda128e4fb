# Fixes that would be undone, or that would not take effect by themselves.
verdicts:
- &own_dns {dnsPolicy: Default}
- &template {template: {spec: *own_dns}}
- &of_operator {ownerReferences: [{kind: Queue, name: jobs, controller: true}]}
- &of_set {ownerReferences: [{kind: StatefulSet, name: web, uid: w1}]}
- &crash
  logs: {web/app/previous: "java.net.UnknownHostException: postgres"}
  confirmed: app_crash/dns_misconfigured
  refuted: healthy
  inconclusive: selector_mismatch
- &runs
  logs: {web/app: {3: "lookup postgres on 192.0.2.53:53: no such host"}}
  confirmed: bad_address/dns_misconfigured
  refuted: healthy
  inconclusive: selector_mismatch

cases:
  an operator would undo a patch:
    objects: [Deployment: {metadata: *of_operator, spec: *template}, Replica: {spec: *own_dns, containerStatus: *crashed}]
    <<: *crash
    fix: false
    shows: Make the change in Queue/jobs
  a node's owner does not undo an uncordon:
    objects:
    - Pod: *unplaced
    - Node: {metadata: {ownerReferences: [{kind: NodeClaim, name: node}]}, spec: {unschedulable: true}}
    - Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 node(s) were unschedulable."}
    confirmed: placement_mismatch/node_cordoned
    refuted: healthy
    inconclusive: dependency_failing
    fix: uncordon node/node
  a Deployment replaces its failing pod:
    objects: [Deployment: {spec: *template}, Replica: {spec: *own_dns, containerStatus: *crashed}]
    <<: *crash
    fix: ClusterFirst
    steps: 1
  a StatefulSet does not:
    objects: [StatefulSet: {spec: *template}, Pod: {metadata: *of_set, spec: *own_dns, containerStatus: *crashed}]
    <<: *crash
    fix: ClusterFirst
    shows: kubectl -n shop delete pod/web
  but it replaces one that is ready:
    objects: [StatefulSet: {spec: *template}, Pod: {metadata: *of_set, spec: *own_dns}, Db: {}, DbPod: {}, DbService: {}]
    <<: *runs
    fix: ClusterFirst
    steps: 1
  unless its strategy is OnDelete:
    objects: [StatefulSet: {spec: {<<: *template, updateStrategy: {type: OnDelete}}}, Pod: {metadata: *of_set, spec: *own_dns}, Db: {}, DbPod: {}, DbService: {}]
    <<: *runs
    fix: ClusterFirst
    shows: kubectl -n shop delete pod/web
