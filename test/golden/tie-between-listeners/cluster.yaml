# Of two Gateways as old, the first by name keeps the hosts that it covers: web, and not web-api.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: shared}
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.shared
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: shared}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web-api}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: shared}
  listeners:
    - {name: http, port: 80, protocol: HTTP, hostname: api.example.com}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: site}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: api}
spec:
  parentRefs: [{name: web-api}]
  rules:
    - matches: [{method: POST}]
      backendRefs: [{name: next, port: 80}]
