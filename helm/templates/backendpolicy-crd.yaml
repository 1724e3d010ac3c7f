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
        - {name: Service, type: string, jsonPath: '.spec.targetRefs[0].name'}
        - {name: Algorithm, type: string, jsonPath: .spec.algorithm}
        - {name: Placement, type: string, jsonPath: .spec.placement}
        - {name: Accepted, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.type=="Accepted")].status'}
        - {name: Reason, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.type=="Accepted")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Gateway, type: string, jsonPath: '.status.ancestors[0].ancestorRef.name', priority: 1}
        - {name: Message, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.type=="Accepted")].message', priority: 1}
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
              {{- include "troupe.schema.policyStatus" (dict
                    "ancestors" "One entry for each Gateway whose routes name the Services."
                    "conditions" "Accepted says whether the policy applies to all of its targets.") | trim | nindent 14 }}
{{- end }}
