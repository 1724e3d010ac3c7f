{{- if .Values.podDisruptionBudget.enabled }}
{{- range $owner := compact (list "troupe" (and (include "troupe.hasFallback" .) "troupe.fallback")) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include (print $owner ".metadata") $ | nindent 2 }}
spec:
  # Unlike minAvailable, this never blocks the drain of a lone replica's node.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include (print $owner ".selectorLabels") $ | nindent 6 }}
{{- end }}
{{- end }}
