# A created network load balancer.
apiVersion: v1
kind: Namespace
metadata: {name: arcade}
---
apiVersion: v1
kind: Pod
metadata: {name: lobby, namespace: arcade, labels: {app: lobby}}
spec:
  containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: arena, namespace: arcade, labels: {app: arena}}
spec:
  containers: [{name: echo, image: echo, ports: [{containerPort: 7777, protocol: UDP}], env: [{name: UDP_ECHO_SERVER, value: "1"}, {name: UDP_PORT, value: "7777"}]}]
---
apiVersion: v1
kind: Service
metadata: {name: lobby, namespace: arcade}
spec: {selector: {app: lobby}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: arena, namespace: arcade}
spec: {selector: {app: arena}, ports: [{port: 7777, protocol: UDP}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: arcade}
spec:
  gatewayClassName: oci-network
  listeners: [{name: lobby, protocol: TCP, port: 7000}, {name: arena, protocol: UDP, port: 7001}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: lobby, namespace: arcade}
spec:
  parentRefs: [{name: edge, sectionName: lobby}]
  rules: [{backendRefs: [{name: lobby, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata: {name: arena, namespace: arcade}
spec:
  parentRefs: [{name: edge, sectionName: arena}]
  rules: [{backendRefs: [{name: arena, port: 7777}]}]
