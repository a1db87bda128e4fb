# Probes, and exits that a probe may or may not have caused.
verdicts:
- &open {confirmed: "", refuted: healthy image_pull_failed, inconclusive: app_crash liveness_probe_failing}
- &liveness {refuted: healthy app_crash oom_killed readiness_probe_failing, inconclusive: dependency_failing}
- &readiness {refuted: healthy app_crash liveness_probe_failing, inconclusive: dependency_failing}
- &probed {livenessProbe: {periodSeconds: 10}}
- &kill {reason: Killing, message: "Container app failed liveness probe, will be restarted"}
- &http {httpGet: {port: 8080, path: /healthz}}
- &live_http {<<: *serves, livenessProbe: *http}
- &ready_http {<<: *serves, readinessProbe: *http}
- &clean_exit {container: *probed, containerStatus: {<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 0}}}}

cases:
  exit 137 alone names no cause:
    objects: [Pod: &signalled {container: *probed, containerStatus: *killed}]
    <<: *open
    inconclusive: oom_killed liveness_probe_failing
  exit 137 with the kill of an earlier pod:
    objects: [Pod: *signalled, Event: {<<: *kill, involvedObject: {uid: p0}}]
    <<: *open
  exit 137 with an event that has no uid and is older than the pod:
    objects:
    - Pod: {<<: *signalled, metadata: {creationTimestamp: "2026-01-05T11:57:00Z"}}
    - Event: {<<: *kill, involvedObject: {uid: null}, lastTimestamp: "2026-01-05T11:50:00Z"}
    <<: *open
  exit 137 with the kill of another container:
    objects: [Pod: *signalled, Event: {<<: *kill, involvedObject: {fieldPath: "spec.containers{proxy}"}}]
    <<: *open
  a probed container whose events were not read:
    unread: [Event]
    objects: [Pod: &exit_1 {container: *probed, containerStatus: *crashed}]
    <<: *open
  a program that exits with 1 when the probe stops it:
    objects: [Pod: *exit_1, Event: *kill]
    <<: *liveness
    confirmed: liveness_probe_failing
  a crash after an old probe kill:
    objects: [Pod: *exit_1, Event: {<<: *kill, lastTimestamp: "2026-01-05T11:30:00Z"}]
    confirmed: app_crash
    refuted: liveness_probe_failing
    inconclusive: dependency_failing
  exit 2 after an old probe kill:
    objects:
    - Pod: {container: *probed, containerStatus: {<<: *loop, lastState: {terminated: {<<: *minute, exitCode: 2}}}}
    - Event: {<<: *kill, lastTimestamp: "2026-01-05T11:30:00Z"}
    <<: *open
  exit 1 after many probe kills, the last of them not reported:
    objects: [Pod: *exit_1, Event: &kills {<<: *kill, count: 3, lastTimestamp: "2026-01-05T11:52:00Z"}]
    <<: *open
  the same, just when the probe would have killed it:
    objects: [Pod: {container: {livenessProbe: {initialDelaySeconds: 35}}, containerStatus: *crashed}, Event: *kills]
    <<: *liveness
    confirmed: liveness_probe_failing
  a clean exit after its probe failed:
    objects: [Pod: *clean_exit, Event: {reason: Unhealthy, message: "Liveness probe failed: connection refused"}]
    <<: *liveness
    confirmed: liveness_probe_failing
  a clean exit of a probed container with no events:
    objects: [Pod: *clean_exit]
    <<: *open
  a clean exit with no failed probe:
    objects: [Pod: *clean_exit, Event: {reason: BackOff, message: Back-off restarting failed container}]
    confirmed: app_crash
    refuted: liveness_probe_failing
    inconclusive: dependency_failing
  an event of the newer API:
    objects:
    - Pod: *signalled
    - Event:
        apiVersion: events.k8s.io/v1
        involvedObject: null
        lastTimestamp: null
        regarding: {kind: Pod, name: web, uid: p1}
        reason: Killing
        note: Container app failed liveness probe, will be restarted
        series: {count: 3, lastObservedTime: "2026-01-05T13:58:30.123456+02:00"}
    <<: *liveness
    confirmed: liveness_probe_failing

  a liveness probe on the wrong port:
    objects:
    - Deployment: {container: &wrong_port {<<: *ready_http, livenessProbe: {httpGet: {port: 8081}}}}
    - Replica: {container: *wrong_port, containerStatus: *killed}
    - Event: *kill
    - Event: &refused {reason: Unhealthy, message: "Liveness probe failed: dial tcp 10.0.0.7:8081: connect: connection refused"}
    logs: {web/app/previous: started}
    <<: *liveness
    confirmed: liveness_probe_failing/probe_wrong_port
    fix: '/livenessProbe/httpGet/port","value":8080'
  with no log, an undeclared port may be open:
    objects: [Pod: {container: *wrong_port, containerStatus: *killed}, Event: *kill, Event: *refused]
    <<: *liveness
    confirmed: liveness_probe_failing
    shows: spec.containers[app].ports
  an undeclared port that the log announces is not wrong:
    objects: [Pod: {container: *wrong_port, containerStatus: *killed}, Event: *kill, Event: *refused]
    logs: {web/app/previous: "admin server listening on :8081"}
    <<: *liveness
    confirmed: liveness_probe_failing
  a port that a mesh has rewritten is not wrong:
    objects:
    - Deployment: {container: {<<: *ready_http, livenessProbe: *http}}
    - Replica: {spec: {containers: [name: app, name: proxy]}, container: {<<: *ready_http, livenessProbe: {httpGet: {port: 15020}}}, containerStatus: *killed}
    - Event: *kill
    - Event: *refused
    <<: *liveness
    confirmed: liveness_probe_failing
  HTTP to a gRPC server that answers 400, and then a refusal as it restarts:
    objects:
    - Deployment: {container: &http_to_grpc {<<: *live_http, readinessProbe: {grpc: {port: 8080}}}}
    - Replica: {container: *http_to_grpc, containerStatus: *killed}
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: HTTP probe failed with statuscode: 400", count: 9, lastTimestamp: "2026-01-05T11:58:10Z"}
    - Event: *refused
    <<: *liveness
    confirmed: liveness_probe_failing/probe_wrong_protocol
    fix: '/livenessProbe/grpc","value":{"port":8080}'
  HTTP to a gRPC server that hangs up:
    objects:
    - Pod: {container: *http_to_grpc, containerStatus: *killed}
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: Get \"http://10.0.0.7:8080/\": EOF", count: 9}
    - Event: {reason: Unhealthy, message: "Readiness probe failed: timeout: failed to connect service", count: 2}
    <<: *liveness
    confirmed: liveness_probe_failing/probe_wrong_protocol
  a 400 alone names no protocol:
    objects:
    - Pod: {container: *live_http, containerStatus: *killed}
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: HTTP probe failed with statuscode: 400"}
    <<: *liveness
    confirmed: liveness_probe_failing
  a liveness probe on the wrong path:
    objects:
    - Pod: &http_kill {container: *live_http, containerStatus: *killed}
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: HTTP probe failed with statuscode: 404"}
    <<: *liveness
    confirmed: liveness_probe_failing/probe_wrong_path
  a program that reports itself dead:
    objects: [Pod: *http_kill, Event: *kill, Event: {reason: Unhealthy, message: "Liveness probe failed: HTTP probe failed with statuscode: 500"}]
    <<: *liveness
    confirmed: liveness_probe_failing/reports_unhealthy
  a program that is too slow for its liveness probe:
    objects:
    - Pod: *http_kill
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: context deadline exceeded (Client.Timeout exceeded while awaiting headers)"}
    <<: *liveness
    confirmed: liveness_probe_failing/probe_timed_out
  a probe that allows two seconds to start:
    objects:
    - Pod:
        container: {<<: *serves, livenessProbe: {<<: *http, initialDelaySeconds: 2, failureThreshold: 1}}
        containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 143, startedAt: "2026-01-05T11:58:28Z", finishedAt: "2026-01-05T11:58:32Z"}}}
    - Event: *kill
    - Event: {reason: Unhealthy, message: "Liveness probe failed: dial tcp 10.0.0.7:8080: connect: connection refused"}
    <<: *liveness
    confirmed: liveness_probe_failing/probe_too_early

  a readiness probe that has not had its first chance:
    objects: [Pod: {container: {readinessProbe: {initialDelaySeconds: 60}}, containerStatus: &new {ready: false, state: {running: {startedAt: "2026-01-05T11:59:40Z"}}}}]
    confirmed: ""
    refuted: healthy app_crash
    inconclusive: readiness_probe_failing
  a new pod that refuses its first probes is a warning:
    objects:
    - Deployment: {}
    - Replica: {container: *ready_http, containerStatus: *new}
    - Service: {}
    - Event: {reason: Unhealthy, message: "Readiness probe failed: connect: connection refused", lastTimestamp: "2026-01-05T11:59:55Z"}
    <<: *readiness
    confirmed: readiness_probe_failing
    findings: []
  so is one that is still warming up:
    objects:
    - Pod: {container: *ready_http, containerStatus: *new}
    - Event: {reason: Unhealthy, message: "Readiness probe failed: HTTP probe failed with statuscode: 503", lastTimestamp: "2026-01-05T11:59:55Z"}
    <<: *readiness
    confirmed: readiness_probe_failing/reports_unhealthy
    findings: []
  a readiness probe on the wrong port:
    objects:
    - Pod: {container: {<<: *serves, readinessProbe: {tcpSocket: {port: 80}}}, containerStatus: *unready}
    - Event: {reason: Unhealthy, message: "Readiness probe failed: dial tcp 10.0.0.7:80: connect: connection refused"}
    logs: {web/app: started}
    <<: *readiness
    confirmed: readiness_probe_failing/probe_wrong_port
  TLS to a plain server:
    objects:
    - Deployment: {container: &tls {readinessProbe: {httpGet: {port: 8080, scheme: HTTPS}}}}
    - Replica: {container: *tls, containerStatus: *unready}
    - Event: {reason: Unhealthy, message: "Readiness probe failed: http: server gave HTTP response to HTTPS client"}
    <<: *readiness
    confirmed: readiness_probe_failing/probe_wrong_protocol
    fix: '/scheme","value":"HTTP"'
  a readiness probe on the wrong path:
    objects: [Pod: &not_ready {container: *ready_http, containerStatus: *unready}, Event: {reason: Unhealthy, message: "Readiness probe failed: HTTP probe failed with statuscode: 404"}]
    <<: *readiness
    confirmed: readiness_probe_failing/probe_wrong_path
  a gRPC server that is not serving:
    objects: [Pod: *not_ready, Event: {reason: Unhealthy, message: "Readiness probe failed: service unhealthy (responded with \"NOT_SERVING\")"}]
    <<: *readiness
    confirmed: readiness_probe_failing/reports_unhealthy
  a readiness command that is too slow:
    objects: [Pod: *not_ready, Event: &slow {reason: Unhealthy, type: Warning, message: "Readiness probe failed: command \"check\" timed out"}]
    <<: *readiness
    confirmed: readiness_probe_failing/probe_timed_out
  ready now, after a hundred failures:
    objects: [Pod: {container: *ready_http, containerStatus: &old {state: {running: {startedAt: "2026-01-05T09:00:00Z"}}}}, Event: {<<: *slow, count: 100}]
    <<: *readiness
    confirmed: readiness_probe_failing/probe_flapping
  ready now, after forty failures in four days:
    objects: [Pod: {container: *ready_http, containerStatus: *old}, Event: {<<: *slow, count: 40, firstTimestamp: "2026-01-01T09:00:00Z"}]
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy readiness_probe_failing
    findings: []
  the same, but it was unready a moment ago:
    objects:
    - Pod: {container: *ready_http, containerStatus: *old, status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-05T11:59:00Z"}]}}
    - Event: {<<: *slow, count: 40, firstTimestamp: "2026-01-01T09:00:00Z"}
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy readiness_probe_failing
  ready now, after one fresh failure:
    objects: [Pod: {container: *ready_http, containerStatus: *old}, Event: *slow]
    confirmed: ""
    refuted: app_crash
    inconclusive: healthy readiness_probe_failing
  a database whose own probe finds it full:
    objects:
    - Db: {}
    - DbPod: {container: {readinessProbe: {exec: {command: [psql]}}}, containerStatus: *unready}
    - Event: {involvedObject: {name: postgres-0, uid: p2}, reason: Unhealthy, message: "Readiness probe failed: FATAL: sorry, too many clients already"}
    confirmed: dependency_failing/database_connections_exhausted readiness_probe_failing
    refuted: healthy app_crash
    inconclusive: bad_address
    findings: [StatefulSet/postgres dependency_failing]
