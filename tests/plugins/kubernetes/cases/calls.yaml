# Calls from one workload to another, by its configuration and its log.
verdicts:
- &caller {refuted: healthy app_crash, inconclusive: selector_mismatch}
- &crash {refuted: healthy oom_killed, inconclusive: selector_mismatch}
- &fine {confirmed: healthy, refuted: app_crash, inconclusive: dependency_failing bad_address, findings: []}
- &calls_db {container: {env: [{name: DB_ADDR, value: "postgres:5432"}]}}
- &typo {container: {env: [{name: DB_ADDR, value: "postgers:5432"}]}}
- &wrong_port {container: {env: [{name: DB_ADDR, value: "postgres:5433"}]}}
- &own_dns {dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]}}
- &cluster [Deployment: {}, Replica: *calls_db, Db: {}, DbPod: {}, DbService: {}]
- &timeouts {web/app: {3: "dial tcp 10.96.0.5:5432: i/o timeout"}}

cases:
  a crash because its database is scaled to zero:
    objects: [Deployment: {}, Replica: {<<: *calls_db, containerStatus: *crashed}, Db: {spec: {replicas: 0}}, DbService: {}]
    logs: {web/app/previous: "dial tcp 10.96.0.5:5432: connect: connection refused"}
    <<: *crash
    confirmed: app_crash/dependency_unreachable
    findings: [StatefulSet/postgres scaled_to_zero]
    shows: "connect: connection refused"
  an init container's pg_isready gets no answer from a pod of a headless Service:
    objects:
    - Pod:
        spec: {initContainers: [name: wait]}
        status:
          phase: Pending
          initContainerStatuses: [{<<: *unready, name: wait}]
          containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}]
    - Db: {spec: {replicas: 0}}
    - DbService: {spec: {clusterIP: None}}
    logs: {web/wait: {3: "postgres-0.postgres:5432 - no response"}}
    <<: *crash
    confirmed: start_blocked/init_container_waiting
    findings: [StatefulSet/postgres scaled_to_zero]
  a failing database does not explain a crash that is about something else:
    objects: [Deployment: {}, Replica: {<<: *calls_db, containerStatus: *crashed}, Db: {}, DbPod: {containerStatus: *crashed}, DbService: {}]
    logs: {web/app/previous: "panic: nil map"}
    <<: *crash
    confirmed: app_crash
    findings: [Deployment/web app_crash, StatefulSet/postgres app_crash]
  a crash on a name outside the cluster:
    objects: [Pod: {containerStatus: *crashed}]
    logs: {web/app/previous: "Error: getaddrinfo ENOTFOUND db.example.com"}
    <<: *crash
    confirmed: app_crash/unknown_host
  a crash because the pod asks another name server:
    objects: [Deployment: {spec: {template: {spec: *own_dns}}}, Replica: {spec: *own_dns, containerStatus: *crashed}]
    logs: {web/app/previous: "java.net.UnknownHostException: postgres"}
    <<: *crash
    confirmed: app_crash/dns_misconfigured
    fix: '/dnsPolicy","value":"ClusterFirst"'
  the same in a pod that keeps running:
    objects: [Deployment: {}, Replica: {spec: *own_dns}, Db: {}, DbPod: {}, DbService: {}]
    logs: {web/app: {3: "lookup postgres on 192.0.2.53:53: no such host"}}
    <<: *caller
    confirmed: bad_address/dns_misconfigured

  a typo in an address that it uses:
    objects: [Deployment: *typo, Replica: *typo, Db: {}, DbPod: {}, DbService: {}]
    logs: {web/app: {3: "lookup postgers on 10.96.0.10:53: no such host"}}
    <<: *caller
    confirmed: bad_address/unknown_service
    findings: [Deployment/web bad_address]
    fix: '"value":"postgres:5432"'
  an address that it is not seen to use is a warning:
    objects: [Deployment: {}, Replica: *typo]
    confirmed: bad_address/unknown_service
    refuted: app_crash
    inconclusive: healthy
    findings: []
  a workload's own name in a variable is no call:
    objects: [Deployment: {container: *serves}, Replica: {container: {env: [{name: APP_HOST, value: web}]}}]
    <<: *fine
  a pod of a headless Service that is named like its namespace:
    objects: [Deployment: {}, Replica: {container: {env: [{name: DB_HOST, value: postgres-0.shop}]}}, DbPod: {}, DbService: {metadata: {name: shop}, spec: {clusterIP: None}}]
    <<: *fine
  a Service of another cluster:
    objects: [Deployment: {}, Replica: {container: {env: [{name: DB_HOST, value: postgres.shop.svc.clusterset.local}]}}]
    <<: *fine
  a name that the pod's own search domains may resolve:
    objects: [Deployment: {}, Replica: {<<: *calls_db, spec: {dnsConfig: {searches: [data.svc.cluster.local]}}}]
    <<: *fine
  a typo in a ConfigMap's address:
    objects: [Deployment: {}, Replica: {container: {envFrom: [configMapRef: {name: settings}]}}, ConfigMap: {data: {DB_HOST: postgers}}]
    confirmed: bad_address/unknown_service
    refuted: app_crash
    inconclusive: healthy
  a port that the Service lacks:
    objects: [Deployment: *wrong_port, Replica: *wrong_port, Db: {}, DbPod: {}, DbService: {}]
    logs: {web/app: {3: "dial tcp 10.96.0.5:5433: i/o timeout"}}
    <<: *caller
    confirmed: bad_address/unknown_service_port
    fix: '"value":"postgres:5432"'
  any port of a headless Service:
    objects: [Deployment: {}, Replica: *wrong_port, Db: {}, DbPod: {}, DbService: {spec: {clusterIP: None}}]
    <<: *fine
  a Service that its quota kept out:
    objects: [Deployment: {}, Replica: *calls_db, Db: {}, DbPod: {}, ResourceQuota: {status: {hard: {services: "0"}, used: {services: "0"}}}]
    <<: *caller
    confirmed: quota_exceeded/service_quota bad_address/unknown_service
    findings: [ResourceQuota/limits quota_exceeded]

  a read-only database:
    objects: *cluster
    logs: {web/app: {3: "ERROR: cannot execute INSERT in a read-only transaction"}}
    <<: *caller
    confirmed: dependency_failing/database_read_only
    findings: [StatefulSet/postgres dependency_failing]
  a database with no connection left, whose address is in a Secret:
    objects: [Deployment: {}, Replica: {}, Db: {}, DbPod: {}, DbService: {}]
    logs: {web/app: {3: "FATAL: sorry, too many clients already"}}
    <<: *caller
    confirmed: dependency_failing/database_connections_exhausted
    shows: "inferred: the namespace's only server"
  the log names a database outside the cluster:
    objects: *cluster
    logs: {web/app: {3: 'connection to server at "db.example.com" (192.0.2.7), port 5432 failed: FATAL: sorry, too many clients already'}}
    <<: &outside {<<: *caller, confirmed: dependency_failing/database_connections_exhausted, findings: [Deployment/web dependency_failing]}
  the log names the database's Service:
    objects: [Deployment: {}, Replica: {}, Db: {}, DbPod: {}, DbService: {}]
    logs: {web/app: {3: 'connection to server at "postgres" (10.96.0.5), port 5432 failed: FATAL: sorry, too many clients already'}}
    <<: *outside
    findings: [StatefulSet/postgres dependency_failing]
    shows: "error names its Service"
  a variable names a database outside the cluster, with no port:
    objects: [Deployment: {}, Replica: {container: {env: [{name: PGHOST, value: db.example.com}]}}, Db: {}, DbPod: {}, DbService: {}]
    logs: &too_many {web/app: {3: "FATAL: sorry, too many clients already"}}
    <<: *outside
    shows: db.example.com
  or one on a port of its own:
    objects: [Deployment: {}, Replica: {container: {env: [{name: DATABASE_URL, value: "postgres://db.example.com:25060/shop"}]}}, Db: {}, DbPod: {}, DbService: {}]
    logs: *too_many
    <<: *outside
  another kind of server outside the cluster does not count:
    objects: [Deployment: {}, Replica: {container: {env: [{name: REDIS_HOST, value: cache.example.com}]}}, Db: {}, DbPod: {}, DbService: {}]
    logs: *too_many
    <<: *outside
    findings: [StatefulSet/postgres dependency_failing]
  a full database:
    objects: *cluster
    logs: {web/app: {3: 'could not extend file "base/1/2": No space left on device'}}
    <<: *caller
    confirmed: dependency_failing/database_full
  one refusal is no pattern:
    objects: *cluster
    logs: {web/app: "FATAL: sorry, too many clients already"}
    <<: *fine
  last week's refusals at the end of a quiet log:
    objects: *cluster
    logs: {web/app: {3: "2025-12-29T08:00:00Z FATAL: sorry, too many clients already"}}
    <<: *fine

  a policy keeps the caller out:
    objects: [Deployment: {}, Replica: *calls_db, Db: {}, DbPod: {}, DbService: {}, NetworkPolicy: &closed {spec: {podSelector: {matchLabels: {app: db}}}}]
    logs: *timeouts
    <<: *caller
    confirmed: traffic_blocked/ingress_denied
    findings: [Service/postgres traffic_blocked]
  a policy keeps the caller in:
    objects: [Deployment: {}, Replica: *calls_db, Db: {}, DbPod: {}, DbService: {}, NetworkPolicy: {spec: {policyTypes: [Egress]}}]
    logs: *timeouts
    <<: *caller
    confirmed: traffic_blocked/egress_denied
  a policy that lets the caller in:
    objects:
    - Deployment: {}
    - Replica: *calls_db
    - Db: {}
    - DbPod: {}
    - DbService: {}
    - NetworkPolicy: {spec: {ingress: [from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: web}}}]]}}
    logs: *timeouts
    confirmed: ""
    refuted: app_crash
    inconclusive: traffic_blocked healthy
  a policy that nothing is seen to run into is a warning:
    objects: [DbService: {}, Db: {}, DbPod: {}, NetworkPolicy: *closed]
    confirmed: traffic_blocked/ingress_denied
    refuted: selector_mismatch
    inconclusive: healthy
    findings: []
  a policy that opens only another port:
    objects: [Deployment: {}, Replica: *calls_db, Db: {}, DbPod: {}, DbService: {}, NetworkPolicy: {spec: {ingress: [ports: [port: 9187]]}}]
    logs: *timeouts
    <<: *caller
    confirmed: traffic_blocked/ingress_denied
  a policy that opens a range with the port:
    objects: [DbService: {}, Db: {}, DbPod: {}, NetworkPolicy: {spec: {ingress: [ports: [{port: 5000, endPort: 6000}]]}}]
    confirmed: healthy
    refuted: selector_mismatch
    inconclusive: traffic_blocked
  a policy that forgets DNS:
    objects:
    - Deployment: {}
    - Replica: {containerStatus: *crashed}
    - NetworkPolicy: {spec: {policyTypes: [Egress], egress: [to: [podSelector: {}], ports: [port: 443]]}}
    logs: &no_answer {web/app/previous: "lookup api.example.com on 10.96.0.10:53: read udp 10.0.0.7:4000->10.96.0.10:53: i/o timeout"}
    <<: *crash
    confirmed: app_crash/unknown_host traffic_blocked/egress_denied
    findings: [Deployment/web traffic_blocked]
  a policy that allows DNS:
    objects:
    - Deployment: {}
    - Replica: {containerStatus: *crashed}
    - NetworkPolicy: {spec: {policyTypes: [Egress], egress: [{to: [namespaceSelector: {}], ports: [{port: 53, protocol: UDP}]}]}}
    logs: *no_answer
    <<: *crash
    confirmed: app_crash/unknown_host
  the cluster's DNS is down:
    objects:
    - Pod: {containerStatus: *crashed}
    - Service: {metadata: {name: kube-dns, namespace: kube-system}}
    - Pod: {metadata: {name: coredns, namespace: kube-system, uid: p2}, containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}}
    logs: *no_answer
    <<: *crash
    confirmed: app_crash/unknown_host
    findings: [Pod/coredns oom_killed]
  a policy that forgets DNS does not hide that DNS is down:
    objects:
    - Pod: {containerStatus: *crashed}
    - NetworkPolicy: &no_egress {spec: {policyTypes: [Egress]}}
    - Service: {metadata: {name: kube-dns, namespace: kube-system}}
    - Pod: {metadata: {name: coredns, namespace: kube-system, uid: p2}, containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}}
    logs: *no_answer
    <<: *crash
    confirmed: app_crash/unknown_host traffic_blocked/egress_denied
    findings: [Pod/coredns oom_killed]
  no policy applies on the host's network:
    objects: [Pod: {spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}, containerStatus: *crashed}, NetworkPolicy: *no_egress]
    logs: *no_answer
    <<: *crash
    confirmed: app_crash/unknown_host
  a network plugin's own policy may allow DNS:
    objects: [Pod: {containerStatus: *crashed}, NetworkPolicy: *no_egress, Custom: {apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy}]
    logs: *no_answer
    <<: *crash
    confirmed: app_crash/unknown_host
  a policy that opens a mesh's tunnel:
    objects: [DbService: {}, Db: {}, DbPod: {}, NetworkPolicy: {spec: {ingress: [ports: [port: 15008]]}}]
    confirmed: healthy
    refuted: selector_mismatch
    inconclusive: traffic_blocked
