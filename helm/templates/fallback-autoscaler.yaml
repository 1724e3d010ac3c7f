{{- if and (include "troupe.hasFallback" .) (.Values.fallback.autoscaling).enabled }}
{{- $autoscaling := .Values.fallback.autoscaling }}
{{- /* Each change costs every load balancer a write, so Pods come in large steps, and go one at a time, once the last has drained. */}}
{{- $doubling := dict "type" "Percent" "value" 100 "periodSeconds" 60 }}
{{- $oneByOne := dict "type" "Pods" "value" 1 "periodSeconds" (include "troupe.fallback.gracePeriod" . | min 1800) }}
{{- $behavior := dict
  "scaleUp" (dict "stabilizationWindowSeconds" 60 "policies" (list $doubling))
  "scaleDown" (dict "stabilizationWindowSeconds" 1800 "policies" (list $oneByOne))
}}
{{- range $direction, $fields := $autoscaling.behavior }}
  {{- range $field, $value := $fields }}
    {{- $_ := set (get $behavior $direction) $field $value }}
  {{- end }}
{{- end -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "troupe.fallback.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "troupe.fallback.name" . | quote }}}
  minReplicas: {{ $autoscaling.minReplicas }}
  maxReplicas: {{ $autoscaling.maxReplicas }}
  metrics:
    # A share of the small default request would add Pods while each is nearly idle.
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: {{ quote $autoscaling.targetCPU }}}
  behavior:
    {{- toYaml $behavior | nindent 4 }}
{{- end }}
