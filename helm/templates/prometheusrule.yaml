{{- if .Values.prometheusRule.enabled }}
{{- $groups := (include "troupe.queries" (dict "root" . "file" "alerts.yaml") | fromYaml).groups }}
{{- if include "troupe.hasFallback" . }}
  {{- $groups = concat $groups (include "troupe.queries" (dict "root" . "file" "fallback-alerts.yaml") | fromYaml).groups }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "troupe.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "troupe.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
