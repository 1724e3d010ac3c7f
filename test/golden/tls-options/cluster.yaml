# The first listener of a port decides its protocol and versions.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - name: modern
      port: 443
      protocol: HTTPS
      tls:
        certificateRefs: [{name: shop-tls}]
        options: {oci.oraclecloud.com/tls-protocols: TLSv1.3, oke-gateway-api.jenyay.io/protocol: HTTP2}
    - name: differs
      port: 443
      protocol: HTTPS
      hostname: old.example.com
      tls:
        certificateRefs: [{name: shop-tls}]
        options: {oci.oraclecloud.com/tls-protocols: TLSv1.2}
    - name: unknown
      port: 8443
      protocol: HTTPS
      tls:
        certificateRefs: [{name: shop-tls}]
        options: {oci.oraclecloud.com/nope: "1"}
    - name: managed
      port: 9443
      protocol: HTTPS
      tls: {options: {oci.oraclecloud.com/certificate-ocid: ocid1.certificate.oc1.iad.a}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
