# A weighted rule has a backend set of its own. A backend of weight 0 is left out.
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
    - matches: [{path: {value: /canary}}]
      backendRefs:
        - {name: shop, port: 80, weight: 90}
        - {name: next, port: 80, weight: 10}
    - matches: [{path: {value: /done}}]
      backendRefs:
        - {name: shop, port: 80, weight: 0}
        - {name: next, port: 80, weight: 1}
    - matches: [{path: {value: /none}}]
      backendRefs:
        - {name: shop, port: 80, weight: 0}
