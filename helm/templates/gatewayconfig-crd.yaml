{{- if and .Values.crds.install (include "troupe.hasGateway" .) -}}
# A template and not a file in crds/, so that `helm upgrade` updates it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gatewayconfigs.oke-gateway-api.jenyay.io
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
  annotations:
    # Removing a CRD would remove every user's GatewayConfig with it.
    helm.sh/resource-policy: keep
spec:
  group: oke-gateway-api.jenyay.io
  scope: Namespaced
  names:
    kind: GatewayConfig
    listKind: GatewayConfigList
    plural: gatewayconfigs
    singular: gatewayconfig
    categories: [gateway-api]
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Accepted, type: string, jsonPath: '.status.conditions[?(@.type=="Accepted")].status'}
        - {name: Private, type: boolean, jsonPath: .spec.isPrivate}
        - {name: Backends, type: string, jsonPath: .spec.backendMode}
        - {name: Placement, type: string, jsonPath: .spec.placement}
        - {name: Termination, type: string, jsonPath: .spec.termination}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Load balancer, type: string, jsonPath: .spec.loadBalancerId, priority: 1}
        - {name: Compartment, type: string, jsonPath: .spec.compartmentId, priority: 1}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Accepted")].message', priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            GatewayConfig says which OCI load balancer serves a Gateway. A GatewayClass names one for
            defaults; a Gateway names one to override them, field by field.
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              {{- .Files.Get "schemas/gatewayconfig.json" | fromJson | toYaml | nindent 14 }}
            status:
              type: object
              description: What the controller made of the spec.
              properties:
                conditions:
                  type: array
                  description: Accepted says whether the spec can be used.
                  {{- include "troupe.schema.conditions" . | trim | nindent 18 }}
{{- end }}
