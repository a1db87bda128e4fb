# Services and Ingresses.
verdicts:
- &fine {confirmed: healthy, refuted: selector_mismatch, inconclusive: port_mismatch, findings: []}
- &wrong_port {refuted: healthy selector_mismatch, inconclusive: app_crash}
- &no_pod {confirmed: selector_mismatch/no_pod_selected, refuted: healthy, inconclusive: port_mismatch}
- &unsure {confirmed: "", refuted: load_balancer_pending, inconclusive: selector_mismatch, findings: []}
- &bad_backend {refuted: healthy, inconclusive: selector_mismatch}
- &with_metrics {spec: {ports: [{port: 80, targetPort: 8080}, {port: 9090, targetPort: metrics}]}}

cases:
  a typo in the selector:
    objects: [Service: {spec: {selector: {app: wbe}}}, Deployment: {}, Replica: {}]
    <<: *no_pod
    findings: [Service/web selector_mismatch]
    fix: '"/spec/selector","value":{"app":"web"}'
  a leftover Service is a warning:
    objects: [Service: {}, Endpoints: {}]
    <<: *no_pod
    findings: []
    warnings: [Service/web selector_mismatch]
  unless an Ingress leads to it:
    objects: [Service: {}, Endpoints: {}, Ingress: {}]
    <<: *no_pod
    findings: [Service/web selector_mismatch]
  a leader's Service while there is no leader:
    objects: [Service: {spec: {selector: {role: primary}}}, Endpoints: {}, Deployment: {}, Replica: {metadata: {labels: {role: replica}}}]
    <<: *unsure
  an operator's Service whose pods it has yet to make:
    objects: [Service: {metadata: {ownerReferences: [{kind: Cluster, name: web, controller: true}]}}, Endpoints: {}]
    <<: *unsure
  a Service whose pods were left out:
    objects: [Service: {}, Endpoints: {subsets: [{}]}, DbPod: {}]
    <<: *unsure
  a Service of a workload that is scaled to zero:
    objects: [Service: {}, Deployment: {spec: {replicas: 0}}]
    confirmed: ""
    refuted: selector_mismatch healthy
    inconclusive: port_mismatch
  the same for a StatefulSet, which a dump leaves out:
    objects: [DbService: {}, Db: {spec: {replicas: 0}}, Endpoints: {metadata: {name: postgres}}]
    confirmed: ""
    refuted: selector_mismatch healthy
    inconclusive: port_mismatch
  a Service of crashing pods:
    objects: [Service: {}, Pod: {containerStatus: *crashed}]
    confirmed: ""
    refuted: selector_mismatch healthy
    inconclusive: port_mismatch
    findings: [Pod/web app_crash]

  a wrong target port:
    objects: [Service: {}, Pod: &on_3000 {container: {ports: [containerPort: 3000]}}]
    <<: *wrong_port
    confirmed: port_mismatch/target_port_wrong
    fix: '/targetPort","value":3000'
  an undeclared port that the log announces:
    objects: [Service: {}, Pod: *on_3000]
    logs: {web/app: "listening on :8080"}
    <<: &undeclared {confirmed: "", refuted: selector_mismatch, inconclusive: port_mismatch healthy}
  an undeclared port that a variable sets:
    objects: [Service: {}, Pod: {container: {ports: [containerPort: 3000], env: [{name: LISTEN, value: ":8080"}]}}]
    <<: *undeclared
  an undeclared port that a ConfigMap sets:
    objects: [Service: {}, Pod: {<<: *on_3000, spec: {volumes: [configMap: {name: settings}]}}, ConfigMap: {data: {site.conf: "server { listen 8080; }"}}]
    <<: *undeclared
  an undeclared port on the host's network:
    objects: [Service: {}, Pod: {<<: *on_3000, spec: {hostNetwork: true}}]
    <<: *undeclared
  another host's port says nothing of its own:
    objects: [Service: {}, Pod: {container: {ports: [containerPort: 3000], env: [{name: API, value: "http://api.example.com:8080"}]}}]
    <<: *wrong_port
    confirmed: port_mismatch/target_port_wrong
    shows: no log was available
  one of its two pods crashes:
    objects: [Service: {}, Pod: {container: *serves}, Pod: {metadata: {name: other, uid: p2}, container: *serves, containerStatus: *crashed}]
    confirmed: ""
    refuted: selector_mismatch port_mismatch
    inconclusive: healthy
  a load balancer that has an address and fails to update:
    objects:
    - Service: {spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [ip: 192.0.2.1]}}}
    - Pod: {}
    - Event: {involvedObject: {kind: Service, uid: s1}, type: Warning, reason: UpdateLoadBalancerFailed}
    confirmed: ""
    refuted: load_balancer_pending
    inconclusive: healthy
  a port of another protocol:
    objects: [Service: {}, Pod: {container: {ports: [{containerPort: 8080, protocol: UDP}]}}]
    <<: *wrong_port
    confirmed: port_mismatch/protocol_wrong
    fix: '/protocol","value":"UDP"'
  UDP to a port that a probe reaches:
    objects: [Service: &udp {spec: {ports: [{port: 8125, protocol: UDP}]}}, Pod: {container: {ports: [containerPort: 8125], readinessProbe: {tcpSocket: {port: 8125}}}}]
    <<: *wrong_port
    confirmed: port_mismatch/protocol_wrong
  a UDP server that leaves its protocol out:
    objects: [Service: *udp, Pod: {container: {ports: [containerPort: 8125]}}]
    <<: *undeclared
  a UDP port whose name only contains a TCP word:
    objects: [Service: {spec: {ports: [{name: webrtc, port: 8125, protocol: UDP}]}}, Pod: {container: {ports: [containerPort: 8125]}}]
    <<: *undeclared
  a proxy that listens on the port of its upstream:
    objects: [Service: {}, Pod: {<<: *on_3000, spec: {volumes: [configMap: {name: settings}]}}, ConfigMap: {data: {site.conf: "listen 8080; proxy_pass http://api:8080;"}}]
    <<: *undeclared
  a pod that declares only its metrics:
    objects: [Service: {}, Pod: {container: {ports: [{name: http-metrics, containerPort: 9090}]}}]
    <<: *undeclared
  an undeclared port beside a sidecar that declares none:
    objects: [Service: {}, Pod: {spec: {containers: [{name: app, ports: [containerPort: 3000]}, name: logs]}}]
    <<: *undeclared
  an undeclared port that an unread ConfigMap may set:
    unread: [ConfigMap]
    objects: [Service: {}, Pod: {<<: *on_3000, spec: {volumes: [configMap: {name: settings}]}}]
    <<: *undeclared
  a pod that declares no ports:
    objects: [Service: {}, Pod: {}]
    <<: *fine
  a mesh's sidecar declares the only port:
    objects:
    - Service: {}
    - Pod:
        spec: {containers: [name: app, {name: proxy, ports: [containerPort: 15090]}]}
        status: {containerStatuses: [*ready, {<<: *ready, name: proxy}]}
    <<: *fine
  a port for a feature that is off is a warning, behind an Ingress too:
    objects: [Service: *with_metrics, Pod: {container: *serves}, Ingress: {}]
    confirmed: port_mismatch/target_port_wrong
    refuted: selector_mismatch
    inconclusive: healthy
    findings: []
  unless the Ingress uses that port:
    objects: [Service: *with_metrics, Pod: {container: *serves}, Ingress: {spec: {defaultBackend: {service: {port: {number: 9090}}}}}]
    confirmed: port_mismatch/target_port_wrong
    refuted: selector_mismatch
    inconclusive: healthy
    findings: [Service/web port_mismatch]
  a headless Service's ports are only names:
    objects: [Db: {}, DbPod: {}, DbService: {spec: {clusterIP: None, ports: [port: 1]}}]
    confirmed: healthy
    refuted: app_crash
    inconclusive: port_mismatch
    findings: []
  a name outside the cluster:
    objects: [Service: {spec: {type: ExternalName, externalName: db.example.com, selector: null}}]
    confirmed: ""
    refuted: selector_mismatch port_mismatch
    inconclusive: healthy
    warnings: []
  endpoints that are kept by hand:
    objects: [Service: {spec: {selector: null}}, Endpoints: {subsets: [addresses: [ip: 192.0.2.9]]}]
    confirmed: healthy
    refuted: selector_mismatch port_mismatch
    inconclusive: bad_address
  a load balancer that cannot be made:
    objects:
    - Service: &pending {spec: {type: LoadBalancer}, status: {loadBalancer: {}}}
    - Pod: {}
    - Event: {involvedObject: {kind: Service, uid: s1}, type: Warning, reason: SyncLoadBalancerFailed, message: quota exceeded}
    <<: *wrong_port
    confirmed: load_balancer_pending/provisioning_failed
    shows: has an external address
  a cluster with no load balancers:
    objects: [Service: *pending, Pod: {}]
    <<: *wrong_port
    confirmed: load_balancer_pending
    findings: []

  an Ingress whose Service is healthy:
    objects: [Ingress: {}, Service: {}, Pod: {}]
    confirmed: healthy
    refuted: bad_address
    inconclusive: selector_mismatch
  an Ingress with no Service:
    objects: [Ingress: {}]
    <<: *bad_backend
    confirmed: bad_address/unknown_service
  one that only redirects needs none:
    objects: [Ingress: {metadata: {annotations: {nginx.ingress.kubernetes.io/permanent-redirect: "https://example.com"}}}]
    confirmed: bad_address/unknown_service
    refuted: ""
    inconclusive: healthy
    findings: []
  an Ingress that names the pods' port:
    objects: [Ingress: {spec: {defaultBackend: {service: {port: {number: 8080}}}}}, Service: {}, Deployment: {}, Replica: {}]
    <<: *bad_backend
    confirmed: bad_address/unknown_service_port
    fix: '{"number":80}'
    explains: [Service/web, Deployment/web]
  one route of many that leads to another Service than it names:
    objects:
    - Ingress:
        spec:
          defaultBackend: null
          rules:
          - http:
              paths:
              - {path: /maps, backend: {service: {name: maps, port: &80 {number: 80}}}}
              - {path: /news, backend: {service: {name: news, port: *80}}}
              - {path: /mail, backend: {service: {name: mail, port: *80}}}
              - {path: /wiki, backend: {service: {name: wiki, port: *80}}}
              - {path: /chat, backend: {service: {name: wiki, port: *80}}}
    - Service: {metadata: {name: maps}}
    - Service: {metadata: {name: news}}
    - Service: {metadata: {name: mail}}
    - Service: {metadata: {name: wiki}}
    - Service: {metadata: {name: chat}}
    - Pod: {}
    <<: *bad_backend
    confirmed: bad_address/wrong_route
  a route to a newer version of the Service that it names:
    objects:
    - Ingress:
        spec:
          defaultBackend: null
          rules:
          - http:
              paths:
              - {path: /maps, backend: {service: {name: maps, port: *80}}}
              - {path: /news, backend: {service: {name: news, port: *80}}}
              - {path: /mail, backend: {service: {name: mail, port: *80}}}
              - {path: /wiki, backend: {service: {name: wiki, port: *80}}}
              - {path: /chat, backend: {service: {name: chat-v2, port: *80}}}
    - Service: {metadata: {name: maps}}
    - Service: {metadata: {name: news}}
    - Service: {metadata: {name: mail}}
    - Service: {metadata: {name: wiki}}
    - Service: {metadata: {name: chat}}
    - Service: {metadata: {name: chat-v2}}
    - Pod: {}
    confirmed: healthy
    refuted: bad_address
    inconclusive: selector_mismatch
