# The proxy cannot set TLS versions, and the Services of one rule have different policies.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: '', kind: Service, name: shop}]
  validation:
    hostname: shop.internal
    caCertificateRefs: [{group: '', kind: ConfigMap, name: ca}]
  options:
    oci.oraclecloud.com/backend-hostname-validation: Disabled
    oci.oraclecloud.com/tls-protocols: TLSv1.3
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: cart}
spec:
  targetRefs: [{group: '', kind: Service, name: cart}]
  validation:
    hostname: cart.internal
    caCertificateRefs: [{group: '', kind: ConfigMap, name: ca}]
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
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
kind: HTTPRoute
metadata: {name: mixed}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /mixed}}]
      backendRefs:
        - {name: cart, port: 80, weight: 3}
        - {name: next, port: 80}
