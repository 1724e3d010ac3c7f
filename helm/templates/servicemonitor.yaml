{{- if .Values.serviceMonitor.enabled -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # A replica's metrics matter most when it is not ready.
  publishNotReadyAddresses: true
  selector:
    {{- include "troupe.selectorLabels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "troupe.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "troupe.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "troupe.selectorLabels" . | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics}
{{- end }}
