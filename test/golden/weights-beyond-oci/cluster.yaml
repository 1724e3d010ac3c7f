# OCI can neither weigh under 1% nor fail the share of a broken backend.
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
metadata: {name: tiny}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /tiny}}]
      backendRefs:
        - {name: shop, port: 80, weight: 999}
        - {name: next, port: 80, weight: 1}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: broken}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /broken}}]
      backendRefs:
        - {name: shop, port: 80}
        - {name: missing, port: 80}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: empty}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /empty}}]
      backendRefs:
        - {name: shop, port: 80}
        - {name: idle, port: 80}
