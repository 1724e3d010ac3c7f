{{- /* The name label keeps the selectors of the Deployment, the Service and the disruption budget off this Pod. */}}
{{- $labels := merge (dict "app.kubernetes.io/name" "troupe-doctor") (include "troupe.labels" . | fromYaml) (.Values.podLabels | default dict) }}
{{- /* The Pod stays until the next test, so that `helm test --logs` can read it. */}}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "troupe.name" . }}-doctor
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
  annotations:
    {{- merge $hook (.Values.podAnnotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- include "troupe.controller.pod" . | nindent 2 }}
  restartPolicy: Never
  # Without its image or its Secret, the Pod would wait for ever.
  activeDeadlineSeconds: 180
  containers:
    - name: doctor
      {{- include "troupe.controller.container" (dict "root" . "command" "doctor") | nindent 6 }}
  {{- /* Anti-affinity to the replicas could leave it no node. */}}
  {{- with omit (.Values.affinity | default dict) "podAntiAffinity" }}
  affinity:
    {{- toYaml . | nindent 4 }}
  {{- end }}
