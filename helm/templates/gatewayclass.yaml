{{- if and .Values.gatewayClass.create (include "troupe.hasGateway" .) -}}
{{- $config := dict "name" (include "troupe.name" .) "namespace" (include "troupe.ownNamespace" .) -}}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ .Values.gatewayClass.name | quote }}
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
spec:
  controllerName: {{ include "troupe.controllerName" . | quote }}
{{- if .Values.gatewayClass.config }}
  parametersRef:
    group: ""
    kind: ConfigMap
    {{- toYaml $config | nindent 4 }}
---
{{- /*
Helm cannot install a GatewayConfig together with its CRD. A hook could, but Helm 3 would then drop
the next upgrade's changes to it. The controller reads the same keys from a ConfigMap.
*/}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- toYaml $config | nindent 2 }}
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
data:
  {{- range $key, $value := .Values.gatewayClass.config }}
  {{ $key }}: {{ toYaml $value | quote }}
  {{- end }}
{{- end }}
{{- end }}
