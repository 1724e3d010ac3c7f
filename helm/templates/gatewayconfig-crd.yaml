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
        - name: Accepted
          type: string
          jsonPath: .status.conditions[?(@.type=="Accepted")].status
        - name: Load balancer
          type: string
          jsonPath: .spec.loadBalancerId
          priority: 1
        - name: Compartment
          type: string
          jsonPath: .spec.compartmentId
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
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
              type: object
              description: Either loadBalancerId, to adopt a load balancer, or compartmentId and subnetIds, to create one.
              x-kubernetes-validations:
                - rule: >-
                    !has(self.loadBalancerId) || !(has(self.compartmentId) || has(self.subnetIds) ||
                    has(self.isPrivate) || has(self.reservedIpIds) || has(self.freeformTags) || has(self.definedTags))
                  message: >-
                    loadBalancerId adopts a load balancer, so compartmentId, subnetIds, isPrivate,
                    reservedIpIds and tags, which describe a new one, cannot go with it
                - rule: >-
                    !has(self.minimumBandwidthInMbps) || !has(self.maximumBandwidthInMbps) ||
                    self.minimumBandwidthInMbps <= self.maximumBandwidthInMbps
                  message: minimumBandwidthInMbps must not exceed maximumBandwidthInMbps
              properties:
                loadBalancerId:
                  type: string
                  description: OCID of an existing load balancer to adopt. It is never deleted.
                  pattern: '^ocid1\.[A-Za-z0-9._-]+$'
                  maxLength: 255
                compartmentId:
                  type: string
                  description: OCID of the compartment in which to create the load balancer. Read at creation only.
                  pattern: '^ocid1\.[A-Za-z0-9._-]+$'
                  maxLength: 255
                subnetIds:
                  type: array
                  description: OCIDs of one regional subnet, or of two in different availability domains. Read at creation only.
                  minItems: 1
                  maxItems: 2
                  items:
                    type: string
                    pattern: '^ocid1\.[A-Za-z0-9._-]+$'
                    maxLength: 255
                isPrivate:
                  type: boolean
                  description: Whether the load balancer gets a private address. False if unset. Read at creation only.
                minimumBandwidthInMbps:
                  type: integer
                  description: Least bandwidth of the flexible shape. 10 if unset; an adopted load balancer keeps its own.
                  minimum: 10
                  maximum: 8000
                maximumBandwidthInMbps:
                  type: integer
                  description: >-
                    Most bandwidth of the flexible shape. If unset, 100 or the minimum, whichever is
                    more; an adopted load balancer keeps its own.
                  minimum: 10
                  maximum: 8000
                networkSecurityGroupIds:
                  type: array
                  description: OCIDs of the load balancer's network security groups. If unset, Troupe leaves them as they are.
                  maxItems: 5
                  items:
                    type: string
                    pattern: '^ocid1\.[A-Za-z0-9._-]+$'
                    maxLength: 255
                reservedIpIds:
                  type: array
                  description: OCIDs of reserved public IPs for the load balancer. Read at creation only.
                  maxItems: 2
                  items:
                    type: string
                    pattern: '^ocid1\.[A-Za-z0-9._-]+$'
                    maxLength: 255
                freeformTags:
                  type: object
                  description: Free-form tags for the load balancer. Keys that start with "troupe-" are reserved. Read at creation only.
                  additionalProperties:
                    type: string
                definedTags:
                  type: object
                  description: Defined tags for the load balancer, by tag namespace and then key. Read at creation only.
                  additionalProperties:
                    type: object
                    additionalProperties:
                      type: string
                deletionPolicy:
                  type: string
                  description: >-
                    What deleting the Gateway does to a load balancer that Troupe created. Delete, the
                    default, deletes it. Retain removes only what Troupe put on it.
                  enum: [Delete, Retain]
                allowOverrides:
                  type: boolean
                  description: >-
                    In a GatewayClass's config, what a Gateway's own config may do. If unset, it may not choose another
                    load balancer, compartment, subnet or security group, nor make a private load balancer public.
                    True allows those too, and false allows a Gateway no config at all.
                backendMode:
                  type: string
                  description: >-
                    Where OCI sends requests. Pod, the default, needs VCN-native pod networking. NodePort
                    sends them to each Service's port on the ready nodes, for the flannel overlay.
                  enum: [Pod, NodePort]
                fallback:
                  type: boolean
                  description: >-
                    Whether what OCI cannot serve goes to the fallback proxy, if that is installed. True if
                    unset, unless backendMode is NodePort. On a shared load balancer the oldest Gateway decides.
                placement:
                  type: string
                  description: >-
                    Whether a rule that OCI can serve goes straight to its backends, or through the fallback proxy.
                    Auto, the default, goes straight only to backends that a rollout cannot stop before OCI learns of it.
                  enum: [Auto, Direct, Proxy]
                idleTimeoutSeconds:
                  type: object
                  description: >-
                    How long each listener, by its name, keeps an idle connection or UDP flow. If unset,
                    60 for HTTP and HTTPS, and 300 for TLS; on a network load balancer 360, and 120 for UDP.
                  maxProperties: 64
                  additionalProperties:
                    type: integer
                    minimum: 1
                    maximum: 7200
                limits:
                  type: object
                  description: OCI's limits, for a tenancy in which Oracle has raised them. Troupe counts against these before it writes.
                  properties:
                    listeners:
                      type: integer
                      description: Listeners on one load balancer. 16 if unset.
                      minimum: 1
                      maximum: 10000
                    backendSets:
                      type: integer
                      description: Backend sets on one load balancer. 16 if unset.
                      minimum: 1
                      maximum: 10000
                    backends:
                      type: integer
                      description: Backends in all of its sets together. 512 if unset.
                      minimum: 1
                      maximum: 10000
                    conditionsPerPolicy:
                      type: integer
                      description: Conditions in one routing policy. 200 if unset.
                      minimum: 1
                      maximum: 10000
                    hostnames:
                      type: integer
                      description: Virtual hostnames on one load balancer. 16 if unset.
                      minimum: 1
                      maximum: 10000
                    ruleSetRules:
                      type: integer
                      description: Rules in all of its rule sets together. 50 if unset.
                      minimum: 1
                      maximum: 10000
                    rulesPerRuleSet:
                      type: integer
                      description: Rules in one rule set. 20 if unset.
                      minimum: 1
                      maximum: 10000
            status:
              type: object
              description: What the controller made of the spec.
              properties:
                conditions:
                  type: array
                  description: Accepted says whether the spec can be used.
                  {{- include "troupe.schema.conditions" . | trim | nindent 18 }}
{{- end }}
