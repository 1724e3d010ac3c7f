# A policy sets a backend set's health check, algorithm and cookie.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: '', kind: Service, name: shop}]
  healthCheck: {protocol: HTTP, path: /health, intervalSeconds: 5, retries: 2}
  algorithm: LeastConnections
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: cart}
spec:
  targetRefs: [{group: '', kind: Service, name: cart}]
  cookiePersistence: {name: cart}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: shop-again}
spec:
  targetRefs: [{group: '', kind: Service, name: shop}]
  algorithm: RoundRobin
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: next}
spec:
  targetRefs: [{group: '', kind: Service, name: next}]
  placement: Proxy
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
    - matches: [{path: {value: /cart}}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {value: /pay}, method: POST}]
      backendRefs: [{name: cart, port: 80}]
    - matches: [{path: {value: /next}}]
      backendRefs: [{name: next, port: 80}]
