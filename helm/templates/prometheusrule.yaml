{{- if .Values.prometheusRule.enabled }}
{{- /* The Prometheus Operator names a job after its Service. */}}
{{- $release := printf "job=%q, namespace=%q" (include "troupe.name" .) .Release.Namespace }}
{{- $longestWatch := include "troupe.seconds" (get .Values.settings "watch-timeout" | default "10s") | mul 2 }}
{{- $groups := (.Files.Get "alerts.yaml" | replace "$RELEASE" $release | replace "$LONGEST_WATCH" (toString $longestWatch) | fromYaml).groups }}
{{- if include "troupe.hasFallback" . }}
  {{- $proxy := printf "job=%q, namespace=%q" (include "troupe.fallback.name" .) (include "troupe.ownNamespace" .) }}
  {{- $groups = concat $groups (.Files.Get "fallback-alerts.yaml" | replace "$PROXY" $proxy | fromYaml).groups }}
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
