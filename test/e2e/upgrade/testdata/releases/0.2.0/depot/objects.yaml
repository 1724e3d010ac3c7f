apiVersion: v1
kind: Namespace
metadata:
  name: depot
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: stock
  name: stock
  namespace: depot
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.8
---
apiVersion: v1
kind: Service
metadata:
  name: stock
  namespace: depot
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: stock
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata:
  name: defaults
  namespace: depot
spec:
  compartmentId: ocid1.compartment.oc1..sandbox
  isPrivate: true
  subnetIds:
  - ocid1.subnet.oc1.emu-1.sandbox
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:29:54Z"
    message: Troupe accepts this GatewayConfig
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  finalizers:
  - gateway-exists-finalizer.gateway.networking.k8s.io
  name: depot
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
  parametersRef:
    group: oke-gateway-api.jenyay.io
    kind: GatewayConfig
    name: defaults
    namespace: depot
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:29:54Z"
    message: Troupe accepts this GatewayClass
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
  supportedFeatures:
  - name: BackendTLSPolicy
  - name: Gateway
  - name: GatewayAddressEmpty
  - name: GatewayFrontendClientCertificateValidation
  - name: GatewayHTTPListenerIsolation
  - name: GatewayPort8080
  - name: GatewayStaticAddresses
  - name: HTTPRoute
  - name: HTTPRoute303RedirectStatusCode
  - name: HTTPRoute307RedirectStatusCode
  - name: HTTPRoute308RedirectStatusCode
  - name: HTTPRouteBackendProtocolWebSocket
  - name: HTTPRouteBackendRequestHeaderModification
  - name: HTTPRouteBackendTimeout
  - name: HTTPRouteCORS
  - name: HTTPRouteDestinationPortMatching
  - name: HTTPRouteHostRewrite
  - name: HTTPRouteMethodMatching
  - name: HTTPRouteNamedRouteRule
  - name: HTTPRouteParentRefPort
  - name: HTTPRoutePathRedirect
  - name: HTTPRoutePathRewrite
  - name: HTTPRoutePortRedirect
  - name: HTTPRouteQueryParamMatching
  - name: HTTPRouteRequestTimeout
  - name: HTTPRouteResponseHeaderModification
  - name: HTTPRouteSchemeRedirect
  - name: ListenerSet
  - name: ReferenceGrant
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata:
  name: own
  namespace: depot
spec:
  fallback: false
  idleTimeoutSeconds:
    http: 120
  loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaauj7wtr2q3pbpqxxoarspmvsom3vtlyz6ee275nfxjcbgm3lj7dc7
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:29:55Z"
    message: Troupe accepts this GatewayConfig
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations:
    oke-gateway-api.jenyay.io/load-balancer: '{"id":"ocid1.loadbalancer.oc1.emu-1.aaaaaaaauj7wtr2q3pbpqxxoarspmvsom3vtlyz6ee275nfxjcbgm3lj7dc7","origin":"adopted","fallback":false,"idleTimeoutSeconds":{"http":120},"controller":"oke-gateway-api.jenyay.io/load-balancer","gatewayUid":"cbf69793-97da-4ef4-aef6-7e9410daf24c"}'
  finalizers:
  - oke-gateway-api.jenyay.io/load-balancer
  name: edge
  namespace: depot
  uid: cbf69793-97da-4ef4-aef6-7e9410daf24c
spec:
  gatewayClassName: depot
  infrastructure:
    parametersRef:
      group: oke-gateway-api.jenyay.io
      kind: GatewayConfig
      name: own
  listeners:
  - allowedRoutes:
      namespaces:
        from: Same
    name: http
    port: 80
    protocol: HTTP
status:
  addresses:
  - type: IPAddress
    value: 203.0.113.3
  attachedListenerSets: 0
  conditions:
  - lastTransitionTime: "2026-12-30T07:29:55Z"
    message: the Gateway is valid
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-30T07:29:56Z"
    message: served by ocid1.loadbalancer.oc1.emu-1.aaaaaaaauj7wtr2q3pbpqxxoarspmvsom3vtlyz6ee275nfxjcbgm3lj7dc7
    observedGeneration: 1
    reason: Programmed
    status: "True"
    type: Programmed
  listeners:
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:29:55Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:55Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:56Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: http
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: stock
  namespace: depot
spec:
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: stock
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /stock
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:29:55Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:55Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:56Z"
      message: OCI has the rules and their backends
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    controllerName: oke-gateway-api.jenyay.io/load-balancer
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
