{{- if and .Values.crds.install (include "troupe.hasGateway" .) -}}
# A template and not a file in crds/, so that `helm upgrade` updates it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trafficpolicies.oke-gateway-api.jenyay.io
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
    gateway.networking.k8s.io/policy: Inherited
  annotations:
    # Removing a CRD would remove every user's TrafficPolicy with it.
    helm.sh/resource-policy: keep
spec:
  group: oke-gateway-api.jenyay.io
  scope: Namespaced
  names:
    kind: TrafficPolicy
    listKind: TrafficPolicyList
    plural: trafficpolicies
    singular: trafficpolicy
    categories: [gateway-api]
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: '.spec.targetRefs[0].kind'}
        - {name: Target, type: string, jsonPath: '.spec.targetRefs[0].name'}
        - {name: Accepted, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.type=="Accepted")].status'}
        - {name: Programmed, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.type=="Programmed")].status'}
        - {name: Reason, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.status!="True")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Section, type: string, jsonPath: '.spec.targetRefs[0].sectionName', priority: 1}
        - {name: Gateway, type: string, jsonPath: '.status.ancestors[0].ancestorRef.name', priority: 1}
        - {name: Message, type: string, jsonPath: '.status.ancestors[0].conditions[?(@.status!="True")].message', priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: TrafficPolicy says who may reach a Gateway or a route, and how often.
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              {{- .Files.Get "schemas/trafficpolicy.yaml" | fromYaml | toYaml | nindent 14 }}
            status:
              {{- include "troupe.schema.policyStatus" (dict
                    "ancestors" "One entry for each Gateway that its targets are under, and for each target that does not exist."
                    "conditions" "Accepted and Programmed turn true once the policy is in force.") | trim | nindent 14 }}
{{- end }}
