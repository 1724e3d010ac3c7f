{{- $ownNamespace := include "troupe.ownNamespace" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- include "troupe.grant" (dict "root" . "suffix" "-lease" "namespace" $ownNamespace "rules" (list "lease")) }}

{{- $hasGateway := include "troupe.hasGateway" . }}
{{- $takesOver := include "troupe.takesOver" . }}
{{- $clusterScoped := compact (list (and $hasGateway "clusterScoped") (and $hasGateway $takesOver "takeoverClusterWide")) }}
{{- $namespaced := compact (list (and $hasGateway "namespaced") (and $hasGateway $takesOver "takeover") (and (include "troupe.hasEC2" .) "ec2") "events") }}
{{- if .Values.namespaces }}
  {{- range append .Values.namespaces $ownNamespace | uniq }}
    {{- include "troupe.grant" (dict "root" $ "namespace" . "rules" $namespaced) }}
  {{- end }}
  {{- if $hasGateway }}
    {{- include "troupe.grant" (dict "root" . "rules" $clusterScoped) }}
    {{- /* Events about a GatewayClass, which has no namespace, go to default. */}}
    {{- include "troupe.grant" (dict "root" . "suffix" "-events" "namespace" "default" "rules" (list "events")) }}
  {{- end }}
{{- else }}
  {{- include "troupe.grant" (dict "root" . "rules" (concat $clusterScoped $namespaced)) }}
{{- end }}

{{- if include "troupe.hasFallback" . }}
{{- $proxy := include "troupe.fallback.metadata" . | fromYaml }}
{{- include "troupe.grant" (dict "root" . "suffix" "-certificate" "namespace" $ownNamespace "rules" (list "proxyCertificate")) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- toYaml $proxy | nindent 2 }}
{{- if .Values.namespaces }}
  {{- range append .Values.namespaces $ownNamespace | uniq }}
    {{- include "troupe.grant" (dict "root" $ "account" $proxy "namespace" . "rules" (list "proxyNamespaced")) }}
  {{- end }}
{{- end }}
{{- include "troupe.grant" (dict "root" . "account" $proxy "suffix" "-keys" "namespace" $ownNamespace "rules" (list "proxyKeys")) }}
{{- $everywhere := compact (list "proxyClusterScoped" (and (not .Values.namespaces) "proxyNamespaced")) }}
{{- include "troupe.grant" (dict "root" . "account" $proxy "rules" $everywhere) }}
{{- end }}
