apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oke-alb}
spec: {controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller}
status:
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:09Z', message: GatewayClass oke-alb is accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
---
apiVersion: v1
kind: Namespace
metadata: {name: mixed}
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: mixed}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: orders}
  name: orders
  namespace: mixed
spec:
  containers:
  - env:
    - {name: GRPC_ECHO_SERVER, value: '1'}
    image: echo
    name: echo
status: {podIP: 10.244.0.23}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: site}
  name: site
  namespace: mixed
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.22}
---
apiVersion: v1
kind: Service
metadata: {name: orders, namespace: mixed}
spec:
  ports:
  - {port: 3000, protocol: TCP, targetPort: 3000}
  selector: {app: orders}
---
apiVersion: v1
kind: Service
metadata: {name: site, namespace: mixed}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: site}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: mixed}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaa2ioojmh37z4l26rts7awfk35x3orslsztpxakh5r742romvzhtab}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: mixed-site-rev-493, oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true', secrets.oke-gateway-api.gemyago.github.io/1dfbe1b6-b855-4026-91ba-ecd415f118b2: '493'}
  name: edge
  namespace: mixed
spec:
  gatewayClassName: oke-alb
  infrastructure:
    parametersRef: {group: oke-gateway-api.gemyago.github.io, kind: GatewayConfig, name: load-balancer}
  listeners:
  - allowedRoutes:
      namespaces: {from: Same}
    name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs:
      - {group: '', kind: Secret, name: site}
      mode: Terminate
      options: {oci.oraclecloud.com/cipher-suite-name: oci-default-http2-ssl-cipher-suite-v1}
status:
  addresses:
  - {type: IPAddress, value: 203.0.113.5}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:20Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:45:20Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: https/p0000_ae99d044_mixed_site,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: site
  namespace: mixed
spec:
  hostnames: [api.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: site, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:35Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:35Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/grpc-route-programmed-lb-policy-rules: https/p0000_a670bdfa_grpc_mixed_orders,
    oke-gateway-api.gemyago.github.io/grpc-route-programming-revision: '2'}
  finalizers: [oke-gateway-api.gemyago.github.io/grpc-route-programmed]
  name: orders
  namespace: mixed
spec:
  hostnames: [api.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: orders, port: 3000, weight: 1}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
