# OCI cannot see the method. With the proxy, a guard keeps the POSTs from the rule below.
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
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /cart}, method: POST}]
      backendRefs: [{name: next, port: 80}]
    - matches: [{path: {value: /}}]
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /both}, method: PUT}, {path: {value: /either}}]
      backendRefs: [{name: cart, port: 80}]
