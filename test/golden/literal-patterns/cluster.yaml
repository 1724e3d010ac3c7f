# Patterns that come down to equals, a prefix or a suffix are served by OCI.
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
    - matches: [{path: {type: RegularExpression, value: '^/health$'}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {type: RegularExpression, value: '/api/.*'}}]
      backendRefs: [{name: next, port: 80}]
    - matches: [{path: {type: RegularExpression, value: '.*\.png'}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{headers: [{name: Version, type: RegularExpression, value: '^v2'}]}]
      backendRefs: [{name: next, port: 80}]
    - backendRefs: [{name: shop, port: 80}]
