{{- if .Values.gatewayClass.create -}}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ .Values.gatewayClass.name | quote }}
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
spec:
  controllerName: {{ get .Values.settings "controller-name" | default "oke-gateway-api.jenyay.io/load-balancer" | quote }}
  {{- if .Values.gatewayClass.config }}
  parametersRef:
    group: oke-gateway-api.jenyay.io
    kind: GatewayConfig
    name: {{ include "troupe.name" . }}
    namespace: {{ include "troupe.ownNamespace" . | quote }}
  {{- end }}
{{- end }}
