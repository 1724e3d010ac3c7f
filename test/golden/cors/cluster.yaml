# Only the proxy answers a preflight.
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
    - filters:
        - type: CORS
          cors: {allowOrigins: ["https://*.example.com"], allowMethods: [PUT], allowCredentials: true}
      backendRefs: [{name: shop, port: 80}]
