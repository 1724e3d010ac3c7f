# OCI speaks gRPC only over TLS. A method match stands for a path.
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
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: '', kind: Service, name: shop}]
  validation:
    hostname: shop.internal
    caCertificateRefs: [{group: '', kind: ConfigMap, name: ca}]
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: rpc}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{method: {service: shop.Cart, method: Add}}]
      backendRefs: [{name: shop, port: 80}]
    - matches: [{method: {service: shop.Cart}, headers: [{name: version, value: two}]}]
      backendRefs: [{name: shop, port: 80}]
    - matches: [{method: {method: List}}]
      backendRefs: [{name: shop, port: 80}]
    - matches: [{method: {type: RegularExpression, service: 'shop\.(A|B)'}}]
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: plaintext}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{method: {service: shop.Plain}}]
      backendRefs: [{name: cart, port: 80}]
