{{- if and (include "troupe.hasFallback" .) .Values.serviceMonitor.enabled }}
{{- $metadata := include "troupe.fallback.metadata" . | fromYaml }}
{{- $_ := merge $metadata.labels .Values.serviceMonitor.labels -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "troupe.fallback.selectorLabels" . | nindent 6 }}
  podMetricsEndpoints:
    {{- range $port, $_ := omit (include "troupe.fallback.ports" . | fromYaml) "https" }}
    - port: {{ $port }}
      path: /metrics
      relabelings: [{action: replace, targetLabel: job, replacement: {{ quote $metadata.name }}}]
    {{- end }}
{{- end }}
