# Two Gateways adopt one load balancer. The older keeps a port that both want.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: shared}
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.shared
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: shared}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: admin, creationTimestamp: "2026-02-01T00:00:00Z"}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: shared}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - {name: other, port: 8080, protocol: HTTP}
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
metadata: {name: admin}
spec:
  parentRefs: [{name: admin}]
  rules:
    - backendRefs: [{name: cart, port: 80}]
