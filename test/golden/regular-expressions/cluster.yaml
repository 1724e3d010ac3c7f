# Only the proxy has real regular expressions, and it refuses one that is not valid.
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
metadata: {name: items}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {type: RegularExpression, value: '/items/[0-9]+'}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{queryParams: [{name: v, type: RegularExpression, value: 'a|b'}]}]
      backendRefs: [{name: next, port: 80}]
    - backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: broken}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {type: RegularExpression, value: '/a('}}]
      backendRefs: [{name: cart, port: 80}]
