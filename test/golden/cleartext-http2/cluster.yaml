# Only the proxy speaks cleartext HTTP/2 to a backend.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: v1
kind: Service
metadata: {name: h2c}
spec:
  ports: [{name: http, port: 80, appProtocol: kubernetes.io/h2c}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: h2c, labels: {kubernetes.io/service-name: h2c}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [10.0.4.1]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: h2c}
spec:
  parentRefs: [{name: web}]
  rules:
    - backendRefs: [{name: h2c, port: 80}]
