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
metadata: {name: rpc}
---
apiVersion: v1
kind: Secret
metadata: {name: server, namespace: rpc}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: rpc}
type: kubernetes.io/tls
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ca, namespace: rpc}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: orders}
  name: orders
  namespace: rpc
spec:
  containers:
  - env:
    - {name: TLS_SERVER_CERT, value: /tls/tls.crt}
    - {name: TLS_SERVER_PRIV_KEY, value: /tls/tls.key}
    - {name: GRPC_ECHO_SERVER, value: '1'}
    image: echo
    name: echo
    volumeMounts:
    - {mountPath: /tls, name: tls}
  volumes:
  - name: tls
    secret: {secretName: server}
status: {podIP: 10.244.0.21}
---
apiVersion: v1
kind: Service
metadata: {name: orders, namespace: rpc}
spec:
  ports:
  - {port: 8443, protocol: TCP, targetPort: 8443}
  selector: {app: orders}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: rpc}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaacgvnyh6w7rob3t2crqltckjb4dq6v3iri5bh7y72th6tvzyydrqz}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/backend-tls-policy-compartments: ocid1.compartment.oc1..sandbox}
  finalizers: [oke-gateway-api.gemyago.github.io/backend-tls-policy-programmed]
  name: orders
  namespace: rpc
spec:
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
  targetRefs:
  - {group: '', kind: Service, name: orders}
  validation:
    caCertificateRefs:
    - {group: '', kind: ConfigMap, name: ca}
    hostname: orders.example.com
status:
  ancestors:
  - ancestorRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge, namespace: rpc}
    conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: OCI backend TLS is configured with CA-chain validation only; hostname/SAN
        validation is disabled by explicit option., observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: BackendTLSPolicy references are resolved., observedGeneration: 1,
      reason: ResolvedRefs, status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: rpc-site-rev-481, oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true', secrets.oke-gateway-api.gemyago.github.io/91775df9-8f9c-4e45-856f-1aec2bccb612: '481'}
  name: edge
  namespace: rpc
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
  - {type: IPAddress, value: 203.0.113.4}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/grpc-route-programmed-lb-policy-rules: https/p0000_d07c9a1a_grpc_rpc_orders,
    oke-gateway-api.gemyago.github.io/grpc-route-programming-revision: '2'}
  finalizers: [oke-gateway-api.gemyago.github.io/grpc-route-programmed]
  name: orders
  namespace: rpc
spec:
  hostnames: [api.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: orders, port: 8443, weight: 1}
    matches:
    - method: {service: gateway_api_conformance.echo_basic.grpcecho.GrpcEcho, type: Exact}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
