{{/*
Reads one of the chart's files of queries as YAML. It puts in the labels that the chart's monitors
give the series of the controller and of the proxy, and the thresholds that follow from values.
*/}}
{{- define "troupe.queries" -}}
{{- $root := .root }}
{{- /* The Prometheus Operator names a job after its Service. */}}
{{- $release := printf "job=%q, namespace=%q" (include "troupe.name" $root) $root.Release.Namespace }}
{{- $proxy := printf "job=%q, namespace=%q" (include "troupe.fallback.name" $root) (include "troupe.ownNamespace" $root) }}
{{- $longestWatch := include "troupe.seconds" (get $root.Values.settings "watch-timeout" | default "10s") | mul 2 }}
{{- $root.Files.Get .file
  | replace "$RELEASE" $release
  | replace "$PROXY" $proxy
  | replace "$LONGEST_WATCH" (toString $longestWatch)
  | replace "$CERTIFICATE_DAYS" ($root.Values.prometheusRule.certificateExpiryDays | default 14 | toString)
}}
{{- end }}
