# Listeners that conflict, or that a load balancer cannot serve.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - name: clash
      port: 80
      protocol: HTTPS
      tls: {certificateRefs: [{name: shop-tls}]}
    - {name: tcp, port: 5432, protocol: TCP}
    - {name: kinds, port: 81, protocol: HTTP, allowedRoutes: {kinds: [{kind: HTTPRoute}, {kind: TCPRoute}]}}
    - name: elsewhere
      port: 443
      protocol: HTTPS
      tls: {certificateRefs: [{name: tls, namespace: other}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
