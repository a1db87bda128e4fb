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
    confirmed: ""
    refuted: selector_mismatch
    inconclusive: port_mismatch healthy
  a port of another protocol:
    objects: [Service: {}, Pod: {container: {ports: [{containerPort: 8080, protocol: UDP}]}}]
    <<: *wrong_port
    confirmed: port_mismatch/protocol_wrong
    fix: '/protocol","value":"UDP"'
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
  an Ingress that names the pods' port:
    objects: [Ingress: {spec: {defaultBackend: {service: {port: {number: 8080}}}}}, Service: {}, Pod: {}]
    <<: *bad_backend
    confirmed: bad_address/unknown_service_port
    fix: '{"number":80}'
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
