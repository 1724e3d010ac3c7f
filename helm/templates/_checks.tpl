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
