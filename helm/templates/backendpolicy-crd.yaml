{{- if and .Values.crds.install (include "troupe.hasGateway" .) -}}
# A template and not a file in crds/, so that `helm upgrade` updates it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backendpolicies.oke-gateway-api.jenyay.io
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
    gateway.networking.k8s.io/policy: Direct
  annotations:
    # Removing a CRD would remove every user's BackendPolicy with it.
    helm.sh/resource-policy: keep
spec:
  group: oke-gateway-api.jenyay.io
  scope: Namespaced
  names:
    kind: BackendPolicy
    listKind: BackendPolicyList
    plural: backendpolicies
    singular: backendpolicy
    categories: [gateway-api]
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Service
          type: string
          jsonPath: .spec.targetRefs[0].name
        - name: Accepted
          type: string
          jsonPath: .status.ancestors[0].conditions[?(@.type=="Accepted")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: BackendPolicy says how OCI checks a Service's backends, and chooses among them.
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              {{- .Files.Get "schemas/backendpolicy.yaml" | fromYaml | toYaml | nindent 14 }}
            status:
              type: object
              description: What the controller made of the spec.
              properties:
                ancestors:
                  type: array
                  description: One entry for each Gateway whose routes name the Services.
                  maxItems: 16
                  items:
                    type: object
                    required: [ancestorRef, controllerName, conditions]
                    properties:
                      ancestorRef:
                        type: object
                        description: The Gateway.
                        required: [name]
                        properties:
                          group:
                            type: string
                            description: Its API group.
                          kind:
                            type: string
                            description: Its kind.
                          namespace:
                            type: string
                            description: Its namespace.
                          name:
                            type: string
                            description: Its name.
                      controllerName:
                        type: string
                        description: The controller that wrote the entry.
                      conditions:
                        type: array
                        description: Accepted says whether the policy applies to all of its targets.
                        {{- include "troupe.schema.conditions" . | trim | nindent 24 }}
{{- end }}
