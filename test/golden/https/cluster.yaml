# Each certificate takes a listener of OCI, and they share one routing policy.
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
    - name: cart
      port: 443
      protocol: HTTPS
      hostname: cart.example.com
      tls: {certificateRefs: [{name: cart-tls}]}
    - name: wildcard
      port: 443
      protocol: HTTPS
      hostname: "*.example.org"
      tls: {certificateRefs: [{name: org-tls}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
