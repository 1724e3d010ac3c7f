# A network load balancer passes TLS through, and a load balancer ends it.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: network}
spec:
  controllerName: oke-gateway-api.jenyay.io/network-load-balancer
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, namespace: default, name: network}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: network}
spec:
  compartmentId: ocid1.compartment.oc1..shop
  subnetIds: [ocid1.subnet.oc1.iad.a]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oci}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: own}
spec:
  compartmentId: ocid1.compartment.oc1..shop
  subnetIds: [ocid1.subnet.oc1.iad.a]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: through}
spec:
  gatewayClassName: network
  listeners:
    - {name: tls, port: 443, protocol: TLS, tls: {mode: Passthrough}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: own}
  listeners:
    - {name: tls, port: 443, protocol: TLS, tls: {mode: Terminate, certificateRefs: [{name: shop-tls}]}}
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
kind: TLSRoute
metadata: {name: through}
spec:
  parentRefs: [{name: through}]
  hostnames: [shop.example.com]
  rules:
    - backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: ended}
spec:
  parentRefs: [{name: web}]
  hostnames: [cart.example.com]
  rules:
    - backendRefs: [{name: cart, port: 80}]
