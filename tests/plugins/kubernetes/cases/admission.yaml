# Workloads whose pods the API server refuses.
verdicts:
- &quota {refuted: healthy creation_refused app_crash, inconclusive: dependency_failing}
- &refused {refuted: healthy quota_exceeded app_crash, inconclusive: dependency_failing}

cases:
  a CPU quota:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'is forbidden: exceeded quota: limits, requested: requests.cpu=2'}]
    <<: *quota
    confirmed: quota_exceeded/cpu_quota
    shows: describe resourcequota/limits
  a memory quota:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'is forbidden: exceeded quota: limits, requested: limits.memory=1Gi'}]
    <<: *quota
    confirmed: quota_exceeded/memory_quota
  a quota of pods:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'is forbidden: exceeded quota: limits, requested: pods=1'}]
    <<: *quota
    confirmed: quota_exceeded/pod_quota
  a quota that needs limits:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'is forbidden: failed quota: limits: must specify limits.cpu for: app'}]
    <<: *refused
    confirmed: creation_refused/limits_required
  a LimitRange:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'is forbidden: maximum cpu usage per Container is 1, but limit is 2'}]
    <<: *refused
    confirmed: creation_refused/limit_range
  a webhook that is down:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'failed calling webhook "check.example.com": connection refused'}]
    <<: *refused
    confirmed: creation_refused/webhook_unavailable
  a webhook that denies:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'admission webhook "check.example.com" denied the request: no owner label'}]
    <<: *refused
    confirmed: creation_refused/webhook_denied
  a webhook that speaks of a quota:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'admission webhook "check.example.com" denied the request: exceeded quota: team, requested: cpu=2'}]
    <<: *refused
    confirmed: creation_refused/webhook_denied
  a webhook that asks for a label in a quota's words:
    objects: [Deployment: {}, ReplicaSet: {}, SetEvent: {message: 'admission webhook "check.example.com" denied the request: pods must specify an owner'}]
    <<: *refused
    confirmed: creation_refused/webhook_denied
  Pod Security, with the event expired:
    objects: [Deployment: {status: {conditions: [{type: ReplicaFailure, status: "True", message: violates PodSecurity}]}}]
    <<: *refused
    confirmed: creation_refused/pod_security
  a missing service account:
    objects:
    - Deployment: {}
    - ReplicaSet: &with_account {spec: {template: {spec: {serviceAccountName: web}}}}
    - SetEvent: &no_account {message: 'is forbidden: error looking up service account shop/web: serviceaccount "web" not found'}
    <<: *refused
    confirmed: creation_refused/service_account_missing
    shows: kubectl -n shop create serviceaccount web
  a service account that came a moment late:
    objects: [Deployment: {}, ReplicaSet: {<<: *with_account, status: {replicas: 1}}, SetEvent: *no_account, ServiceAccount: {}, Replica: {}]
    confirmed: healthy
    refuted: creation_refused
    inconclusive: dependency_failing
  a webhook whose own workload is scaled to zero:
    objects:
    - Deployment: {}
    - ReplicaSet: {}
    - SetEvent: {message: 'failed calling webhook "check.example.com": Post "https://postgres.shop.svc:443/": no endpoints available'}
    - Db: {spec: {replicas: 0}}
    - DbService: {}
    <<: *refused
    confirmed: creation_refused/webhook_unavailable
    findings: [StatefulSet/postgres scaled_to_zero]
  a refusal that a later pod has outdated:
    objects:
    - StatefulSet: {spec: {replicas: 2}, status: {replicas: 1}}
    - SetEvent: {involvedObject: &of_set {kind: StatefulSet, name: web, uid: w1}, message: "exceeded quota: pods"}
    - SetEvent: {involvedObject: *of_set, reason: SuccessfulCreate, lastTimestamp: "2026-01-05T11:59:30Z"}
    - Pod: {metadata: {ownerReferences: [*of_set]}, status: *creating}
    confirmed: ""
    refuted: healthy
    inconclusive: quota_exceeded
  a quota that has since been raised:
    objects:
    - StatefulSet: {status: {replicas: 1}}
    - SetEvent: {involvedObject: {kind: StatefulSet, name: web, uid: w1}, message: "exceeded quota: pods"}
    - Pod: {metadata: {ownerReferences: [{kind: StatefulSet, name: web, uid: w1}]}}
    confirmed: healthy
    refuted: quota_exceeded
    inconclusive: dependency_failing
