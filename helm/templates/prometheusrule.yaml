{{- if .Values.prometheusRule.enabled }}
{{- /* The Prometheus Operator names a job after its Service. */}}
{{- $release := printf "job=%q, namespace=%q" (include "troupe.name" .) .Release.Namespace }}
{{- /* Helm can parse a duration only by adding it to a date. */}}
{{- $start := toDate "2006-01-02" "2000-01-01" }}
{{- $end := mustDateModify (get .Values.settings "watch-timeout" | default "5m") $start }}
{{- $longestWatch := sub (unixEpoch $end) (unixEpoch $start) | mul 2 -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "troupe.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "troupe.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "alerts.yaml" | replace "$RELEASE" $release | replace "$LONGEST_WATCH" (toString $longestWatch) | fromYaml | toYaml | nindent 2 }}
{{- end }}
