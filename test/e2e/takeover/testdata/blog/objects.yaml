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
metadata: {name: blog}
---
apiVersion: v1
kind: Namespace
metadata: {name: library}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: archive}
  name: archive
  namespace: blog
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.16}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: posts}
  name: posts
  namespace: blog
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.15}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: books}
  name: books
  namespace: library
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.17}
---
apiVersion: v1
kind: Service
metadata: {name: archive, namespace: blog}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: archive}
---
apiVersion: v1
kind: Service
metadata: {name: posts, namespace: blog}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: posts}
---
apiVersion: v1
kind: Service
metadata: {name: books, namespace: library}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: books}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: blog}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaall4lnuoubx56nuclm4jnmhv7rmwhp5s3d7v75cxkqgm756v2qyzm}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: '', oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true'}
  name: edge
  namespace: blog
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
  - {type: IPAddress, value: 203.0.113.2}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_b8be0a5f_blog_borrowed,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: borrowed
  namespace: blog
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: books, namespace: library, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /books}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:33Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:33Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_bad67b43_blog_posts, oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: posts
  namespace: blog
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: posts, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /posts}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:31Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:32Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_b4d85d2b_blog_rewritten,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: rewritten
  namespace: blog
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: archive, port: 8080, weight: 1}
    filters:
    - type: URLRewrite
      urlRewrite:
        path: {replacePrefixMatch: /, type: ReplacePrefixMatch}
    matches:
    - path: {type: PathPrefix, value: /archive}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:32Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:32Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_0f3f84b5_library_guest,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: guest
  namespace: library
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, namespace: blog}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: books, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /loans}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:33Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:33Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge, namespace: blog}
