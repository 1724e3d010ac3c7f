apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oke-alb}
spec: {controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller}
status:
  conditions:
  - {lastTransitionTime: '2026-12-25T19:50:57Z', message: GatewayClass oke-alb is accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
---
apiVersion: v1
kind: Namespace
metadata: {name: radio}
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: radio}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: site}
  name: site
  namespace: radio
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.4}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: stream}
  name: stream
  namespace: radio
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.5}
---
apiVersion: v1
kind: Service
metadata: {name: site, namespace: radio}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: site}
---
apiVersion: v1
kind: Service
metadata: {name: stream, namespace: radio}
spec:
  ports:
  - {port: 1935, protocol: TCP, targetPort: 8080}
  selector: {app: stream}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: radio}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaabspn5b7ke57n6rx27r6j5gvls6vpxcrlazohchdmig5ehxpgy3kz}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: radio-site-rev-320, oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true', secrets.oke-gateway-api.gemyago.github.io/3c99cbd7-d053-4092-aef1-e90b76b3246f: '320'}
  name: edge
  namespace: radio
spec:
  gatewayClassName: oke-alb
  infrastructure:
    parametersRef: {group: oke-gateway-api.gemyago.github.io, kind: GatewayConfig, name: load-balancer}
  listeners:
  - allowedRoutes:
      namespaces: {from: Same}
    name: http
    port: 80
    protocol: HTTP
  - allowedRoutes:
      namespaces: {from: Same}
    name: live
    port: 443
    protocol: TLS
    tls:
      certificateRefs:
      - {group: '', kind: Secret, name: site}
      mode: Terminate
status:
  addresses:
  - {type: IPAddress, value: 203.0.113.3}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:51:02Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:51:02Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_ec1acda8_radio_site, oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: site
  namespace: radio
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: site, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:13Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:13Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/alb-tlsroute-backendset: radio-stream-live, oke-gateway-api.gemyago.github.io/alb-tlsroute-resources: live/radio-stream-live}
  finalizers: [oke-gateway-api.gemyago.github.io/alb-tlsroute-programmed]
  name: stream
  namespace: radio
spec:
  hostnames: [live.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: live}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: stream, port: 1935, weight: 1}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: TLSRoute stream accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
      observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: Backend references resolved, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
