# A load balancer that the Gateway's own config adopts, with the proxy off. Its class does not say allowOverrides.
apiVersion: v1
kind: Namespace
metadata: {name: depot}
---
apiVersion: v1
kind: Pod
metadata: {name: stock, namespace: depot, labels: {app: stock}}
spec:
  containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]
---
apiVersion: v1
kind: Service
metadata: {name: stock, namespace: depot}
spec: {selector: {app: stock}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: defaults, namespace: depot}
spec: {compartmentId: ocid1.compartment.oc1..sandbox, subnetIds: [ocid1.subnet.oc1.emu-1.sandbox], isPrivate: true}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: depot}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: defaults, namespace: depot}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: own, namespace: depot}
spec: {loadBalancerId: LOAD_BALANCER_ID, fallback: false, idleTimeoutSeconds: {http: 120}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: depot}
spec:
  gatewayClassName: depot
  infrastructure:
    parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: own}
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: stock, namespace: depot}
spec:
  parentRefs: [{name: edge}]
  rules:
    - matches: [{path: {value: /stock}}]
      backendRefs: [{name: stock, port: 80}]
