{{- $policy := .Values.fallback.networkPolicy | default dict }}
{{- if and (include "troupe.hasFallback" .) (dig "enabled" true $policy) }}
{{- $scrapers := $policy.metricsFrom | default (and .Values.serviceMonitor.enabled (list (dict "namespaceSelector" dict))) -}}
# What goes out is not limited: a backend may be any Pod.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "troupe.fallback.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "troupe.fallback.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # The range is for the ports that a load balancer passes through.
    - ports: [{port: https}, {port: 20000, endPort: 29999}]
      {{- with $policy.trafficCIDRs }}
      from:
        {{- range . }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
      {{- end }}
    - ports: [{port: status}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
          podSelector:
            matchLabels:
              {{- include "troupe.selectorLabels" . | nindent 14 }}
    {{- with $scrapers }}
    - ports: [{port: status}, {port: haproxy}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
