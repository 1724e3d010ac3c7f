# Of two Gateways as old, the first by name says whether the proxy is on: web, and not web-2.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: shared}
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.shared
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: without}
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.shared
  fallback: false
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
metadata: {name: web-2}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: without}
  listeners:
    - {name: http, port: 81, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rewrite}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /a}}]
      filters:
        - type: URLRewrite
          urlRewrite: {hostname: shop.internal}
      backendRefs: [{name: shop, port: 80}]
