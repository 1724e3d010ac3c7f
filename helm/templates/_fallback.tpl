{{/* Empty if there is no proxy. A setting overrides the value. */}}
{{- define "troupe.hasFallback" -}}
{{- $enabled := dig "fallback" "auto" .Values.settings | toString }}
{{- if eq $enabled "auto" }}
  {{- $enabled = .Values.fallback.enabled | toString }}
{{- end }}
{{- if and (include "troupe.hasGateway" .) (or (eq $enabled "true") (and (eq $enabled "auto") (not (include "troupe.takesOver" .)))) }}true{{ end }}
{{- end }}

{{/* The value that leaves the proxy out, for messages. */}}
{{- define "troupe.fallback.whyOff" -}}
{{- if not (include "troupe.hasGateway" .) }}
  {{- ternary "settings.enable-gateway" "gateway.enabled" (hasKey .Values.settings "enable-gateway") }} is false
{{- else if eq (get .Values.settings "fallback" | toString) "false" -}}
  settings.fallback is false
{{- else if eq (toString .Values.fallback.enabled) "false" -}}
  fallback.enabled is false
{{- else -}}
  fallback.enabled is auto, which is false with takeover.enabled
{{- end }}
{{- end }}

{{/* Of all its objects, and of the Secret and the ConfigMap that the controller makes for it. A Service's name ends at 63 characters. */}}
{{- define "troupe.fallback.name" -}}
{{- get .Values.settings "fallback-service" | default (print (include "troupe.name" . | trunc 54) "-fallback") }}
{{- end }}

{{/* The name keeps the controller's selectors off these Pods, and `troupe plan --live` knows the Service by it. */}}
{{- define "troupe.fallback.selectorLabels" -}}
app.kubernetes.io/name: troupe-fallback
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "troupe.fallback.labels" -}}
{{- merge (include "troupe.fallback.selectorLabels" . | fromYaml) (include "troupe.labels" . | fromYaml) | toYaml }}
{{- end }}

{{/* The controller looks for the proxy beside its Lease. */}}
{{- define "troupe.fallback.metadata" -}}
name: {{ include "troupe.fallback.name" . | quote }}
namespace: {{ include "troupe.ownNamespace" . | quote }}
labels:
  {{- include "troupe.fallback.labels" . | nindent 2 }}
{{- end }}

{{/* The proxy's flags: its own, and those of the controller's that say which routes are this release's. */}}
{{- define "troupe.fallback.settings" -}}
{{- $own := dict
  "proxy-address" ":8443"
  "proxy-metrics-address" ":8404"
  "proxy-certificate-dir" "/etc/troupe/fallback"
  "proxy-work-dir" "/run/troupe"
  "proxy-drain-time" "60s"
}}
{{- $shared := pick (include "troupe.settings" . | fromYaml)
  "controller-name" "network-controller-name" "namespaces" "take-over" "fallback-service"
  "metrics-address" "watch-timeout" "log-level" "log-format"
}}
{{- range $name, $value := .Values.settings }}
  {{- if or (hasPrefix "proxy-" $name) (eq $name "haproxy") }}
    {{- /* YAML reads a bare off as false. */}}
    {{- $_ := set $own $name (ternary "off" $value (kindIs "bool" $value)) }}
  {{- end }}
{{- end }}
{{- merge $own $shared | toYaml }}
{{- end }}

{{/* In seconds. A Pod serves on for the drain time, for up to 10 minutes more until OCI has drained it, and then gives the requests in hand 15 s. */}}
{{- define "troupe.fallback.gracePeriod" -}}
{{- include "troupe.seconds" (get (include "troupe.fallback.settings" . | fromYaml) "proxy-drain-time") | add 625 }}
{{- end }}

{{/* The Pods' ports, by name. */}}
{{- define "troupe.fallback.ports" -}}
{{- $settings := include "troupe.fallback.settings" . | fromYaml }}
{{- range $name, $setting := dict "https" "proxy-address" "status" "metrics-address" "haproxy" "proxy-metrics-address" }}
{{- if ne (get $settings $setting) "off" }}
{{ $name }}: {{ get $settings $setting | splitList ":" | last }}
{{- end }}
{{- end }}
{{- end }}

{{/* The names of the Secrets with the keys of the ports that the proxy ends. */}}
{{- define "troupe.fallback.keySecrets" -}}
{{- $names := list (print (include "troupe.fallback.name" .) "-keys") }}
{{- range untilStep 1 16 1 }}
  {{- $names = append $names (printf "%s-%d" (first $names) .) }}
{{- end }}
{{- toJson $names }}
{{- end }}

{{/*
The Gateways whose records say that they use the installed proxy. Empty under `helm template`, which
cannot look.
*/}}
{{- define "troupe.fallback.users" -}}
{{- $users := list }}
{{- $mayHaveGateways := and .Release.IsUpgrade (.Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/Gateway") }}
{{- if and $mayHaveGateways (lookup "apps/v1" "Deployment" (include "troupe.ownNamespace" .) (include "troupe.fallback.name" .)) }}
  {{- $controllers := include "troupe.controllerNames" . | fromJsonArray }}
  {{- range $gateway := (lookup "gateway.networking.k8s.io/v1" "Gateway" "" "").items }}
    {{- $record := dig "annotations" "oke-gateway-api.jenyay.io/load-balancer" "{}" $gateway.metadata | fromJson }}
    {{- range append ($record.former | default list) $record }}
      {{- if and (has $record.controller $controllers) .id (include "troupe.wantsFallback" .) }}
        {{- $users = append $users (print $gateway.metadata.namespace "/" $gateway.metadata.name) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- uniq $users | join ", " }}
{{- end }}

{{/* Takes a config, or a Gateway's record of one. Empty if its load balancer does without the proxy. */}}
{{- define "troupe.wantsFallback" -}}
{{- if dig "fallback" (ne (get . "backendMode") "NodePort") . }}true{{ end }}
{{- end }}

{{/* All that the proxy may do. It reads no Secret but those that the controller fills for it, and writes nothing. */}}
{{- define "troupe.rules.proxyKeys" }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ include "troupe.fallback.keySecrets" . }}
  verbs: [get]
{{- end }}

{{- define "troupe.rules.proxyClusterScoped" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses]
  verbs: [list, watch]
{{- end }}

{{- define "troupe.rules.proxyNamespaced" }}
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways, listenersets, referencegrants]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes, tcproutes, tlsroutes, backendtlspolicies]
  verbs: [get, list, watch]
- apiGroups: [oke-gateway-api.jenyay.io]
  resources: [{{ include "troupe.rules.policies" . }}]
  verbs: [list, watch]
{{- end }}

{{/* The controller issues the proxy's certificate, and writes its grants. Kubernetes cannot limit create to a name. */}}
{{- define "troupe.rules.proxyCertificate" }}
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps, secrets]
  resourceNames: [{{ include "troupe.fallback.name" . | quote }}]
  verbs: [update]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ include "troupe.fallback.keySecrets" . }}
  verbs: [update]
{{- end }}
