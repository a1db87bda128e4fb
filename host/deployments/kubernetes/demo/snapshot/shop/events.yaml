apiVersion: v1
kind: EventList
items:
- metadata: {name: checkout-6d9f7c5b84-x2kqp.189b3c1e52a07d41, namespace: shop}
  involvedObject: &container
    kind: Pod
    namespace: shop
    name: checkout-6d9f7c5b84-x2kqp
    uid: e80d5b27-96c3-4d71-8f2a-b4a7c1e03f44
    fieldPath: spec.containers{checkout}
  type: Warning
  reason: Unhealthy
  message: 'Liveness probe failed: Get "http://10.244.0.23:8080/healthz": dial tcp 10.244.0.23:8080: connect: connection refused'
  count: 21
  lastTimestamp: "2026-03-09T14:19:38Z"
- metadata: {name: checkout-6d9f7c5b84-x2kqp.189b3c22f9c15e86, namespace: shop}
  involvedObject: *container
  type: Normal
  reason: Killing
  message: Container checkout failed liveness probe, will be restarted
  count: 7
  lastTimestamp: "2026-03-09T14:19:38Z"
- metadata: {name: checkout-6d9f7c5b84-x2kqp.189b3c6d08b3a9f2, namespace: shop}
  involvedObject: *container
  type: Warning
  reason: BackOff
  message: Back-off restarting failed container checkout
  count: 12
  lastTimestamp: "2026-03-09T14:21:24Z"
- metadata: {name: storefront-5b6c9d7f58-q7wvd.189b3c4a71d2e6b0, namespace: shop}
  involvedObject:
    kind: Pod
    namespace: shop
    name: storefront-5b6c9d7f58-q7wvd
    uid: af0eaab5-bf8e-584e-b926-6fb05d63ce82
    fieldPath: spec.containers{storefront}
  type: Warning
  reason: Unhealthy
  message: 'Readiness probe failed: HTTP probe failed with statuscode: 503'
  count: 55
  lastTimestamp: "2026-03-09T14:21:25Z"
