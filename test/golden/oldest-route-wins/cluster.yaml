# Of two routes with the same match the older wins, and of two as old the first by name.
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
metadata: {name: b-old, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /x}}]
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: a-new, creationTimestamp: "2026-02-01T00:00:00Z"}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /x}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {value: /y}}]
      backendRefs: [{name: cart, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: c-new, creationTimestamp: "2026-02-01T00:00:00Z"}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /y}}]
      backendRefs: [{name: next, port: 80}]
