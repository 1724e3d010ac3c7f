{{- if include "troupe.hasFallback" . -}}
# The controller finds the Pods through it, by the names of these ports.
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.fallback.metadata" . | nindent 2 }}
spec:
  {{- $type := .Values.fallback.serviceType }}
  type: {{ $type }}
  {{- if eq $type "NodePort" }}
  # The proxy tells the load balancer from other callers by its address.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "troupe.fallback.selectorLabels" . | nindent 4 }}
  ports:
    - {name: https, port: 8443, targetPort: https}
    - {name: status, port: 8080, targetPort: status}
{{- end }}
