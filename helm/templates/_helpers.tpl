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

{{/* These three are empty if that is off. A setting overrides the value. */}}
{{- define "troupe.hasGateway" -}}
{{- $value := .Values.gateway.enabled }}
{{- if ne (dig "enable-gateway" $value .Values.settings | toString) "false" }}true{{ end }}
{{- end }}

{{- define "troupe.hasEC2" -}}
{{- $value := .Values.ec2.enabled }}
{{- if eq (dig "enable-ec2" $value .Values.settings | toString) "true" }}true{{ end }}
{{- end }}

{{- define "troupe.takesOver" -}}
{{- if eq (dig "take-over" .Values.takeover.enabled .Values.settings | toString) "true" }}true{{ end }}
{{- end }}

{{/* The controllerName of the classes that get a load balancer. */}}
{{- define "troupe.controllerName" -}}
{{- get .Values.settings "controller-name" | default "oke-gateway-api.jenyay.io/load-balancer" }}
{{- end }}

{{/* Every controllerName that this release answers to, as a JSON list. */}}
{{- define "troupe.controllerNames" -}}
{{- $name := include "troupe.controllerName" . }}
{{- $usualNetworkName := and (eq $name "oke-gateway-api.jenyay.io/load-balancer") "oke-gateway-api.jenyay.io/network-load-balancer" }}
{{- $names := list $name (get .Values.settings "network-controller-name" | default $usualNetworkName) }}
{{- if include "troupe.takesOver" . }}
  {{- range list "alb" "nlb" }}
    {{- $names = append $names (printf "oke-gateway-api.gemyago.github.io/oke-%s-gateway-controller" .) }}
  {{- end }}
{{- end }}
{{- compact $names | toJson }}
{{- end }}

{{/* Helm can parse a duration only by adding it to a date. */}}
{{- define "troupe.milliseconds" -}}
{{- $start := toDate "2006-01-02" "2000-01-01" }}
{{- sub (mustDateModify (toString .) $start).UnixMilli $start.UnixMilli }}
{{- end }}

{{- define "troupe.seconds" -}}
{{- div (include "troupe.milliseconds" .) 1000 }}
{{- end }}

{{/* The number that a quantity such as 500m or 1Gi stands for. */}}
{{- define "troupe.quantity" -}}
{{- $units := dict "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 }}
{{- $unit := regexFind "[A-Za-z]+$" (toString .) }}
{{- mulf (trimSuffix $unit (toString .)) (get $units $unit | default 1) }}
{{- end }}

{{/* The console's flags, where they differ from the controller's defaults. */}}
{{- define "troupe.consoleSettings" -}}
{{- $console := .Values.console }}
{{- if not $console.enabled }}
console-address: "off"
{{- else }}
  {{- if $console.tokenSecretName }}
console-address: ":{{ int $console.port }}"
console-token-file: /etc/troupe/console/token
  {{- else if ne (int $console.port) 8090 }}
console-address: "127.0.0.1:{{ int $console.port }}"
  {{- end }}
  {{- if $console.actions }}
console-actions: true
  {{- end }}
{{- end }}
{{- end }}

{{/* Empty if the console is off. */}}
{{- define "troupe.consolePort" -}}
{{- $address := get (include "troupe.settings" . | fromYaml) "console-address" | default ":8090" }}
{{- if ne $address "off" }}{{ splitList ":" $address | last }}{{ end }}
{{- end }}

{{/*
The controller's flags, as a YAML map. Ports and permissions are read from it too, so that they
follow whatever the user sets.
*/}}
{{- define "troupe.settings" -}}
{{- $settings := dict "lease-name" (include "troupe.name" .) "metrics-address" ":8080" }}
{{- $hasGateway := include "troupe.hasGateway" . }}
{{- if include "troupe.hasEC2" . }}
  {{- $_ := set $settings "enable-ec2" "true" }}
  {{- /* Left to itself, the controller would take missing OCI credentials for a wish to run EC2 alone. */}}
  {{- $_ := set $settings "enable-gateway" ($hasGateway | default "false") }}
{{- end }}
{{- if $hasGateway }}
  {{- if eq .Values.oci.auth "config-file" }}
    {{- $_ := set $settings "oci-config-file" "/etc/oci/config" }}
  {{- else }}
    {{- $_ := set $settings "oci-auth" .Values.oci.auth }}
  {{- end }}
  {{- if .Values.takeover.enabled }}
    {{- $_ := set $settings "take-over" "true" }}
  {{- end }}
  {{- with .Values.oci.region }}
    {{- $_ := set $settings "oci-region" . }}
  {{- end }}
{{- end }}
{{- /* oke-gateway-api's chart has the drift interval here. */}}
{{- $settings = merge $settings (.Values.reconcile | default dict) }}
{{- with .Values.namespaces }}
  {{- $_ := set $settings "namespaces" (join "," .) }}
{{- end }}
{{- $settings = mergeOverwrite $settings (include "troupe.consoleSettings" . | fromYaml) .Values.settings }}
{{- $settings = omit $settings "fallback" "haproxy" }}
{{- range $name := keys $settings }}
  {{- if hasPrefix "proxy-" $name }}
    {{- $_ := unset $settings $name }}
  {{- end }}
{{- end }}
{{- if include "troupe.hasFallback" . }}
  {{- $settings = merge (dict "fallback" "true" "fallback-service" (include "troupe.fallback.name" .)) $settings }}
{{- end }}
{{- /* YAML reads a bare off as false. */}}
{{- if kindIs "bool" (get $settings "console-address") }}
  {{- $_ := set $settings "console-address" "off" }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{/*
Gives a ServiceAccount some of the lists troupe.rules.*: in one namespace, or else everywhere. It is the
controller's, unless the metadata of another is given as account.
*/}}
{{- define "troupe.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $account := .account | default (include "troupe.metadata" .root | fromYaml) }}
{{- $name := print $account.name (default "" .suffix) }}
{{- $metadata := dict "name" $name "labels" $account.labels }}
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
    name: {{ $account.name }}
    namespace: {{ $account.namespace | quote }}
{{- end }}
