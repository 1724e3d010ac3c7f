# OCI serves a policy that waives the hostname. Only the proxy checks one.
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
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: cart}
spec:
  targetRefs: [{group: '', kind: Service, name: cart}]
  validation:
    hostname: cart.internal
    caCertificateRefs: [{group: '', kind: ConfigMap, name: ca}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: next}
spec:
  targetRefs: [{group: '', kind: Service, name: next}]
  validation:
    hostname: next.internal
    caCertificateRefs: [{group: '', kind: ConfigMap, name: missing}]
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
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /cart}}]
      backendRefs: [{name: cart, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: next}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /next}}]
      backendRefs: [{name: next, port: 80}]
