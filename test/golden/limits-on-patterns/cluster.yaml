# The proxy refuses a pattern that no automaton can match, and a route whose automata are too large.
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
    - matches: [{path: {type: RegularExpression, value: '/assets/.*(?<!\.map)'}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {type: RegularExpression, value: '^/(?!api).*'}}]
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: large}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {type: Exact, value: /admin}}]
      backendRefs: [{name: cart, port: 80}]
    - matches:
        - path: {type: RegularExpression, value: '/a{4000}'}
        - path: {type: RegularExpression, value: '/b{4000}'}
        - path: {type: RegularExpression, value: '/c{4000}'}
        - path: {type: RegularExpression, value: '/d{4000}'}
        - path: {type: RegularExpression, value: '/e{4000}'}
        - path: {type: RegularExpression, value: '/f{4000}'}
        - path: {type: RegularExpression, value: '/g{4000}'}
        - path: {type: RegularExpression, value: '/h{4000}'}
        - path: {type: RegularExpression, value: '/i{4000}'}
      backendRefs: [{name: cart, port: 80}]
