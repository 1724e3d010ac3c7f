# Only the proxy rewrites a host or a path.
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
        - type: URLRewrite
          urlRewrite: {hostname: shop.internal, path: {type: ReplacePrefixMatch, replacePrefixMatch: /b}}
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {value: /c}}]
      filters:
        - type: URLRewrite
          urlRewrite: {path: {type: ReplaceFullPath, replaceFullPath: /d}}
      backendRefs: [{name: cart, port: 80}]
    - backendRefs: [{name: shop, port: 80}]
