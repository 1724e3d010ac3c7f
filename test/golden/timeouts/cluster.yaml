# Only the proxy has a timeout for one rule.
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
    - matches: [{path: {value: /short}}]
      timeouts: {request: 10s, backendRequest: 2s}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /long}}]
      timeouts: {request: 5m}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /none}}]
      timeouts: {request: 0s}
      backendRefs: [{name: cart, port: 80}]
