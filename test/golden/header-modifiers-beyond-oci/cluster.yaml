# Adding to a header, a backend's own filter, and names and values that OCI refuses.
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
metadata: {name: add}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /add}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {add: [{name: Via, value: web}]}
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: forwarded}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /forwarded}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {set: [{name: X-Forwarded-Proto, value: https}]}
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: dollar}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /dollar}}]
      filters:
        - type: ResponseHeaderModifier
          responseHeaderModifier: {set: [{name: X-Price, value: $5}]}
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: per-backend}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /backend}}]
      backendRefs:
        - name: shop
          port: 80
          filters:
            - type: RequestHeaderModifier
              requestHeaderModifier: {set: [{name: X-Env, value: live}], remove: [X-Debug]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: host}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /host}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {set: [{name: Host, value: a.internal}]}
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: length}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /length}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {set: [{name: Content-Length, value: "0"}]}
      backendRefs: [{name: shop, port: 80}]
