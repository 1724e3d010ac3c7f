# A network load balancer's Gateway with every kind of listener. Without the proxy it keeps only
# what OCI can forward.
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
    - {name: ssh, port: 22, protocol: TCP}
    - {name: dns, port: 53, protocol: UDP}
    - {name: http, port: 80, protocol: HTTP}
    - {name: https, port: 443, protocol: HTTPS, hostname: shop.example.com, tls: {certificateRefs: [{name: shop-tls}]}}
    - {name: through, port: 443, protocol: TLS, hostname: "*.internal", tls: {mode: Passthrough}}
    - {name: ended, port: 443, protocol: TLS, hostname: queue.internal, tls: {certificateRefs: [{name: queue-tls}]}}
---
apiVersion: v1
kind: Service
metadata: {name: box}
spec:
  ports:
    - {name: ssh, port: 22, appProtocol: oke-gateway-api.jenyay.io/proxy-protocol-v2}
    - {name: dns, port: 53, protocol: UDP}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: box, labels: {kubernetes.io/service-name: box}}
addressType: IPv4
ports: [{name: ssh, port: 2222}, {name: dns, port: 5353, protocol: UDP}]
endpoints: [{addresses: [10.0.4.1]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: ssh}
spec:
  parentRefs: [{name: web}]
  rules: [{backendRefs: [{name: box, port: 22}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata: {name: dns}
spec:
  parentRefs: [{name: web}]
  rules: [{backendRefs: [{name: box, port: 53}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules: [{backendRefs: [{name: shop, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{method: {service: shop.Cart}}], backendRefs: [{name: cart, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: db}
spec:
  parentRefs: [{name: web, sectionName: through}]
  hostnames: [db.internal]
  rules: [{backendRefs: [{name: next, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: queue}
spec:
  parentRefs: [{name: web, sectionName: ended}]
  hostnames: [queue.internal]
  rules: [{backendRefs: [{name: cart, port: 80}]}]
