# An exact path outranks a prefix, and a longer prefix a shorter. A prefix matches whole segments.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /}}]
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /cart}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {type: Exact, value: '/cart/new'}}]
      backendRefs: [{name: next, port: 80}]
    - matches: [{path: {value: /cart/old/}}]
      backendRefs: [{name: shop, port: 80}]
