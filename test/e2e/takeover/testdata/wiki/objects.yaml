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
metadata: {name: wiki}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: drafts}
  name: drafts
  namespace: wiki
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.20}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: history}
  name: history
  namespace: wiki
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.19}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: pages}
  name: pages
  namespace: wiki
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.18}
---
apiVersion: v1
kind: Service
metadata: {name: drafts, namespace: wiki}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: drafts}
---
apiVersion: v1
kind: Service
metadata: {name: history, namespace: wiki}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: history}
---
apiVersion: v1
kind: Service
metadata: {name: pages, namespace: wiki}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: pages}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: wiki}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaa6c7t6cf2zhilvq7alnedenca56bfdf7hgh4od2t6jj5ivnc4ggzp}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: '', oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true'}
  name: edge
  namespace: wiki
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
  - {type: IPAddress, value: 203.0.113.3}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: drafts, namespace: wiki}
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: drafts, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /drafts}
      queryParams:
      - {name: mine, type: Exact, value: '1'}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:35Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_363a698a_wiki_pages, oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: pages
  namespace: wiki
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: pages, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /pages}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:34Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:34Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_f86b8383_wiki_rewritten,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: rewritten
  namespace: wiki
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: history, port: 8080, weight: 1}
    filters:
    - type: URLRewrite
      urlRewrite:
        path: {replacePrefixMatch: /, type: ReplacePrefixMatch}
    matches:
    - path: {type: PathPrefix, value: /history}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:34Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:35Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
