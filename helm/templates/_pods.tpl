{{/* What the controller's Pods and the proxy's have in common. */}}

{{- define "troupe.podSecurity" -}}
runAsNonRoot: true
runAsUser: 65532
runAsGroup: 65532
fsGroup: 65532
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "troupe.image" -}}
{{- $image := .Values.image }}
{{- $image.repository }}
{{- with $image.tag | default (ternary .Chart.AppVersion "" (empty $image.digest)) }}:{{ . }}{{ end }}
{{- with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{- define "troupe.container" -}}
image: {{ include "troupe.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
# A wrong setting then shows in `kubectl describe pod`.
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Gives the selector to each of the constraints that has none. */}}
{{- define "troupe.spread" -}}
{{- with .constraints -}}
topologySpreadConstraints:
  {{- range . }}
  {{- $constraint := deepCopy . }}
  {{- if not .labelSelector }}
    {{- $_ := set $constraint "labelSelector" (dict "matchLabels" $.selector) }}
    {{- /* Counting each revision alone keeps a rollout from ending lopsided. */}}
    {{- $_ := set $constraint "matchLabelKeys" (.matchLabelKeys | default (list "pod-template-hash")) }}
  {{- end }}
  {{- list $constraint | toYaml | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
