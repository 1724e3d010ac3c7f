# OCI documents no way to escape a quote in a condition.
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
    - matches: [{headers: [{name: X-Name, value: "o'brien"}]}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{headers: [{name: X-Name, value: 'a\b'}]}]
      backendRefs: [{name: next, port: 80}]
    - backendRefs: [{name: shop, port: 80}]
