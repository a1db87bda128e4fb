# Controllers, autoscalers, budgets and custom resources.
verdicts:
- &fine {confirmed: healthy, refuted: app_crash evicted, inconclusive: dependency_failing, findings: []}
- &idle {confirmed: scaled_to_zero/no_replicas, refuted: healthy app_crash, inconclusive: dependency_failing}
- &on_purpose {<<: *idle, findings: [], warnings: [Deployment/web scaled_to_zero]}
- &own_status {refuted: healthy, inconclusive: app_crash}
- &evicted {phase: Failed, reason: Evicted}
- &zero {spec: {replicas: 0}}
- &scaled_down {involvedObject: {kind: Deployment, uid: w1}, reason: ScalingReplicaSet, message: Scaled down replica set web-5f6 to 0 from 1}
- &of_job {ownerReferences: [{kind: Job, name: web, uid: w1}]}
- &failed_run {metadata: *of_job, status: {phase: Failed}, containerStatus: {ready: false, state: {running: null, terminated: {<<: *minute, exitCode: 1}}}}
- &gave_up {startTime: "2026-01-05T11:00:00Z", conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}

cases:
  an evicted pod that was replaced:
    objects: [Deployment: &one {status: {replicas: 1, readyReplicas: 1}}, Replica: {metadata: {name: old}, status: *evicted}, Replica: {}]
    <<: *fine
  an evicted pod that was not:
    objects: [Deployment: {}, Replica: {status: *evicted}]
    confirmed: evicted
    refuted: healthy
    inconclusive: app_crash
  an old eviction does not explain a pod that is starting:
    objects: [Deployment: {}, Replica: {metadata: {name: old}, status: *evicted}, Replica: {status: *creating}]
    confirmed: ""
    refuted: healthy evicted
    inconclusive: dependency_failing
    findings: []
  three evictions in a day:
    objects:
    - Deployment: *one
    - Replica: {}
    - Replica: {metadata: {name: a, creationTimestamp: "2026-01-05T08:00:00Z"}, status: *evicted}
    - Replica: {metadata: {name: b, creationTimestamp: "2026-01-05T09:00:00Z"}, status: *evicted}
    - Replica: {metadata: {name: c, creationTimestamp: "2026-01-05T10:00:00Z"}, status: *evicted}
    confirmed: evicted
    refuted: healthy app_crash
    inconclusive: dependency_failing
  a change that its controller has not seen:
    objects: [Deployment: {metadata: {generation: 3}, status: {observedGeneration: 2}}, Replica: {}]
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy
  a stranger with the same labels:
    objects:
    - Deployment: *one
    - ReplicaSet: {}
    - Replica: {}
    - Pod: {metadata: {name: stray}, containerStatus: *crashed}
    - Pod: {metadata: {name: canary, ownerReferences: [{kind: ReplicaSet, name: web-canary-7d8}]}, containerStatus: *crashed}
    <<: *fine
    findings: [Pod/canary app_crash, Pod/stray app_crash]
  the pods of an earlier Deployment of the same name:
    objects:
    - Deployment: {metadata: {uid: w2, creationTimestamp: "2026-01-05T11:59:00Z"}}
    - ReplicaSet: {}
    - Replica: {containerStatus: *crashed}
    confirmed: ""
    refuted: scaled_to_zero
    inconclusive: app_crash healthy
  a workload whose pods were not read:
    unread: [Pod]
    objects: [Deployment: {}]
    confirmed: ""
    refuted: scaled_to_zero
    inconclusive: app_crash healthy
  a new revision that crashes while the old one serves:
    objects:
    - Deployment: {status: {conditions: [&deadline {type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
    - ReplicaSet: {metadata: {annotations: {deployment.kubernetes.io/revision: "2"}}, container: {image: "web:2"}, status: {replicas: 1}}
    - ReplicaSet: {metadata: {name: web-4e5, uid: r0, annotations: {deployment.kubernetes.io/revision: "1"}}, container: {image: "web:1"}, status: {replicas: 1, readyReplicas: 1}}
    - Replica: {containerStatus: *crashed}
    - Replica: {metadata: {name: old, uid: p0, ownerReferences: [{kind: ReplicaSet, name: web-4e5, uid: r0}]}}
    confirmed: app_crash rollout_stalled/progress_deadline
    refuted: healthy oom_killed
    inconclusive: dependency_failing
    findings: [Deployment/web app_crash]
    shows: rollout undo deployment/web --to-revision=1
  a paused rollout:
    objects: [Deployment: {spec: {paused: true}}, Replica: {}]
    confirmed: suspended/rollout_paused
    refuted: healthy rollout_stalled
    inconclusive: dependency_failing
    fix: rollout resume deployment/web

  just scaled to zero behind its Service:
    objects: [Deployment: *zero, Service: {}, Event: *scaled_down]
    <<: *idle
    findings: [Deployment/web scaled_to_zero]
    fix: scale deployment/web --replicas=1
  scaled to zero with no Service:
    objects: [Deployment: *zero, Event: *scaled_down]
    <<: *on_purpose
  installed with no replicas:
    objects: [Deployment: {<<: *zero, metadata: {generation: 1}}, Service: {}]
    <<: *on_purpose
  long idle, with no caller:
    objects: [Deployment: *zero, Service: {}]
    <<: *on_purpose
  long idle, and another workload has its address:
    objects: [Deployment: *zero, Service: {}, Db: {container: {env: [{name: HOOK_URL, value: "http://web"}]}}, DbPod: {}]
    <<: *idle
    findings: [Deployment/web scaled_to_zero]
  scaled to zero by KEDA:
    objects:
    - Deployment: *zero
    - Service: {}
    - Event: *scaled_down
    - Autoscaler:
        metadata: {ownerReferences: [{kind: ScaledObject, name: web, controller: true}]}
        status: {conditions: [{type: ScalingActive, status: "False", reason: ScalingDisabled}]}
    <<: *on_purpose
  an idle Knative revision:
    objects: [Deployment: {<<: *zero, metadata: {ownerReferences: [{kind: Revision, name: web, controller: true}]}}, Service: {}, Event: *scaled_down]
    <<: *on_purpose
  an idle Flagger canary:
    objects: [Deployment: *zero, Service: {metadata: {ownerReferences: [{kind: Canary, name: web, controller: true}]}}, Event: *scaled_down]
    <<: *on_purpose
  an old revision of an Argo Rollout:
    objects: [ReplicaSet: {<<: *zero, metadata: {ownerReferences: [{kind: Rollout, name: web, controller: true}]}}]
    <<: *idle
    findings: []
    warnings: []
  a DaemonSet on the host's network, with a sidecar init container:
    objects:
    - DaemonSet: {}
    - Pod:
        metadata: {ownerReferences: [{kind: DaemonSet, name: web, uid: w1}]}
        spec: {hostNetwork: true, initContainers: [{name: proxy, restartPolicy: Always}]}
        container: {env: [{name: API_HOST, value: gateway}]}
        status: {initContainerStatuses: [{<<: *ready, name: proxy, state: {running: {startedAt: "2026-01-01T00:00:00Z"}}}]}
    <<: *fine
    warnings: []

  a Job that succeeded at its second try:
    objects: [Job: {status: {conditions: [{type: Complete, status: "True"}]}}, Pod: *failed_run]
    <<: *fine
  a Job that has used up its retries:
    objects: [Job: {status: *gave_up}, Pod: *failed_run]
    confirmed: app_crash job_failed/backoff_limit
    refuted: healthy oom_killed
    inconclusive: dependency_failing
    findings: [Job/web app_crash]
  a Job past its deadline:
    objects: [Job: {status: {conditions: [{type: Failed, status: "True", reason: DeadlineExceeded}]}}]
    <<: *own_status
    confirmed: job_failed/deadline_exceeded
  a Job that still runs:
    objects: [Job: {metadata: {creationTimestamp: "2026-01-05T11:00:00Z"}, status: {active: 1}}, Pod: {metadata: *of_job}]
    confirmed: ""
    refuted: job_failed app_crash
    inconclusive: healthy
  a Job whose injected proxy outlives it:
    objects:
    - Job: {status: {active: 1}}
    - Pod: &with_proxy
        metadata: *of_job
        spec: {restartPolicy: Never, containers: [name: app, name: proxy]}
        status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0, finishedAt: "2026-01-05T11:00:00Z"}}}, {<<: *ready, name: proxy}]}
    <<: *own_status
    inconclusive: dependency_failing
    confirmed: job_stalled/sidecar_running
    shows: container proxy
  a Job whose own second container still works:
    objects: [Job: {spec: {template: {spec: {containers: [name: app, name: proxy]}}}, status: {active: 1}}, Pod: *with_proxy]
    confirmed: ""
    refuted: job_failed
    inconclusive: job_stalled
  an hourly CronJob that waits for this morning's run:
    objects: [CronJob: {spec: {schedule: "0 * * * *", concurrencyPolicy: Forbid}, status: &still_active {lastScheduleTime: "2026-01-05T06:00:00Z", active: [name: web]}}]
    <<: *own_status
    confirmed: job_stalled/previous_run_active
    findings: [CronJob/nightly job_stalled]
  a daily one has missed nothing yet:
    objects: [CronJob: {spec: {schedule: "0 6 * * *", concurrencyPolicy: Forbid}, status: *still_active}]
    confirmed: ""
    refuted: suspended
    inconclusive: job_stalled healthy
  a weekly CronJob that succeeded four days ago:
    objects:
    - CronJob: {spec: {schedule: "0 0 * * THU"}, status: &days_ago {lastScheduleTime: "2026-01-01T00:00:00Z"}}
    - Job: &done {metadata: {ownerReferences: [{kind: CronJob, name: nightly, uid: j1}]}, status: {conditions: [{type: Complete, status: "True"}]}}
    <<: *fine
  a daily one that has not run since:
    objects: [CronJob: {spec: {schedule: "@daily"}, status: *days_ago}, Job: *done]
    confirmed: ""
    refuted: job_failed
    inconclusive: healthy
  one for every five minutes that has not run for half an hour:
    objects: [CronJob: {spec: {schedule: "*/5 * * * *"}, status: {lastScheduleTime: "2026-01-05T11:30:00Z"}}, Job: *done]
    <<: &in_doubt {confirmed: "", refuted: job_failed, inconclusive: healthy}
  an hourly one whose runs have started and not succeeded for days:
    objects: [CronJob: {spec: {schedule: "@hourly"}, status: {lastScheduleTime: "2026-01-05T12:00:00Z", lastSuccessfulTime: "2026-01-01T00:00:00Z"}}, Job: *done]
    <<: *in_doubt
  a CronJob whose last run failed:
    objects: [CronJob: {}, Job: &nightly {metadata: {ownerReferences: [{kind: CronJob, name: nightly, uid: j1}]}, status: *gave_up}]
    <<: *own_status
    confirmed: job_failed/backoff_limit
    findings: [CronJob/nightly job_failed]
  an earlier failure does not hide a run that blocks all others:
    objects: [CronJob: {spec: {schedule: "@hourly", concurrencyPolicy: Forbid}, status: *still_active}, Job: *nightly]
    <<: *own_status
    confirmed: job_failed/backoff_limit job_stalled/previous_run_active
    findings: [CronJob/nightly job_stalled, CronJob/nightly job_failed]
  a CronJob that has succeeded since:
    objects: [CronJob: {status: {lastSuccessfulTime: "2026-01-05T11:30:00Z"}}, Job: *nightly]
    confirmed: ""
    refuted: suspended
    inconclusive: job_failed healthy
    findings: []
  a suspended CronJob:
    objects: [CronJob: {spec: {suspend: true}}]
    confirmed: suspended/job_suspended
    refuted: ""
    inconclusive: healthy
    findings: []

  an autoscaler with no metrics:
    objects: [Autoscaler: {status: {conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}}]
    <<: *own_status
    confirmed: autoscaler_failing/metrics_unavailable
  an autoscaler whose pods all crash:
    objects:
    - Autoscaler: {status: {conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric, message: did not receive metrics for targeted pods}]}}
    - Deployment: {}
    - Replica: {containerStatus: *crashed}
    <<: *own_status
    confirmed: autoscaler_failing/metrics_unavailable
    findings: [Deployment/web app_crash]
  an autoscaler with no target:
    objects: [Autoscaler: {status: {conditions: [{type: AbleToScale, status: "False", reason: FailedGetScale}]}}]
    <<: *own_status
    confirmed: autoscaler_failing/scale_target_missing
  an autoscaler at its maximum:
    objects: [Autoscaler: {status: {conditions: [{type: ScalingLimited, status: "True", reason: TooManyReplicas}]}}]
    confirmed: autoscaler_failing/at_max_replicas
    refuted: ""
    inconclusive: healthy
    findings: []
  a budget that holds up a drain:
    objects: [Budget: &strict {status: {expectedPods: 1, desiredHealthy: 1, disruptionsAllowed: 0}}, Pod: {}, Node: {spec: {unschedulable: true}}]
    <<: *own_status
    confirmed: disruption_blocked/budget_too_strict
    findings: [PodDisruptionBudget/web disruption_blocked]
  the same budget with no drain:
    objects: [Budget: *strict, Pod: {}]
    confirmed: disruption_blocked/budget_too_strict
    refuted: ""
    inconclusive: healthy
    findings: []

  a custom resource that is not ready:
    objects: [Custom: {status: &not_ready {conditions: [{type: Ready, status: "False", reason: NoBroker}]}}]
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: [Queue/jobs condition_failing]
  one that is not ready because its pod crashes:
    objects: [Custom: {status: *not_ready}, Pod: {metadata: {ownerReferences: [{kind: Queue, name: jobs}]}, containerStatus: *crashed}]
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: [Pod/web app_crash]
  one that has the kind and name of a built-in object:
    objects: [Pod: {}, Service: {}, Custom: {kind: Service, metadata: {name: web}, status: *not_ready}]
    <<: *fine
    findings: [Service.example.com/web condition_failing]
  one that is idle for lack of traffic:
    objects: [Custom: {status: {conditions: [{type: Ready, status: "False", reason: NoTraffic}]}}]
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: []
  one that is turned off:
    objects: [Custom: {spec: {suspend: true}, status: *not_ready}]
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: []
  one that is available and degraded:
    objects: [Custom: {status: {conditions: [{type: Available, status: "True"}, {type: Degraded, status: "True"}]}}]
    <<: *own_status
    confirmed: condition_failing/degraded
  one that is stalled:
    objects: [Custom: {status: {conditions: [{type: Stalled, status: "True"}]}}]
    <<: *own_status
    confirmed: condition_failing/stalled
  one that an operator made, and that failed days ago:
    objects: [Custom: {metadata: &scheduled {ownerReferences: [{kind: Schedule, name: nightly}]}, status: &old_failure {conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-01-02T00:00:00Z"}]}}]
    <<: *own_status
    confirmed: condition_failing/stalled
    findings: []
    warnings: [Queue/jobs condition_failing]
  or that failed today:
    objects: [Custom: {metadata: *scheduled, status: {conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-01-05T02:00:00Z"}]}}]
    <<: *own_status
    confirmed: condition_failing/stalled
    findings: [Queue/jobs condition_failing]
  one with no owner stays an incident:
    objects: [Custom: {status: *old_failure}]
    <<: *own_status
    confirmed: condition_failing/stalled
    findings: [Queue/jobs condition_failing]
  a Gateway that is not programmed:
    objects: [Custom: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, status: {conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "False"}]}}]
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: [Gateway/jobs condition_failing]
  a route that one of its parents does not accept:
    objects:
    - Route: {status: {parents: [conditions: [{type: Accepted, status: "True"}], conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}]]}}
    - Service: {}
    - Deployment: {}
    - Replica: {}
    <<: *own_status
    confirmed: condition_failing/not_ready
    findings: [HTTPRoute/front condition_failing]
    shows: NotAllowedByListeners
    explains: [Service/web, Deployment/web]
  a route with a missing backend does not affect its other one:
    objects:
    - Route:
        spec: {rules: [backendRefs: [name: web], backendRefs: [name: cart]]}
        status: {parents: [conditions: [{type: ResolvedRefs, status: "False", reason: BackendNotFound, message: Service shop/cart not found}]]}
    - Service: {}
    - Pod: {}
    <<: *own_status
    confirmed: condition_failing/not_ready
    shows: '"affects":[]'
  one that is ready has no analyzer to call it healthy:
    objects: [Custom: {status: {conditions: [{type: Ready, status: "True"}]}}]
    confirmed: ""
    refuted: ""
    inconclusive: healthy condition_failing
