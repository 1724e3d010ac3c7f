{{- /*
Renders nothing. It refuses the values of oke-gateway-api's chart that would have no effect here,
all at once, and names what replaces each. Those that are empty or true ask for what happens anyway.
*/}}
{{- $values := .Values.AsMap }}
{{- $named := "the release's name, which every object is named after" }}
{{- $problems := list }}
{{- range $path, $replacement := dict
  "nameOverride" $named
  "fullnameOverride" $named
  "serviceAccount.name" $named
  "deployment.image.repository" "image.repository, with Troupe's image"
  "deployment.image.tag" "image.tag, with Troupe's version"
  "deployment.image.pullPolicy" "image.pullPolicy"
  "deployment.resources" "resources"
  "deployment.nodeSelector" "nodeSelector"
  "deployment.tolerations" "tolerations"
  "deployment.affinity" "affinity"
}}
  {{- $value := $values }}
  {{- range splitList "." $path }}
    {{- $value = get ($value | default dict) . }}
  {{- end }}
  {{- if $value }}
    {{- $problems = append $problems (print $path ": use " $replacement) }}
  {{- end }}
{{- end }}
{{- if not (dig "deployment" "enabled" true $values) }}
  {{- $problems = append $problems "deployment.enabled: use replicas=0" }}
{{- end }}
{{- if not (dig "serviceAccount" "create" true $values) }}
  {{- $problems = append $problems "serviceAccount.create: use serviceAccount.annotations on the one that this chart always creates" }}
{{- end }}
{{- with $problems }}
  {{- fail (print "these values are oke-gateway-api's:\n  " (join "\n  " .)) }}
{{- end }}
