# Each port is passed through to the proxy, unless it needs OCI's own TLS.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: own}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - name: https
      port: 443
      protocol: HTTPS
      tls: {certificateRefs: [{name: shop-tls}]}
    - name: strict
      port: 8443
      protocol: HTTPS
      tls:
        certificateRefs: [{name: shop-tls}]
        options: {oci.oraclecloud.com/tls-protocols: TLSv1.3}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: own}
spec:
  compartmentId: ocid1.compartment.oc1..shop
  subnetIds: [ocid1.subnet.oc1.iad.a]
  termination: Proxy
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
kind: GRPCRoute
metadata: {name: rpc}
spec:
  parentRefs: [{name: web, sectionName: https}]
  rules:
    - backendRefs: [{name: cart, port: 80}]
