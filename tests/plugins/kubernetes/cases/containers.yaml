# Containers that exit, and pods that are removed.
verdicts:
- &open {confirmed: "", refuted: healthy image_pull_failed}
- &crash {refuted: healthy oom_killed liveness_probe_failing bad_command, inconclusive: bad_address}
- &not_crash {refuted: healthy app_crash, inconclusive: dependency_failing}
- &fine {confirmed: healthy, refuted: app_crash oom_killed, inconclusive: dependency_failing, findings: []}
- &restarted {restartCount: 5, lastState: {terminated: {exitCode: 1, startedAt: "2026-01-05T11:53:00Z", finishedAt: "2026-01-05T11:53:02Z"}}}

cases:
  killed at its limit:
    objects: [Pod: {container: {resources: {limits: {memory: 64Mi}}}, containerStatus: &oom {<<: *loop, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}}]
    <<: *not_crash
    confirmed: oom_killed/memory_limit
    shows: 64Mi
  killed for memory with no limit:
    objects: [Pod: {containerStatus: *oom}]
    <<: *not_crash
    confirmed: oom_killed
  killed for memory every twenty minutes, and up now:
    objects:
    - Pod:
        metadata: {creationTimestamp: "2026-01-05T08:00:00Z"}
        containerStatus:
          restartCount: 11
          state: {running: {startedAt: "2026-01-05T11:48:00Z"}}
          lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-01-05T11:28:00Z", finishedAt: "2026-01-05T11:48:00Z"}}
    <<: *not_crash
    confirmed: oom_killed
    findings: [Pod/web oom_killed]
  killed for memory once, two minutes ago:
    objects:
    - Pod:
        containerStatus:
          restartCount: 1
          state: {running: {startedAt: "2026-01-05T11:58:00Z"}}
          lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-05T11:58:00Z"}}
    <<: *not_crash
    confirmed: oom_killed
    findings: []
    warnings: [Pod/web oom_killed]
  a crash every hour is a warning:
    objects:
    - Pod:
        metadata: {creationTimestamp: "2026-01-05T00:00:00Z"}
        containerStatus:
          restartCount: 11
          state: {running: {startedAt: "2026-01-05T11:48:00Z"}}
          lastState: {terminated: {exitCode: 1, startedAt: "2026-01-05T10:48:00Z", finishedAt: "2026-01-05T11:48:00Z"}}
    <<: *crash
    confirmed: app_crash
    findings: []
    warnings: [Pod/web app_crash]
  a crash that no signature knows:
    objects: &crashing [Pod: {containerStatus: *crashed}]
    logs: {web/app/previous: "starting\nError: unknown flag --prot\nRun with --help for usage"}
    <<: *crash
    confirmed: app_crash
    shows: "(container app: Error: unknown flag --prot)"
  a JVM that is out of heap:
    objects: *crashing
    logs: {web/app/previous: "java.lang.OutOfMemoryError: Java heap space\n\tat a.b.C.run(C.java:1)"}
    <<: *crash
    confirmed: app_crash/heap_exhausted
  a sidecar holds the port:
    objects:
    - Pod:
        spec: {containers: [name: app, {name: admin, args: ["--listen=:8080"]}]}
        status: {containerStatuses: [{name: app, <<: *crashed}, {<<: *ready, name: admin}]}
    logs: {web/app/previous: "listen tcp :8080: bind: address already in use"}
    <<: *crash
    confirmed: app_crash/port_in_use
    shows: spec.containers[admin].args
  a JVM that is out of threads has heap enough:
    objects: *crashing
    logs: {web/app/previous: "java.lang.OutOfMemoryError: unable to create native thread"}
    <<: *crash
    confirmed: app_crash
  a limit on file watchers is no full disk:
    objects: *crashing
    logs: {web/app/previous: "Error: ENOSPC: System limit for number of file watchers reached"}
    <<: *crash
    confirmed: app_crash
  a low port for a user other than root:
    objects: *crashing
    logs: {web/app/previous: "2026/01/05 11:59:00 [emerg] 1#1: bind() to 0.0.0.0:80 failed (13: Permission denied)"}
    <<: *crash
    confirmed: app_crash/port_forbidden
  a volume of another user:
    objects: *crashing
    logs: {web/app/previous: "mkdir /data/wal: permission denied"}
    <<: *crash
    confirmed: app_crash/permission_denied
  a refusal by SSH is not about a file:
    objects: *crashing
    logs: {web/app/previous: "git@example.com/repo: Permission denied (publickey)."}
    <<: *crash
    confirmed: app_crash
  a full disk:
    objects: *crashing
    logs: {web/app/previous: "write /data/0001: no space left on device"}
    <<: *crash
    confirmed: app_crash/disk_full
  a crash whose next run logs something else:
    objects: [Pod: {containerStatus: {<<: *restarted, ready: false, state: {running: {startedAt: "2026-01-05T11:59:58Z"}}}}]
    logs: {web/app/previous: "write /data/0001: no space left on device", web/app: "cache: connection refused"}
    <<: *crash
    confirmed: app_crash/disk_full
  a wrong password:
    objects: *crashing
    logs: {web/app/previous: "FATAL: password authentication failed for user \"shop\""}
    <<: *crash
    confirmed: app_crash/credentials_rejected
  an unknown authority:
    objects: *crashing
    logs: {web/app/previous: "tls: failed to verify certificate: x509: certificate signed by unknown authority"}
    <<: *crash
    confirmed: app_crash/certificate_invalid
  a warning long before the exit is not its reason:
    objects: *crashing
    logs: {web/app/previous: "WARN cache: connection refused\nloading\nmigrating\nchecking\npanic: nil map"}
    <<: *crash
    confirmed: app_crash
  a server that keeps exiting with 0:
    objects: [Pod: {containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 0}}}}]
    <<: *crash
    confirmed: app_crash
  exit 255 with no log:
    objects: &exit_255 [Pod: {containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 255}}}}]
    <<: *open
    inconclusive: app_crash bad_command
  a program for another processor:
    objects: *exit_255
    logs: {web/app/previous: "exec /app: exec format error"}
    <<: *not_crash
    confirmed: bad_command/wrong_architecture
  the same under a runtime that exits with 1:
    objects: *crashing
    logs: {web/app/previous: "exec /app: exec format error"}
    confirmed: bad_command/wrong_architecture app_crash
    refuted: healthy oom_killed
    inconclusive: dependency_failing
    findings: [Pod/web bad_command]
  a script with no execute bit:
    objects: [Pod: {containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 126}}}}]
    <<: *not_crash
    confirmed: bad_command/not_executable

  crashes while its database started, and then ran:
    objects: [Pod: {containerStatus: {<<: *restarted, state: {running: {startedAt: "2026-01-05T11:55:00Z"}}}}]
    <<: *fine
  crashes while its database started, and has just got further:
    objects: [Pod: {containerStatus: {<<: *restarted, state: {running: {startedAt: "2026-01-05T11:59:30Z"}}}}]
    confirmed: ""
    refuted: image_pull_failed
    inconclusive: app_crash healthy
    findings: []
  restarts that a snapshot cannot date:
    unread: [Event, Node]
    objects: [Pod: {containerStatus: {<<: *restarted, state: {running: {startedAt: "2026-01-05T11:59:30Z"}}}}]
    confirmed: ""
    refuted: image_pull_failed
    inconclusive: app_crash healthy
  crashes at start-up, and a start that is later than the snapshot's clock:
    objects:
    - Pod: {containerStatus: {<<: *restarted, state: {running: {startedAt: "2026-01-05T12:00:04Z"}}}}
    - Event: {reason: BackOff, message: Back-off restarting failed container}
    confirmed: ""
    refuted: image_pull_failed
    inconclusive: app_crash healthy
  an init container that failed once:
    objects:
    - Pod: {status: {initContainerStatuses: [{name: setup, restartCount: 1, state: {terminated: {exitCode: 0}}, lastState: {terminated: {exitCode: 1}}}]}}
    <<: *fine
  a restart with its node:
    objects:
    - Pod:
        containerStatus:
          restartCount: 1
          state: {running: {startedAt: "2026-01-05T11:59:00Z"}}
          lastState: {terminated: {exitCode: 255, reason: Error, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-05T11:58:00Z"}}
    - Event: {reason: SandboxChanged, message: "Pod sandbox changed, it will be killed and re-created."}
    confirmed: ""
    refuted: image_pull_failed
    inconclusive: app_crash healthy
  a ready pod whose events were not read:
    unread: [Event]
    objects: [Pod: {}]
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy readiness_probe_failing
  a failed one-off pod that a later one made up for:
    objects:
    - Pod:
        metadata: {generateName: install-}
        spec: {restartPolicy: Never}
        status: {phase: Failed}
        containerStatus: {ready: false, state: {running: null, terminated: {<<: *minute, exitCode: 1}}}
    - Pod: {metadata: {name: again, uid: p2, generateName: install-, creationTimestamp: "2026-01-05T11:59:30Z"}, status: {phase: Succeeded}}
    <<: *crash
    confirmed: app_crash
    findings: []
    warnings: [Pod/web app_crash]

  evicted for the node's memory:
    objects: [Pod: {status: {phase: Failed, reason: Evicted, message: "The node was low on resource: memory."}}]
    <<: *not_crash
    confirmed: evicted/node_memory
  evicted for the node's disk:
    objects: [Pod: {status: {phase: Failed, reason: Evicted, message: "The node was low on resource: ephemeral-storage."}}]
    <<: *not_crash
    confirmed: evicted/node_disk
  evicted at its own storage limit:
    objects: [Pod: {status: {phase: Failed, reason: Evicted, message: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.}}]
    <<: *not_crash
    confirmed: evicted/storage_limit
  evicted days ago:
    objects: [Pod: {status: {phase: Failed, reason: Evicted, containerStatuses: null, conditions: [{type: DisruptionTarget, lastTransitionTime: "2026-01-02T00:00:00Z"}]}}]
    <<: *not_crash
    confirmed: evicted
    findings: []
  terminating within its grace period:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T12:00:25Z", finalizers: [example.com/backup]}}]
    confirmed: ""
    refuted: node_not_ready
    inconclusive: stuck_terminating healthy
  terminating long after it:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T11:00:00Z"}}]
    confirmed: stuck_terminating
    refuted: healthy
    inconclusive: app_crash
  held by a finalizer:
    objects: [Pod: {metadata: {deletionTimestamp: "2026-01-05T11:00:00Z", finalizers: [example.com/backup]}}]
    confirmed: stuck_terminating/finalizer
    refuted: healthy
    inconclusive: app_crash
