# Three servers that share PostgreSQL, in place of server.yaml. It needs base.yaml, and a Secret
# `belay` with BELAY_TOKEN and BELAY_STORE.
apiVersion: apps/v1
kind: Deployment
metadata: {name: belay, namespace: belay}
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
    spec:
      serviceAccountName: belay
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # Above --drain.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: belay
          image: belay:0.2.0
          args: [serve, -m, /etc/belay/manifest.json, "--listen=0.0.0.0:8080", --drain=45, --json]
          envFrom:
            - secretRef: {name: belay}
          env: # So that no pod starts without it, and keeps its sessions to itself.
            - name: BELAY_STORE
              valueFrom:
                secretKeyRef: {name: belay, key: BELAY_STORE}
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
          emptyDir: {sizeLimit: 1Gi} # Only plugins' scratch files.
---
apiVersion: v1
kind: Service
metadata: {name: belay, namespace: belay}
spec:
  selector: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: belay, namespace: belay}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: server}
