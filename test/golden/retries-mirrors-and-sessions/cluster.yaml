# Only the proxy has these, and a rewrite for one backend.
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
    - matches: [{path: {value: /retry}}]
      retry: {attempts: 3, codes: [502, 503], backoff: 100ms}
      timeouts: {request: 10s, backendRequest: 2s}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /mirror}}]
      filters:
        - type: RequestMirror
          requestMirror: {backendRef: {name: next, port: 80}, fraction: {numerator: 1, denominator: 8}}
        - type: RequestMirror
          requestMirror: {backendRef: {name: cart, port: 80}, percent: 20}
        - type: RequestMirror
          requestMirror: {backendRef: {name: absent, port: 80}}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /cookie}}]
      sessionPersistence: {absoluteTimeout: 1h, cookie: {lifetimeType: Permanent}}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /header}}]
      retry: {attempts: 0}
      sessionPersistence: {type: Header, header: {name: X-Session}}
      backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /rewrite}}]
      backendRefs:
        - {name: shop, port: 80}
        - name: next
          port: 80
          filters:
            - type: URLRewrite
              urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /v2}}
