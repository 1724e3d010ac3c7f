# More headers outrank fewer, and then more query parameters do.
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
    - backendRefs: [{name: shop, port: 80}]
    - matches: [{headers: [{name: X-Beta, value: "1"}]}]
      backendRefs: [{name: next, port: 80}]
    - matches: [{headers: [{name: X-Beta, value: "1"}, {name: X-Team, value: red}]}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {value: /find}, queryParams: [{name: q, value: hat}]}]
      backendRefs: [{name: cart, port: 80}]
