{{- if and .Values.gatewayClass.create .Values.gatewayClass.config -}}
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata:
  name: {{ include "troupe.name" . }}
  namespace: {{ include "troupe.ownNamespace" . | quote }}
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
  annotations:
    # A class that Gateways still use outlives the release, and needs its config.
    helm.sh/resource-policy: keep
    {{- if not (.Capabilities.APIVersions.Has "oke-gateway-api.jenyay.io/v1/GatewayConfig") }}
    # Helm refuses a release that holds a kind unknown to the cluster, but looks at a hook only when
    # the CRD is in. The marks of ownership let the next revision adopt it as an ordinary object.
    helm.sh/hook: post-install,post-upgrade,post-rollback
    meta.helm.sh/release-name: {{ .Release.Name | quote }}
    meta.helm.sh/release-namespace: {{ .Release.Namespace | quote }}
    {{- end }}
spec:
  {{- toYaml .Values.gatewayClass.config | nindent 2 }}
{{- end }}
