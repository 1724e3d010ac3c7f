apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oke-nlb}
spec: {controllerName: oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller}
status:
  conditions:
  - {lastTransitionTime: '2026-12-25T19:50:57Z', message: GatewayClass oke-nlb is accepted by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
---
apiVersion: v1
kind: Namespace
metadata: {name: games}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: arena}
  name: arena
  namespace: games
spec:
  containers:
  - env:
    - {name: UDP_ECHO_SERVER, value: '1'}
    - {name: UDP_PORT, value: '7777'}
    image: echo
    name: echo
  - image: echo
    name: health
    ports:
    - {containerPort: 9000}
status: {podIP: 10.244.0.7}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: lobby}
  name: lobby
  namespace: games
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.6}
---
apiVersion: v1
kind: Service
metadata: {name: arena, namespace: games}
spec:
  ports:
  - {port: 7000, protocol: UDP, targetPort: 7777}
  selector: {app: arena}
---
apiVersion: v1
kind: Service
metadata: {name: lobby, namespace: games}
spec:
  ports:
  - {port: 7000, protocol: TCP, targetPort: 8080}
  selector: {app: lobby}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: games}
spec: {loadBalancerId: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaa2zfr2k53kwnnmzylflneqlcauen67ugvb2hdkfgwmnhiini4wtqs}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/nlb-gateway-programming-revision: '1', oke-gateway-api.gemyago.github.io/nlb-id: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaa2zfr2k53kwnnmzylflneqlcauen67ugvb2hdkfgwmnhiini4wtqs,
    oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller: 'true'}
  finalizers: [oke-gateway-api.gemyago.github.io/nlb-gateway-programmed]
  name: edge
  namespace: games
spec:
  gatewayClassName: oke-nlb
  infrastructure:
    parametersRef: {group: oke-gateway-api.gemyago.github.io, kind: GatewayConfig, name: load-balancer}
  listeners:
  - allowedRoutes:
      namespaces: {from: Same}
    name: lobby-tcp
    port: 7000
    protocol: TCP
  - allowedRoutes:
      namespaces: {from: Same}
    name: arena-udp
    port: 7001
    protocol: UDP
  - allowedRoutes:
      namespaces: {from: Same}
    name: spare
    port: 7002
    protocol: TCP
status:
  addresses:
  - {type: IPAddress, value: 203.0.113.4}
  - {type: IPAddress, value: 10.0.20.1}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:51:02Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:51:04Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/nlb-tcproute-backendsets: bs_lobby_tcp}
  finalizers: [oke-gateway-api.gemyago.github.io/nlb-tcproute-programmed]
  name: lobby
  namespace: games
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: lobby-tcp}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: lobby, port: 7000, weight: 1}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: TCPRoute lobby accepted by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
      observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: Backend references resolved, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/nlb-udp-health-check-port: '9000', oke-gateway-api.gemyago.github.io/nlb-udproute-backendsets: bs_arena_udp}
  finalizers: [oke-gateway-api.gemyago.github.io/nlb-udproute-programmed]
  name: arena
  namespace: games
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: arena-udp}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: arena, port: 7000, weight: 1}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: UDPRoute arena accepted by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
      observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: Backend references resolved, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
