# Only a class's own config allows them, and only the proxy reaches them.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: open}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, namespace: default, name: open}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: open}
spec:
  compartmentId: ocid1.compartment.oc1..shop
  subnetIds: [ocid1.subnet.oc1..shop]
  allowExternalNames: true
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oci}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: open}
spec:
  gatewayClassName: open
  listeners:
    - {name: http, port: 80, protocol: HTTP, hostname: open.example.com}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: overriding}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: open}
  listeners:
    - {name: http, port: 8080, protocol: HTTP}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec:
  type: ExternalName
  externalName: example.org
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: allowed}
spec:
  parentRefs: [{name: open}]
  rules:
    - matches: [{path: {value: /allowed}}]
      backendRefs: [{name: outside, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: overriding}
spec:
  parentRefs: [{name: overriding}]
  rules:
    - matches: [{path: {value: /overriding}}]
      backendRefs: [{name: outside, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: both}
spec:
  parentRefs: [{name: open}, {name: overriding}]
  rules:
    - matches: [{path: {value: /both}}]
      backendRefs: [{name: outside, port: 80}]
