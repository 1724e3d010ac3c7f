# A match with more terms than one level of an OCI condition may hold.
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
  hostnames: [shop.example.com]
  rules:
    - matches:
        - path: {value: /a}
          headers:
            - {name: h1, value: v}
            - {name: h2, value: v}
            - {name: h3, value: v}
            - {name: h4, value: v}
            - {name: h5, value: v}
            - {name: h6, value: v}
            - {name: h7, value: v}
      backendRefs: [{name: shop, port: 80}]
