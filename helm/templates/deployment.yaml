{{- $selector := include "troupe.selectorLabels" . | fromYaml -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  # An old replica stops only once a new one has warm caches.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        {{- merge (include "troupe.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "troupe.controller.pod" . | nindent 6 }}
      # The controller needs at most 5 s.
      terminationGracePeriodSeconds: 15
      containers:
        - name: troupe
          {{- include "troupe.controller.container" (dict "root" . "command" "start") | nindent 10 }}
          ports:
            - name: metrics
              containerPort: {{ get (include "troupe.settings" . | fromYaml) "metrics-address" | splitList ":" | last | atoi }}
            {{- with and .Values.console.tokenSecretName (include "troupe.consolePort" .) }}
            - name: console
              containerPort: {{ . }}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
      {{- include "troupe.spread" (dict "constraints" .Values.topologySpreadConstraints "selector" $selector) | nindent 6 }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
