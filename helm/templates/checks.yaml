{{- /* Renders nothing. It refuses the values that cannot work, all at once. Each check prints a line for each problem. */}}
{{- $problems := list }}
{{- range list "image" "modules" "election" "addresses" "variables" "pods" "proxy" "classConfig" "classConfigAndProxy" }}
  {{- range include (print "troupe.check." .) $ | splitList "\n" }}
    {{- $problems = append $problems (trim .) }}
  {{- end }}
{{- end }}
{{- with compact $problems }}
  {{- fail (print "these values cannot work:\n  - " (join "\n  - " .)) }}
{{- end }}
