{{/* What the CRDs have in common. */}}

{{- define "troupe.schema.conditions" }}
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [type]
items:
  type: object
  required: [type, status, reason, message, lastTransitionTime]
  properties:
    type:
      type: string
      description: Which condition this is.
    status:
      type: string
      description: Whether it holds.
      enum: ["True", "False", Unknown]
    reason:
      type: string
      description: Why, in one word for programs.
    message:
      type: string
      description: Why, for people.
    observedGeneration:
      type: integer
      description: The metadata.generation that it describes.
      format: int64
    lastTransitionTime:
      type: string
      description: When the status last changed.
      format: date-time
{{- end }}
