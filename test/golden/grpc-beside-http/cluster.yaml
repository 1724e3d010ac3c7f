# The two kinds share a port only under the protocol HTTP2.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - name: https
      port: 443
      protocol: HTTPS
      tls: {certificateRefs: [{name: shop-tls}]}
    - name: both
      port: 8443
      protocol: HTTPS
      tls:
        certificateRefs: [{name: shop-tls}]
        options: {oke-gateway-api.jenyay.io/protocol: HTTP2}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: rpc}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: cart, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: turned-away}
spec:
  parentRefs: [{name: web, sectionName: https}]
  rules:
    - backendRefs: [{name: cart, port: 80}]
