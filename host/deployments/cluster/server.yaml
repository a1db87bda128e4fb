# `belay serve`. It needs base.yaml, and a Secret `belay` with BELAY_TOKEN.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: belay-state, namespace: belay}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: belay, namespace: belay}
spec:
  # One server owns the state volume.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
    spec:
      serviceAccountName: belay
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # Above --drain.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch # Or each start would open the journals to the group.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: belay
          image: belay:0.2.0
          args: [serve, -m, /etc/belay/manifest.json, "--listen=0.0.0.0:8080", --drain=45, --json]
          envFrom:
            - secretRef: {name: belay}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: manifest, mountPath: /etc/belay, readOnly: true}
            - {name: state, mountPath: /state}
      volumes:
        - name: manifest
          configMap: {name: belay}
        - name: state
          persistentVolumeClaim: {claimName: belay-state}
---
apiVersion: v1
kind: Service
metadata: {name: belay, namespace: belay}
spec:
  selector: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
  ports:
    - {name: http, port: 8080, targetPort: http}
