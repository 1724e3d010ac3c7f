apiVersion: v1
kind: Namespace
metadata:
  name: store
---
apiVersion: v1
kind: Secret
metadata:
  name: site
  namespace: store
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: front
  name: front
  namespace: store
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.6
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: cart
  name: cart
  namespace: store
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.7
---
apiVersion: v1
kind: Service
metadata:
  name: front
  namespace: store
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: front
---
apiVersion: v1
kind: Service
metadata:
  name: cart
  namespace: store
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: cart
---
apiVersion: v1
kind: Service
metadata:
  name: cart-canary
  namespace: store
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: cart
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations:
    oke-gateway-api.jenyay.io/load-balancer: '{"id":"ocid1.loadbalancer.oc1.emu-1.aaaaaaaapy2nz34ayoqcpw5ffx5w4w2eks5rddheiacs4qntr5qfcg7dskmq","origin":"created","controller":"oke-gateway-api.jenyay.io/load-balancer","gatewayUid":"641740f8-cb0d-4a26-af5c-dfe17e2529e0","creation":{"compartmentId":"ocid1.compartment.oc1..sandbox","serial":1}}'
  finalizers:
  - oke-gateway-api.jenyay.io/load-balancer
  name: edge
  namespace: store
  uid: 641740f8-cb0d-4a26-af5c-dfe17e2529e0
spec:
  gatewayClassName: oci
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
    name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs:
      - group: ""
        kind: Secret
        name: site
      mode: Terminate
status:
  addresses:
  - type: IPAddress
    value: 203.0.113.2
  attachedListenerSets: 0
  conditions:
  - lastTransitionTime: "2026-12-30T07:29:45Z"
    message: the Gateway is valid
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-30T07:29:48Z"
    message: served by ocid1.loadbalancer.oc1.emu-1.aaaaaaaapy2nz34ayoqcpw5ffx5w4w2eks5rddheiacs4qntr5qfcg7dskmq
    observedGeneration: 1
    reason: Programmed
    status: "True"
    type: Programmed
  listeners:
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:48Z"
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
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:48Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: https
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
    - group: gateway.networking.k8s.io
      kind: GRPCRoute
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: store
  namespace: store
spec:
  hostnames:
  - store.example.com
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: front
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /
  - backendRefs:
    - group: ""
      kind: Service
      name: cart
      port: 80
      weight: 90
    - group: ""
      kind: Service
      name: cart-canary
      port: 80
      weight: 10
    matches:
    - path:
        type: PathPrefix
        value: /cart
  - backendRefs:
    - group: ""
      kind: Service
      name: cart
      port: 80
      weight: 1
    filters:
    - type: URLRewrite
      urlRewrite:
        path:
          replacePrefixMatch: /cart
          type: ReplacePrefixMatch
    matches:
    - path:
        type: PathPrefix
        value: /basket
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:29:45Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:29:48Z"
      message: OCI and the fallback proxy have the rules and their backends
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    - lastTransitionTime: "2026-12-30T07:29:46Z"
      message: spec.rules[0] is served by OCI; spec.rules[1] is served by OCI; spec.rules[2]
        is served by the fallback proxy (OCI cannot honour filters[0] (URLRewrite))
      observedGeneration: 1
      reason: Fallback
      status: "True"
      type: oke-gateway-api.jenyay.io/Proxied
    controllerName: oke-gateway-api.jenyay.io/load-balancer
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
