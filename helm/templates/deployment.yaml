{{- $settings := include "troupe.settings" . | fromYaml }}
{{- $selector := include "troupe.selectorLabels" . | fromYaml }}
{{- $volumes := .Values.volumes | default list }}
{{- $mounts := .Values.volumeMounts | default list }}
{{- if and (include "troupe.hasGateway" .) (eq .Values.oci.auth "config-file") }}
  {{- /* Mounted whole: with a subPath the kubelet would not pass on a new key. */}}
  {{- $secret := dict "secretName" .Values.oci.secretName "defaultMode" 0440 }}
  {{- $volumes = append $volumes (dict "name" "oci" "secret" $secret) }}
  {{- $mounts = append $mounts (dict "name" "oci" "mountPath" "/etc/oci" "readOnly" true) }}
{{- end }}
{{- $consolePort := include "troupe.consolePort" . }}
{{- $tokenSecretName := and $consolePort .Values.console.tokenSecretName }}
{{- if $tokenSecretName }}
  {{- /* Naming the key makes the kubelet say so if the Secret lacks it. */}}
  {{- $secret := dict "secretName" $tokenSecretName "defaultMode" 0440 "items" (list (dict "key" "token" "path" "token")) }}
  {{- $volumes = append $volumes (dict "name" "console-token" "secret" $secret) }}
  {{- $mounts = append $mounts (dict "name" "console-token" "mountPath" "/etc/troupe/console" "readOnly" true) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  # An old replica stops only once a new one has warm caches.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        {{- merge (include "troupe.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "troupe.name" . }}
      # A Service named troupe would add variables that start with TROUPE_, as settings do.
      enableServiceLinks: false
      # The controller needs at most 5 s.
      terminationGracePeriodSeconds: 15
      securityContext:
        {{- include "troupe.podSecurity" . | nindent 8 }}
      containers:
        - name: troupe
          {{- include "troupe.container" . | nindent 10 }}
          args:
            - start
            {{- range $name, $value := $settings }}
            - {{ print "--" $name "=" (toString $value) | quote }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with and (include "troupe.hasEC2" .) .Values.ec2.secretName }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - name: metrics
              containerPort: {{ get $settings "metrics-address" | splitList ":" | last | atoi }}
            {{- if $tokenSecretName }}
            - name: console
              containerPort: {{ $consolePort }}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- include "troupe.spread" (dict "constraints" .Values.topologySpreadConstraints "selector" $selector) | nindent 6 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
