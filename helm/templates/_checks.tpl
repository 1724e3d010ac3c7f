{{/* The checks that checks.yaml runs. Each line names the values at fault, and the remedy. */}}

{{/* A name starts with a registry if its first part has a dot or a port, or is localhost. */}}
{{- define "troupe.check.image" }}
{{- $repository := .Values.image.repository }}
{{- $image := include "troupe.image" . }}
{{- $example := "such as --set image.repository=iad.ocir.io/my-tenancy/troupe" }}
{{- if not $repository }}
image.repository is not set. Give the full name of Troupe's image, with its registry, {{ $example }}.
{{- else if contains "://" $repository }}
image.repository is {{ quote $repository }}, a URL. Leave out the scheme, {{ $example }}.
{{- else if not (regexMatch `^(localhost|[^/]*[.:][^/]*)/.` $repository) }}
image.repository is {{ quote $repository }}, a short name, which CRI-O on OKE's nodes refuses. Give the full name, with its registry, {{ $example }}.
{{- else if not (regexMatch `^[^/\s]+(/[a-z0-9][a-z0-9._-]*)+(:\w[\w.-]*)?(@sha[0-9]+:[0-9a-f]{64,})?$` $image) }}
image.repository, image.tag and image.digest make {{ quote $image }}, which is not an image's name. Write the repository in lower case, and put a tag only in image.tag and a digest only in image.digest.
{{- end }}
{{- end }}

{{- define "troupe.check.modules" }}
{{- if not (include "troupe.hasGateway" .) }}
  {{- if not (include "troupe.hasEC2" .) }}
gateway.enabled and ec2.enabled are both false, so Troupe would have nothing to do. Turn one of them on.
  {{- else if include "troupe.takesOver" . }}
takeover.enabled is true, but gateway.enabled is false, so nothing would serve the Gateways. Set gateway.enabled=true, or takeover.enabled=false.
  {{- end }}
{{- else if eq (include "troupe.controllerName" .) (get .Values.settings "network-controller-name") }}
settings.network-controller-name is the same as settings.controller-name, so no class could ask for a network load balancer. Give it a name of its own, or leave it out.
{{- end }}
{{- end }}

{{/* Takes the root and some settings. Empty unless env may give one of them, which the chart then cannot judge. */}}
{{- define "troupe.mayComeFromEnv" -}}
{{- range .root.Values.env }}
  {{- $setting := trimPrefix "TROUPE_" .name | lower | replace "_" "-" }}
  {{- if and (hasPrefix "TROUPE_" .name) (has $setting (append $.settings "config")) }}true{{ end }}
{{- end }}
{{- end }}

{{/* The controller would refuse to start. */}}
{{- define "troupe.check.election" }}
{{- $defaults := dict "lease-duration" "15s" "renew-deadline" "10s" "retry-period" "2s" }}
{{- if not (include "troupe.mayComeFromEnv" (dict "root" . "settings" (keys $defaults))) }}
  {{- $ms := dict }}
  {{- $shown := dict }}
  {{- range $name, $default := $defaults }}
    {{- $value := get $.Values.settings $name | default $default }}
    {{- $_ := set $ms $name (include "troupe.milliseconds" $value | int64) }}
    {{- $_ := set $shown $name (printf "settings.%s (%s)" $name $value) }}
  {{- end }}
  {{- if mod (get $ms "lease-duration") 1000 }}
{{ get $shown "lease-duration" }} must be whole seconds, as a Lease holds it. Round it up.
  {{- end }}
  {{- if le (get $ms "lease-duration") (get $ms "renew-deadline") }}
{{ get $shown "lease-duration" }} must be longer than {{ get $shown "renew-deadline" }}, or two replicas could lead at once. Raise the first, or lower the second.
  {{- end }}
  {{- if le (mul (get $ms "renew-deadline") 5) (mul (get $ms "retry-period") 6) }}
{{ get $shown "renew-deadline" }} must be longer than 1.2 times {{ get $shown "retry-period" }}, or the leader could not retry in time. Raise the first, or lower the second.
  {{- end }}
{{- end }}
{{- end }}

{{- define "troupe.isLoopback" -}}
{{- if regexMatch `(?i)^(127\.[0-9.]+|localhost|\[::1\]):[0-9]+$` . }}true{{ end }}
{{- end }}

{{- define "troupe.check.addresses" }}
{{- $settings := include "troupe.settings" . | fromYaml }}
{{- $metrics := get $settings "metrics-address" }}
{{- $console := get $settings "console-address" | default "127.0.0.1:8090" }}
{{- if include "troupe.isLoopback" $metrics }}
settings.metrics-address is {{ $metrics }}, where the kubelet's probes cannot reach it. Leave out the host.
{{- end }}
{{- if eq (include "troupe.consolePort" .) (splitList ":" $metrics | last) }}
settings.metrics-address and {{ ternary "settings.console-address" "console.port" (hasKey .Values.settings "console-address") }} both take port {{ include "troupe.consolePort" . }}. Change one of them.
{{- end }}
{{- $hasToken := or (get $settings "console-token-file") (include "troupe.mayComeFromEnv" (dict "root" . "settings" (list "console-token-file"))) }}
{{- if not (or (eq $console "off") (include "troupe.isLoopback" $console) $hasToken) }}
settings.console-address is {{ $console }}, which is open to the network, but no token protects it. Set console.tokenSecretName, with console.enabled, or use a loopback address.
{{- end }}
{{- end }}

{{/* A flag beats a variable, and only flags reach the proxy and the chart's class. */}}
{{- define "troupe.check.variables" }}
{{- $flags := include "troupe.settings" . | fromYaml }}
{{- $ownValues := dict "namespaces" "namespaces" "oci-auth" "oci.auth" "oci-region" "oci.region" }}
{{- range .Values.env }}
  {{- if and (hasPrefix "TROUPE_" (toString .name)) .value }}
    {{- $name := trimPrefix "TROUPE_" .name | lower | replace "_" "-" }}
    {{- $remedy := print "Take it out of env, and set " (get $ownValues $name | default (print "settings." $name)) "." }}
    {{- if hasKey $flags $name }}
      {{- if ne (toString .value) (get $flags $name | toString) }}
env sets {{ .name }}, but the chart's flag --{{ $name }}={{ get $flags $name }} would override it. {{ $remedy }}
      {{- end }}
    {{- else if and (eq $name "controller-name") (include "troupe.hasFallback" $) (ne .value (include "troupe.controllerName" $)) }}
env sets {{ .name }} for the controller alone, so the proxy of fallback.enabled would serve none of its routes. {{ $remedy }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes a container's resources, and the name of that value. The limit may be the chart's default, which the user never saw. */}}
{{- define "troupe.check.resources" }}
{{- $limits := get (.resources | default dict) "limits" | default dict }}
{{- range $name, $request := get (.resources | default dict) "requests" | default dict }}
  {{- $limit := get $limits $name }}
  {{- if and $request $limit (gt (include "troupe.quantity" $request | float64) (include "troupe.quantity" $limit | float64)) }}
{{ $.path }}.requests.{{ $name }} ({{ $request }}) is more than {{ $.path }}.limits.{{ $name }} ({{ $limit }}). Raise the limit.
  {{- end }}
{{- end }}
{{- end }}

{{- define "troupe.check.pods" }}
{{- include "troupe.check.resources" (dict "path" "resources" "resources" .Values.resources) }}
{{- $storage := include "troupe.controller.storage" . | fromYaml }}
{{- $owners := dict "oci" "oci.secretName" "console-token" "console.tokenSecretName" }}
{{- range $own := slice $storage.mounts (len (.Values.volumeMounts | default list)) }}
  {{- range $.Values.volumes }}
    {{- if eq .name $own.name }}
volumes has one named {{ .name }}, as is the chart's for {{ get $owners $own.name }}. Rename yours.
    {{- end }}
  {{- end }}
  {{- range $.Values.volumeMounts }}
    {{- if eq .mountPath $own.mountPath }}
volumeMounts has one at {{ .mountPath }}, where the chart mounts {{ get $owners $own.name }}. Name your Secret there, or mount it elsewhere.
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "troupe.check.proxy" }}
{{- if include "troupe.hasFallback" . }}
  {{- $settings := include "troupe.fallback.settings" . | fromYaml }}
  {{- include "troupe.check.resources" (dict "path" "fallback.resources" "resources" .Values.fallback.resources) }}
  {{- include "troupe.check.proxyPorts" $settings }}
  {{- include "troupe.check.autoscaling" .Values.fallback }}
  {{- if eq (get $settings "proxy-work-dir" | clean) (get $settings "proxy-certificate-dir" | clean) }}
settings.proxy-work-dir and settings.proxy-certificate-dir are the same folder, but each needs a volume. Change one of them.
  {{- end }}
  {{- if and (eq (include "troupe.fallback.name" .) (include "troupe.name" .)) (eq (include "troupe.ownNamespace" .) .Release.Namespace) }}
settings.fallback-service is {{ include "troupe.name" . }}, which the release's name gives to the controller's objects. Choose another.
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes the proxy's settings. */}}
{{- define "troupe.check.proxyPorts" }}
{{- $takenBy := dict }}
{{- range $name := list "metrics-address" "proxy-address" "proxy-metrics-address" }}
  {{- $port := get $ $name | splitList ":" | last }}
  {{- with get $takenBy $port }}
settings.{{ . }} and settings.{{ $name }} both take port {{ $port }} of the proxy's Pods. Change one of them.
  {{- end }}
  {{- $_ := set $takenBy $port $name }}
{{- end }}
{{- if include "troupe.isLoopback" (get . "proxy-address") }}
settings.proxy-address is {{ get . "proxy-address" }}, where the load balancers cannot reach it. Leave out the host.
{{- end }}
{{- end }}

{{/* Takes the value fallback. */}}
{{- define "troupe.check.autoscaling" }}
{{- $limit := get (get (.resources | default dict) "limits" | default dict) "cpu" }}
{{- with and (.autoscaling).enabled .autoscaling }}
  {{- if gt (int .minReplicas) (int .maxReplicas) }}
fallback.autoscaling.minReplicas is more than maxReplicas ({{ .minReplicas }} and {{ .maxReplicas }}). Raise fallback.autoscaling.maxReplicas.
  {{- end }}
  {{- if and $limit (ge (include "troupe.quantity" .targetCPU | float64) (include "troupe.quantity" $limit | float64)) }}
fallback.autoscaling.targetCPU ({{ .targetCPU }}) is not below fallback.resources.limits.cpu ({{ $limit }}), so no Pod would ever be added. Lower the target, or raise the limit.
  {{- end }}
{{- end }}
{{- end }}

{{/* The class's config is a ConfigMap, so the rules of GatewayConfig's CRD do not reach it. */}}
{{- define "troupe.check.classConfig" }}
{{- with and .Values.gatewayClass.create (include "troupe.hasGateway" .) .Values.gatewayClass.config }}
  {{- if .loadBalancerId }}
    {{- with pick . "compartmentId" "subnetIds" "isPrivate" "reservedIpIds" "freeformTags" "definedTags" | keys | sortAlpha }}
gatewayClass.config has loadBalancerId, which adopts a load balancer, and {{ join " and " . }}, for a new one. Take out one or the other.
    {{- end }}
    {{- if contains "networkloadbalancer" .loadBalancerId }}
gatewayClass.config.loadBalancerId names a network load balancer, but gatewayClass.create makes a class of load balancers. Create a class of your own, with the controllerName of network load balancers.
    {{- end }}
  {{- else if and (eq (toString .allowOverrides) "false") (not (and .compartmentId .subnetIds)) }}
gatewayClass.config has allowOverrides: false, so no Gateway can add the compartmentId and subnetIds that it needs. Give both here, or loadBalancerId.
  {{- end }}
  {{- if and .minimumBandwidthInMbps .maximumBandwidthInMbps (gt (int .minimumBandwidthInMbps) (int .maximumBandwidthInMbps)) }}
gatewayClass.config.minimumBandwidthInMbps is more than maximumBandwidthInMbps. Raise the maximum.
  {{- end }}
  {{- if and (ge (len (.networkSecurityGroupIds | default list)) 5) (or .backendNetworkSecurityGroupIds .sourceRanges) }}
gatewayClass.config.networkSecurityGroupIds takes all 5 groups that OCI allows, but Troupe needs one for {{ if .sourceRanges }}sourceRanges{{ else }}backendNetworkSecurityGroupIds{{ end }}. Name at most 4.
  {{- end }}
  {{- if and .isPrivate (join " " .reservedIpIds | contains "ocid1.publicip.") }}
gatewayClass.config has isPrivate: true, but reservedIpIds names a public IP. Name a private one, or take out isPrivate.
  {{- end }}
  {{- range $key, $_ := .freeformTags }}
    {{- if hasPrefix "troupe-" $key }}
gatewayClass.config.freeformTags has {{ quote $key }}, but keys that start with troupe- are Troupe's own. Rename it.
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "troupe.check.classConfigAndProxy" }}
{{- with $config := and .Values.gatewayClass.create (include "troupe.hasGateway" .) .Values.gatewayClass.config }}
  {{- $usesNodePorts := eq (get . "backendMode") "NodePort" }}
  {{- range $field, $value := dict "fallback" "true" "placement" "Proxy" "termination" "Proxy" }}
    {{- $wish := printf "gatewayClass.config.%s is %s" $field $value }}
    {{- if ne (get $config $field | toString) $value }}
    {{- else if not (include "troupe.hasFallback" $) }}
{{ $wish }}, which needs the proxy, but {{ include "troupe.fallback.whyOff" $ }}. Turn the proxy on, or take out {{ $field }}.
    {{- else if and (eq $field "termination") $usesNodePorts }}
{{ $wish }}, but with backendMode: NodePort no port can be passed through to the proxy. Take out one of them.
    {{- else if not (include "troupe.wantsFallback" $config) }}
{{ $wish }}, but its {{ ternary "fallback: false" "backendMode: NodePort" (hasKey $config "fallback") }} turns the proxy off. Set fallback: true there, or take out {{ $field }}.
    {{- end }}
  {{- end }}
  {{- if and $usesNodePorts .fallback (include "troupe.hasFallback" $) (ne (toString $.Values.fallback.serviceType) "NodePort") }}
gatewayClass.config has backendMode: NodePort and fallback: true, but fallback.serviceType is ClusterIP, which the load balancers cannot reach. Set fallback.serviceType=NodePort.
  {{- end }}
{{- end }}
{{- end }}
