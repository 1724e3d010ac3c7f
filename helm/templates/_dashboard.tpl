{{/* Turns dashboard.yaml into Grafana's model, as JSON. */}}
{{- define "troupe.dashboard" -}}
{{- $source := include "troupe.queries" (dict "root" . "file" "dashboard.yaml") | fromYaml }}
{{- $hasProxy := include "troupe.hasFallback" . }}
{{- $variables := list (dict "name" "datasource" "label" "Data source" "type" "datasource" "query" "prometheus") }}
{{- range $source.variables }}
  {{- if or $hasProxy (not .needsProxy) }}
    {{- $variables = append $variables (include "troupe.dashboard.variable" . | fromYaml) }}
  {{- end }}
{{- end }}
{{- $panels := list }}
{{- $top := 0 }}
{{- range $source.rows }}
  {{- if or $hasProxy (not .needsProxy) }}
    {{- $heading := dict "type" "row" "title" .title "gridPos" (dict "x" 0 "y" $top "w" 24 "h" 1) }}
    {{- $panels = append $panels (set $heading "id" (add1 (len $panels))) }}
    {{- /* Three panels fill a line of Grafana's 24 columns. */}}
    {{- range $index, $panel := .panels }}
      {{- $place := dict "x" (mod $index 3 | mul 8) "y" (div $index 3 | mul 8 | add 1 $top) "w" 8 "h" 8 }}
      {{- $made := include "troupe.dashboard.panel" $panel | fromYaml }}
      {{- $panels = append $panels (set (set $made "gridPos" $place) "id" (add1 (len $panels))) }}
    {{- end }}
    {{- $top = div (add (len .panels) 2) 3 | mul 8 | add 1 $top }}
  {{- end }}
{{- end }}
{{- $release := print .Release.Namespace "/" .Release.Name }}
{{- dict
  "uid" (print "troupe-" (sha256sum $release | trunc 12))
  "title" (printf "Troupe (%s)" $release)
  "tags" (list "troupe")
  "schemaVersion" 39
  "graphTooltip" 1
  "refresh" "1m"
  "time" (dict "from" "now-3h" "to" "now")
  "templating" (dict "list" $variables)
  "panels" $panels
  | toPrettyJson
}}
{{- end }}

{{- define "troupe.dashboard.datasource" -}}
datasource: {type: prometheus, uid: "${datasource}"}
{{- end }}

{{- define "troupe.dashboard.variable" -}}
{{ include "troupe.dashboard.datasource" . }}
type: query
name: {{ .name }}
label: {{ .label }}
query: {{ printf "label_values(%s, %s)" .series .name | toJson }}
# Grafana reads the values again whenever the time range changes.
refresh: 2
sort: 1
multi: true
includeAll: true
allValue: ".*"
current: {text: All, value: $__all}
{{- end }}

{{- define "troupe.dashboard.panel" -}}
{{ include "troupe.dashboard.datasource" . }}
type: {{ .type | default "timeseries" }}
title: {{ toJson .title }}
description: {{ toJson .description }}
fieldConfig: {defaults: {unit: {{ .unit | default "short" }}}, overrides: []}
{{- $isTable := eq (toString .type) "table" }}
{{- if $isTable }}
transformations:
  - {id: organize, options: {excludeByName: {Time: true, Value: {{ not .unit }}}}}
{{- end }}
targets:
  {{- range $index, $query := .queries }}
  - refId: {{ substr $index (add1 $index | int) "ABCDEFGH" }}
    expr: {{ toJson $query.expr }}
    {{- if $isTable }}
    instant: true
    format: table
    {{- else }}
    legendFormat: {{ toJson $query.legend }}
    {{- end }}
  {{- end }}
{{- end }}
