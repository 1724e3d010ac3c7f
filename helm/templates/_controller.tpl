{{/* What the controller's Pods have in common with the Pod of `helm test`, which must see what they see. */}}

{{/* The user's volumes and mounts, and then the chart's own. */}}
{{- define "troupe.controller.storage" -}}
{{- $volumes := .Values.volumes | default list }}
{{- $mounts := .Values.volumeMounts | default list }}
{{- if and (include "troupe.hasGateway" .) (eq .Values.oci.auth "config-file") }}
  {{- /* Mounted whole: with a subPath the kubelet would not pass on a new key. */}}
  {{- $secret := dict "secretName" .Values.oci.secretName "defaultMode" 0440 }}
  {{- $volumes = append $volumes (dict "name" "oci" "secret" $secret) }}
  {{- $mounts = append $mounts (dict "name" "oci" "mountPath" "/etc/oci" "readOnly" true) }}
{{- end }}
{{- with and (include "troupe.consolePort" .) .Values.console.tokenSecretName }}
  {{- /* Naming the key makes the kubelet say so if the Secret lacks it. */}}
  {{- $secret := dict "secretName" . "defaultMode" 0440 "items" (list (dict "key" "token" "path" "token")) }}
  {{- $volumes = append $volumes (dict "name" "console-token" "secret" $secret) }}
  {{- $mounts = append $mounts (dict "name" "console-token" "mountPath" "/etc/troupe/console" "readOnly" true) }}
{{- end }}
{{- dict "volumes" $volumes "mounts" $mounts | toYaml }}
{{- end }}

{{/* Runs a command of troupe with the controller's settings and credentials. */}}
{{- define "troupe.controller.container" -}}
{{- $root := .root }}
{{- include "troupe.container" $root }}
args:
  - {{ .command }}
  {{- range $name, $value := include "troupe.settings" $root | fromYaml }}
  - {{ print "--" $name "=" (toString $value) | quote }}
  {{- end }}
env:
  - name: POD_NAME
    valueFrom: {fieldRef: {fieldPath: metadata.name}}
  - name: POD_NAMESPACE
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
  {{- with $root.Values.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with and (include "troupe.hasEC2" $root) $root.Values.ec2.secretName }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
{{- with $root.Values.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with (include "troupe.controller.storage" $root | fromYaml).mounts }}
volumeMounts:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "troupe.controller.pod" -}}
serviceAccountName: {{ include "troupe.name" . }}
# A Service named troupe would add variables that start with TROUPE_, as settings do.
enableServiceLinks: false
securityContext:
  {{- include "troupe.podSecurity" . | nindent 2 }}
{{- with (include "troupe.controller.storage" . | fromYaml).volumes }}
volumes:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}
