apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  finalizers:
  - gateway-exists-finalizer.gateway.networking.k8s.io
  name: oke-alb
spec:
  controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
status:
  conditions:
  - lastTransitionTime: "2026-12-25T19:50:57Z"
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
apiVersion: v1
kind: Namespace
metadata:
  name: radio
---
apiVersion: v1
kind: Secret
metadata:
  name: site
  namespace: radio
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: site
  name: site
  namespace: radio
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.4
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: stream
  name: stream
  namespace: radio
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.5
---
apiVersion: v1
kind: Service
metadata:
  name: site
  namespace: radio
spec:
  ports:
  - port: 8080
    protocol: TCP
    targetPort: 8080
  selector:
    app: site
---
apiVersion: v1
kind: Service
metadata:
  name: stream
  namespace: radio
spec:
  ports:
  - port: 1935
    protocol: TCP
    targetPort: 8080
  selector:
    app: stream
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata:
  name: load-balancer
  namespace: radio
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaamdveaxzia7pna7oma77o4fhktognilsyn3o2r622ypfcffcfspls
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations:
    oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: radio-site-rev-320
    oke-gateway-api.gemyago.github.io/gateway-programming-revision: "2"
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: "true"
    oke-gateway-api.jenyay.io/load-balancer: '{"id":"ocid1.loadbalancer.oc1.emu-1.aaaaaaaamdveaxzia7pna7oma77o4fhktognilsyn3o2r622ypfcffcfspls","origin":"adopted","inherited":{"listeners":{"http":"troupe_http_80","live":"troupe_http_443"},"routingPolicies":{"http_policy":"troupe_http_80"},"backendSets":{"edge-default":"troupe_default","radio-site-8080":"troupe_site_ldejcvwo23xi","radio-stream-live":"troupe_http_443"},"certificates":{"radio-site-rev-320":"troupe_site_fly3rr46asf6_m7vpoxytxvrs"},"rules":{"p0000_ec1acda8_radio_site":"r_5qvz2pgpqpg7_0_site"}},"controller":"oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller","gatewayUid":"39d47a54-53f6-43d6-9c03-408fef558f46"}'
    secrets.oke-gateway-api.gemyago.github.io/3c99cbd7-d053-4092-aef1-e90b76b3246f: "320"
  finalizers:
  - oke-gateway-api.jenyay.io/load-balancer
  name: edge
  namespace: radio
  uid: 39d47a54-53f6-43d6-9c03-408fef558f46
spec:
  gatewayClassName: oke-alb
  infrastructure:
    parametersRef:
      group: oke-gateway-api.gemyago.github.io
      kind: GatewayConfig
      name: load-balancer
  listeners:
  - allowedRoutes:
      namespaces:
        from: Same
    name: http
    port: 80
    protocol: HTTP
  - allowedRoutes:
      namespaces:
        from: Same
    name: live
    port: 443
    protocol: TLS
    tls:
      certificateRefs:
      - group: ""
        kind: Secret
        name: site
      mode: Terminate
status:
  addresses:
  - type: IPAddress
    value: 203.0.113.1
  attachedListenerSets: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:51:02Z"
    message: the Gateway is valid
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-30T07:29:39Z"
    message: served by ocid1.loadbalancer.oc1.emu-1.aaaaaaaamdveaxzia7pna7oma77o4fhktognilsyn3o2r622ypfcffcfspls
    observedGeneration: 1
    reason: Programmed
    status: "True"
    type: Programmed
  - lastTransitionTime: "2026-12-30T07:29:37Z"
    message: Troupe has taken it over from oke-gateway-api
    observedGeneration: 1
    reason: TakenOver
    status: "True"
    type: oke-gateway-api.jenyay.io/TakenOver
  listeners:
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: http
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:39Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: live
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: TLSRoute
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_ec1acda8_radio_site
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: "5"
  name: site
  namespace: radio
spec:
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    sectionName: http
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: site
      port: 8080
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:39Z"
      message: OCI has the rules and their backends
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
      sectionName: http
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata:
  annotations:
    oke-gateway-api.gemyago.github.io/alb-tlsroute-backendset: radio-stream-live
    oke-gateway-api.gemyago.github.io/alb-tlsroute-resources: live/radio-stream-live
  name: stream
  namespace: radio
spec:
  hostnames:
  - live.example.com
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    sectionName: live
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: stream
      port: 1935
      weight: 1
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:37Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:39Z"
      message: OCI has the rules and their backends, but it does not look at SNI,
        so the route gets every connection to its port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
      sectionName: live
