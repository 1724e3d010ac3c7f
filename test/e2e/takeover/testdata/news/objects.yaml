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
metadata: {name: news}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: site}
  name: site
  namespace: news
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.2}
---
apiVersion: v1
kind: Service
metadata: {name: site, namespace: news}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: site}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: news}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaaxhmgo2zsy4jnlfmj7rtu7wheclso46tgrd67gzos3enadkdizicp}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: '', oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true'}
  name: edge
  namespace: news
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
status:
  addresses:
  - {type: IPAddress, value: 203.0.113.1}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:51:01Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:51:02Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_e854e6d8_news_site, oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: site
  namespace: news
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: site, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /today}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:12Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
