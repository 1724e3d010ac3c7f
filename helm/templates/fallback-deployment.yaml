{{- if include "troupe.hasFallback" . }}
{{- $fallback := .Values.fallback }}
{{- $settings := include "troupe.fallback.settings" . | fromYaml }}
{{- $selector := include "troupe.fallback.selectorLabels" . | fromYaml }}
{{- /* The controller would never open the gate of a Pod that its selector leaves out. */}}
{{- $isGated := not (get (include "troupe.settings" . | fromYaml) "pod-selector") }}
{{- /* The controller's Pod affinity is about its own Pods, so only what chooses nodes is inherited. */}}
{{- $placement := pick .Values.AsMap "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- $_ := set $placement "affinity" (pick (.Values.affinity | default dict) "nodeAffinity") -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "troupe.fallback.metadata" . | nindent 2 }}
spec:
  {{- if not ($fallback.autoscaling).enabled }}
  replicas: {{ $fallback.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  # An old Pod stops only once a new one holds every route, and OCI has taken it in.
  minReadySeconds: {{ max $fallback.minReadySeconds (ternary 0 60 $isGated) }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        {{- merge (include "troupe.fallback.labels" . | fromYaml) ($fallback.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $fallback.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "troupe.fallback.name" . | quote }}
      # This Service would add variables that start with TROUPE_, as settings do.
      enableServiceLinks: false
      {{- if $isGated }}
      readinessGates:
        - conditionType: oke-gateway-api.jenyay.io/load-balancer-ready
      {{- end }}
      terminationGracePeriodSeconds: {{ include "troupe.fallback.gracePeriod" . }}
      securityContext:
        {{- include "troupe.podSecurity" . | nindent 8 }}
      containers:
        - name: proxy
          {{- include "troupe.container" . | nindent 10 }}
          args:
            - fallback
            {{- range $name, $value := $settings }}
            {{- /* Helm reads a number as a float, and would print a large one with an exponent. */}}
            - {{ print "--" $name "=" (kindIs "float64" $value | ternary (int64 $value) $value | toString) | quote }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: HOST_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          ports:
            {{- range $name, $port := include "troupe.fallback.ports" . | fromYaml }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: status}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- with $fallback.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: certificate, mountPath: {{ get $settings "proxy-certificate-dir" | quote }}, readOnly: true}
            - {name: work, mountPath: {{ get $settings "proxy-work-dir" | quote }}}
      volumes:
        # The controller makes this Secret. The authority's key, which it holds too, stays out of the Pods.
        - name: certificate
          secret:
            secretName: {{ include "troupe.fallback.name" . | quote }}
            defaultMode: 0440
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
        # In memory, so that no copy of the key reaches a node's disk.
        - name: work
          emptyDir: {medium: Memory}
      {{- include "troupe.spread" (dict "constraints" $fallback.topologySpreadConstraints "selector" $selector) | nindent 6 }}
      {{- range $field, $inherited := $placement }}
      {{- with get $fallback $field | default $inherited }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
