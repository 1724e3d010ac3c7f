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
metadata: {name: vault}
---
apiVersion: v1
kind: Secret
metadata: {name: server, namespace: vault}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: plain}
  name: plain
  namespace: vault
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.8}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: sealed}
  name: sealed
  namespace: vault
spec:
  containers:
  - env:
    - {name: TLS_SERVER_CERT, value: /tls/tls.crt}
    - {name: TLS_SERVER_PRIVKEY, value: /tls/tls.key}
    image: echo
    name: echo
    volumeMounts:
    - {mountPath: /tls, name: tls}
  volumes:
  - name: tls
    secret: {secretName: server}
status: {podIP: 10.244.0.9}
---
apiVersion: v1
kind: Service
metadata: {name: plain, namespace: vault}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: plain}
---
apiVersion: v1
kind: Service
metadata: {name: sealed, namespace: vault}
spec:
  ports:
  - {port: 8443, protocol: TCP, targetPort: 8443}
  selector: {app: sealed}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: vault}
spec: {loadBalancerId: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaaqoydmwfrb476y77bgf3tpbp5gls7aongbebhozyveijnbdhguhqz}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller: 'true'}
  name: edge
  namespace: vault
spec:
  gatewayClassName: oke-nlb
  infrastructure:
    parametersRef: {group: oke-gateway-api.gemyago.github.io, kind: GatewayConfig, name: load-balancer}
  listeners:
  - allowedRoutes:
      namespaces: {from: Same}
    name: plain
    port: 80
    protocol: TCP
  - allowedRoutes:
      namespaces: {from: Same}
    name: sealed
    port: 443
    protocol: TLS
    tls: {mode: Passthrough}
status:
  conditions:
  - {lastTransitionTime: '2026-12-25T19:51:04Z', message: listener sealed uses unsupported protocol TLS for OCI Network Load
      Balancer, observedGeneration: 1, reason: Invalid, status: 'False', type: Accepted}
  - {lastTransitionTime: '1970-01-01T00:00:00Z', message: Waiting for controller, reason: Pending, status: Unknown, type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: sealed, namespace: vault}
spec:
  hostnames: [vault.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: sealed}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: sealed, port: 8443, weight: 1}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/nlb-tcproute-backendsets: bs_plain}
  finalizers: [oke-gateway-api.gemyago.github.io/nlb-tcproute-programmed]
  name: plain
  namespace: vault
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: plain}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: plain, port: 8080, weight: 1}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:51:13Z', message: TCPRoute plain accepted by oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller,
      observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:51:13Z', message: Backend references resolved, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
