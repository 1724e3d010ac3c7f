{{- /*
Keeps the proxy from being removed while Gateways use it. Before Helm or Argo CD removes it, a hook
creates a ConfigMap. The admission policy refuses that ConfigMap while the controller's condition on a
GatewayClass names such Gateways, and so nothing else happens. A Job could check the same, but would
also keep a release whose image cannot be pulled from being uninstalled.
*/}}
{{- if ne (toString .Values.fallback.deleteProtection) "false" }}
{{- $hasProxy := include "troupe.hasFallback" . }}
{{- $uninstallHook := print (include "troupe.name" .) "-uninstall" }}
{{- $upgradeHook := print (include "troupe.name" .) "-remove-proxy" }}
{{- $remedy := print
  "Delete them and wait until they are gone. To keep them without the proxy, set fallback: false in their config "
  "and wait until no route has the condition oke-gateway-api.jenyay.io/Proxied. To remove the proxy all the same, "
  "and fail the requests that it serves, set fallback.deleteProtection=false"
}}

{{- /* `helm upgrade` can look for itself, which also protects a release from before the policy. */}}
{{- if not $hasProxy }}
  {{- with include "troupe.fallback.users" . }}
    {{- fail (printf "%s, but the fallback proxy serves these Gateways: %s. %s." (include "troupe.fallback.whyOff" $) . $remedy) }}
  {{- end }}
{{- end }}

{{- /* Helm uninstalls by its last revision, which may be a refused one with no proxy. Argo CD wants pre-delete on an object of its own. */}}
{{- $hooks := dict $uninstallHook "pre-delete" }}
{{- if not $hasProxy }}
  {{- $_ := set $hooks $upgradeHook "pre-upgrade,pre-rollback" }}
{{- end }}
{{- range $name, $events := $hooks }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "troupe.labels" $ | nindent 4 }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{- if and $hasProxy (semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version) }}
{{- $afterRollback := printf "A refused rollback stays pending until you run: kubectl -n %s delete secret -l owner=helm,name=%s,status=pending-rollback" .Release.Namespace .Release.Name }}
{{- $name := printf "%s-protection.%s" (include "troupe.name" .) .Release.Namespace }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "troupe.fallback.labels" . | nindent 4 }}
spec:
  # Without the Gateway API's CRDs there are no Gateways to protect.
  failurePolicy: Ignore
  paramKind: {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass}
  matchConstraints:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [{{ $uninstallHook }}, {{ $upgradeHook }}]}
      # Helm records the release as uninstalling before it runs the hook, and could then not upgrade it.
      # It goes on without that record, so --no-hooks still works.
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [UPDATE]}
  matchConditions:
    - name: is-the-hook-or-the-record
      expression: >-
        request.resource.resource == 'configmaps'
        || (request.name.startsWith('sh.helm.release.v1.{{ .Release.Name }}.v')
        && object.metadata.?labels.?status.orValue('') == 'uninstalling')
  variables:
    - name: uses
      expression: >-
        params.?status.?conditions.orValue([]).filter(each, each.type == 'oke-gateway-api.jenyay.io/ProxyInUse')
  validations:
    - expression: >-
        !(params.spec.controllerName in {{ include "troupe.controllerNames" . }}) || size(variables.uses) == 0
      messageExpression: >-
        variables.uses[0].message + '. {{ $remedy }}, or run helm with --no-hooks.'
        + (request.name == '{{ $upgradeHook }}' ? ' {{ $afterRollback }}' : '')
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "troupe.fallback.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
{{- end }}
{{- end }}
