{{- $ownNamespace := include "troupe.ownNamespace" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
{{- include "troupe.grant" (dict "root" . "suffix" "-lease" "namespace" $ownNamespace "rules" (list "lease")) }}

{{- if .Values.namespaces }}
  {{- include "troupe.grant" (dict "root" . "rules" (list "clusterScoped")) }}
  {{- range append .Values.namespaces $ownNamespace | uniq }}
    {{- include "troupe.grant" (dict "root" $ "namespace" . "rules" (list "namespaced" "events")) }}
  {{- end }}
  {{- /* Events about a GatewayClass, which has no namespace, go to default. */}}
  {{- include "troupe.grant" (dict "root" . "suffix" "-events" "namespace" "default" "rules" (list "events")) }}
{{- else }}
  {{- include "troupe.grant" (dict "root" . "rules" (list "clusterScoped" "namespaced" "events")) }}
{{- end }}
