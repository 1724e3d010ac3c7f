apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: secure
  annotations:
    # cert-manager fills the Secret of each HTTPS listener that has a hostname.
    cert-manager.io/issuer: letsencrypt
spec:
  gatewayClassName: oci
  listeners:
    - name: http
      protocol: HTTP
      port: 80
    - name: https
      protocol: HTTPS
      port: 443
      hostname: shop.example.com
      tls:
        certificateRefs:
          - name: shop-tls
