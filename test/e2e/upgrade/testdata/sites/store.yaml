# A created load balancer, with the proxy on.
apiVersion: v1
kind: Namespace
metadata: {name: store}
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: store}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata: {name: front, namespace: store, labels: {app: front}}
spec:
  containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: cart, namespace: store, labels: {app: cart}}
spec:
  containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]
---
apiVersion: v1
kind: Service
metadata: {name: front, namespace: store}
spec: {selector: {app: front}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: cart, namespace: store}
spec: {selector: {app: cart}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: cart-canary, namespace: store}
spec: {selector: {app: cart}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: store}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, protocol: HTTP, port: 80}
    - {name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: site}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: store, namespace: store}
spec:
  parentRefs: [{name: edge}]
  hostnames: [store.example.com]
  rules:
    - backendRefs: [{name: front, port: 80}]
    - matches: [{path: {value: /cart}}]
      backendRefs: [{name: cart, port: 80, weight: 90}, {name: cart-canary, port: 80, weight: 10}]
    - matches: [{path: {value: /basket}}]
      filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /cart}}}]
      backendRefs: [{name: cart, port: 80}]
