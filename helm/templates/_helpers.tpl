{{/* The name of most objects: troupe for the release troupe, edge-troupe for the release edge. */}}
{{- define "troupe.name" -}}
{{- .Release.Name }}{{ if not (contains "troupe" .Release.Name) }}-troupe{{ end }}
{{- end }}

{{- define "troupe.selectorLabels" -}}
app.kubernetes.io/name: troupe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "troupe.labels" -}}
{{ include "troupe.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "troupe.metadata" -}}
name: {{ include "troupe.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "troupe.labels" . | nindent 2 }}
{{- end }}

{{/* The namespace that holds the Lease. The controller always watches it. */}}
{{- define "troupe.ownNamespace" -}}
{{- get .Values.settings "lease-namespace" | default .Release.Namespace }}
{{- end }}

{{/*
The controller's flags, as a YAML map. Ports and permissions are read from it too, so that they
follow whatever the user sets.
*/}}
{{- define "troupe.settings" -}}
{{- $settings := dict "lease-name" (include "troupe.name" .) "metrics-address" ":8080" }}
{{- if eq .Values.oci.auth "config-file" }}
  {{- $_ := set $settings "oci-config-file" "/etc/oci/config" }}
{{- else }}
  {{- $_ := set $settings "oci-auth" .Values.oci.auth }}
{{- end }}
{{- with .Values.oci.region }}
  {{- $_ := set $settings "oci-region" . }}
{{- end }}
{{- with .Values.namespaces }}
  {{- $_ := set $settings "namespaces" (join "," .) }}
{{- end }}
{{- mergeOverwrite $settings .Values.settings | toYaml }}
{{- end }}

{{/* Gives the controller some of the lists in _rules.tpl: in one namespace, or else everywhere. */}}
{{- define "troupe.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $name := print (include "troupe.name" .root) (default "" .suffix) }}
{{- $metadata := dict "name" $name "labels" (include "troupe.labels" .root | fromYaml) }}
{{- with .namespace }}
  {{- $_ := set $metadata "namespace" . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- range .rules }}
  {{- include (print "troupe.rules." .) $.root | trim | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "troupe.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
