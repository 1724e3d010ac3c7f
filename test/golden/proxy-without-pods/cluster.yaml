# While the proxy has no pod, OCI serves the HTTPS of a mixed port. A port that would begin with
# TLS streams is passed through all the same, since it could not change later.
apiVersion: v1
kind: Service
metadata: {name: troupe-fallback, namespace: troupe, labels: {app.kubernetes.io/component: fallback, app.kubernetes.io/name: troupe-fallback}}
spec:
  ports: [{name: https, port: 443}, {name: status, port: 8080}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: troupe-fallback, namespace: troupe, labels: {kubernetes.io/service-name: troupe-fallback}}
addressType: IPv4
ports: [{name: https, port: 8443}, {name: status, port: 8080}]
endpoints: []
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: network}
spec:
  controllerName: oke-gateway-api.jenyay.io/network-load-balancer
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, namespace: default, name: network}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oci}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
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
  gatewayClassName: oci
  listeners:
    - {name: https, port: 443, protocol: HTTPS, hostname: "*.example.com", tls: {certificateRefs: [{name: shop-tls}]}}
    - {name: db, port: 443, protocol: TLS, hostname: db.example.com, tls: {mode: Passthrough}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: network
  allowedListeners: {namespaces: {from: Same}}
  listeners:
    - {name: https, port: 443, protocol: HTTPS, hostname: "*.example.com", tls: {certificateRefs: [{name: shop-tls}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: db}
spec:
  parentRef: {name: edge}
  listeners:
    - {name: db, port: 443, protocol: TLS, hostname: db.example.com, tls: {mode: Passthrough}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web}]
  rules: [{backendRefs: [{name: shop, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: db}
spec:
  parentRefs: [{name: web, sectionName: db}, {kind: ListenerSet, name: db}]
  hostnames: [db.example.com]
  rules: [{backendRefs: [{name: next, port: 80}]}]
