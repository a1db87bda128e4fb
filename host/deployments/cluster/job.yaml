# One incident. It needs base.yaml. The pod's log is the session's events, with the runbook last.
#   kubectl set env --local -f job.yaml -o yaml QUESTION='why is checkout crashing in shop?' |
#     kubectl create -f -
apiVersion: batch/v1
kind: Job
metadata: {generateName: belay-incident-, namespace: belay}
spec:
  backoffLimit: 0 # A second try would pay for the model again.
  activeDeadlineSeconds: 1200
  ttlSecondsAfterFinished: 604800
  template:
    metadata:
      labels: {app.kubernetes.io/name: belay, app.kubernetes.io/component: incident}
    spec:
      serviceAccountName: belay
      enableServiceLinks: false
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: belay
          image: belay:0.2.0
          args: [run, -m, /etc/belay/manifest.json, --json, --, $(QUESTION)]
          env:
            - {name: QUESTION, value: "What is broken in the namespace default?"}
          envFrom:
            - secretRef: {name: belay, optional: true}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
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
          emptyDir: {sizeLimit: 256Mi}
