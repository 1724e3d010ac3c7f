# Two rules of one host change headers differently.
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
    - matches: [{path: {value: /a}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {set: [{name: X-Env, value: live}], remove: [X-Debug]}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /b}}]
      backendRefs: [{name: cart, port: 80}]
