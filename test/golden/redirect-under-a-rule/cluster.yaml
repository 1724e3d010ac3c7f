# OCI redirects before it routes, so without the proxy a rule above a redirect suspends it.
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
metadata: {name: to-https}
spec:
  parentRefs: [{name: web}]
  rules:
    - filters:
        - type: RequestRedirect
          requestRedirect: {scheme: https}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: challenge}
spec:
  parentRefs: [{name: web}]
  hostnames: [shop.example.com]
  rules:
    - matches: [{path: {type: Exact, value: '/.well-known/acme-challenge/token'}}]
      backendRefs: [{name: cart, port: 80}]
