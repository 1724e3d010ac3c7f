# Of two routes as old, the first by name owns the port: db, and not db-replica.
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
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: network
  listeners:
    - {name: db, port: 5432, protocol: TCP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: db}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: db-replica}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: next, port: 80}]
