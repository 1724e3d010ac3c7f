{{- if (.Values.grafanaDashboard).enabled }}
{{- $name := print (include "troupe.name" .) "-dashboard" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Values.grafanaDashboard.namespace | default .Release.Namespace | quote }}
  labels:
    {{- merge (include "troupe.labels" . | fromYaml) (dig "labels" (dict "grafana_dashboard" "1") .Values.grafanaDashboard) | toYaml | nindent 4 }}
  {{- with .Values.grafanaDashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  # The sidecar writes the keys of all its ConfigMaps into one folder.
  {{ .Release.Namespace }}-{{ $name }}.json: |
    {{- include "troupe.dashboard" . | nindent 4 }}
{{- end }}
