# A network load balancer. A TCP and a UDP route share a port if they share their backends.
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
    - {name: dns-tcp, port: 53, protocol: TCP}
    - {name: dns-udp, port: 53, protocol: UDP}
    - {name: log, port: 514, protocol: UDP}
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec:
  ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: dns, labels: {kubernetes.io/service-name: dns}}
addressType: IPv4
ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
endpoints: [{addresses: [10.0.4.1]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: db}
spec:
  parentRefs: [{name: web, sectionName: db}]
  rules:
    - backendRefs:
        - {name: shop, port: 80, weight: 3}
        - {name: next, port: 80}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: dns}
spec:
  parentRefs: [{name: web, sectionName: dns-tcp}]
  rules:
    - backendRefs: [{name: dns, port: 53}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata: {name: dns}
spec:
  parentRefs: [{name: web, sectionName: dns-udp}]
  rules:
    - backendRefs: [{name: dns, port: 53}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata: {name: log, annotations: {oke-gateway-api.jenyay.io/health-check-port: "9000"}}
spec:
  parentRefs: [{name: web, sectionName: log}]
  rules:
    - backendRefs: [{name: dns, port: 53}]
