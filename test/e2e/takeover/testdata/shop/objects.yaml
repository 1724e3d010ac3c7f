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
metadata: {name: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: server, namespace: shop}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: shop}
type: kubernetes.io/tls
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ca, namespace: shop}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: admin}
  name: admin
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.9}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: advice}
  name: advice
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.11}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: beta}
  name: beta
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.6}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: cart}
  name: cart
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.3}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: front}
  name: front
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.2}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: images}
  name: images
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.13}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: login}
  name: login
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.5}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: mobile}
  name: mobile
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.7}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: partners}
  name: partners
  namespace: shop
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
  labels: {app: payments}
  name: payments
  namespace: shop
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
status: {podIP: 10.244.0.12}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: retired}
  name: retired
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.14}
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: search}
  name: search
  namespace: shop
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
  labels: {app: status}
  name: status
  namespace: shop
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - {containerPort: 8080}
status: {podIP: 10.244.0.10}
---
apiVersion: v1
kind: Service
metadata: {name: admin, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: admin}
---
apiVersion: v1
kind: Service
metadata: {name: beta, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: beta}
---
apiVersion: v1
kind: Service
metadata: {name: cart, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: cart}
---
apiVersion: v1
kind: Service
metadata: {name: front, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: front}
---
apiVersion: v1
kind: Service
metadata: {name: images, namespace: shop}
spec:
  ports:
  - {port: 80, protocol: TCP, targetPort: 8080}
  selector: {app: images}
---
apiVersion: v1
kind: Service
metadata: {name: login, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: login}
---
apiVersion: v1
kind: Service
metadata: {name: mobile, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: mobile}
---
apiVersion: v1
kind: Service
metadata: {name: partners, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: partners}
---
apiVersion: v1
kind: Service
metadata: {name: payments, namespace: shop}
spec:
  ports:
  - {port: 8443, protocol: TCP, targetPort: 8443}
  selector: {app: payments}
---
apiVersion: v1
kind: Service
metadata: {name: recommendations-for-returning-customers, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: advice}
---
apiVersion: v1
kind: Service
metadata: {name: retired, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: retired}
---
apiVersion: v1
kind: Service
metadata: {name: search, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: search}
---
apiVersion: v1
kind: Service
metadata: {name: status, namespace: shop}
spec:
  ports:
  - {port: 8080, protocol: TCP, targetPort: 8080}
  selector: {app: status}
---
apiVersion: oke-gateway-api.gemyago.github.io/v1
kind: GatewayConfig
metadata: {name: load-balancer, namespace: shop}
spec: {loadBalancerId: ocid1.loadbalancer.oc1.emu-1.aaaaaaaad3mure3upa6ealo3frinitkduwf2twsqam5z6arkghyxxxem3r5l}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/backend-tls-policy-compartments: ocid1.compartment.oc1..sandbox}
  finalizers: [oke-gateway-api.gemyago.github.io/backend-tls-policy-programmed]
  name: payments
  namespace: shop
spec:
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
  targetRefs:
  - {group: '', kind: Service, name: payments}
  validation:
    caCertificateRefs:
    - {group: '', kind: ConfigMap, name: ca}
    hostname: payments.example.com
status:
  ancestors:
  - ancestorRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge, namespace: shop}
    conditions:
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: OCI backend TLS is configured with CA-chain validation only; hostname/SAN
        validation is disabled by explicit option., observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: BackendTLSPolicy references are resolved., observedGeneration: 1,
      reason: ResolvedRefs, status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/gateway-programmed-certificates: shop-site-rev-308, oke-gateway-api.gemyago.github.io/gateway-programming-revision: '2',
    oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller: 'true', secrets.oke-gateway-api.gemyago.github.io/2a3e8477-cc9f-430a-bdf2-844fa63e143c: '308'}
  name: edge
  namespace: shop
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
    name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs:
      - {group: '', kind: Secret, name: site}
      mode: Terminate
  - allowedRoutes:
      namespaces: {from: Same}
    name: https-admin
    port: 8443
    protocol: HTTPS
    tls:
      certificateRefs:
      - {group: '', kind: Secret, name: site}
      mode: Terminate
      options: {oci.oraclecloud.com/cipher-suite-name: oci-tls-12-13-wider-ssl-cipher-suite-v1, oci.oraclecloud.com/tls-protocols: 'TLSv1.2,TLSv1.3'}
status:
  addresses:
  - {type: IPAddress, value: 203.0.113.1}
  conditions:
  - {lastTransitionTime: '2026-12-25T19:45:18Z', message: Gateway edge accepted by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Accepted, status: 'True', type: Accepted}
  - {lastTransitionTime: '2026-12-25T19:45:19Z', message: Gateway edge programmed by oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller,
    observedGeneration: 1, reason: Programmed, status: 'True', type: Programmed}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: https-admin/p0000_55403166_shop_admin,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: admin
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https-admin}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: admin, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /admin}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:31Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:31Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: 'http/p0000_83bf827d_shop_cart,http/p0001_d7991008_shop_cart_session,https/p0000_83bf827d_shop_cart,https/p0001_d7991008_shop_cart_session',
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: cart
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: cart, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /cart}
  - backendRefs:
    - {group: '', kind: Service, name: login, port: 8080, weight: 1}
    matches:
    - path: {type: Exact, value: /login}
    - path: {type: Exact, value: /logout}
    name: session
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: http/p0000_73fae7d1_shop_images,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: images
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: images, port: 80, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /images}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: https/p0000_6e9da647_shop_payments,
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: payments
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: payments, port: 8443, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /pay}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: 'http/p0000_5fcbb19469c88cng_customers,https/p0000_5fcbb19469c88cng_customers',
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: personalised-recommendations-and-offers
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: recommendations-for-returning-customers, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /advice}
    name: returning-customers
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: 'http/p0000_2715821c_shop_search,https/p0000_2715821c_shop_search',
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: search
  namespace: shop
spec:
  hostnames: [shop.example.com, www.example.com]
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: search, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /search}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: 'http/p0000_e8e53ca7_shop_status,https/p0000_e8e53ca7_shop_status,https-admin/p0000_e8e53ca7_shop_status',
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: status
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: status, port: 8080, weight: 1}
    matches:
    - path: {type: Exact, value: /status}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:30Z', message: Route accepted by edge, observedGeneration: 1, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:31Z', message: Route programmed by edge, observedGeneration: 1, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations: {oke-gateway-api.gemyago.github.io/http-route-programmed-lb-policy-rules: 'http/p0000_f16fb6e0_shop_store_beta,http/p0001_8c71f5f6_shop_store,http/p0002_a5b94104_shop_store,http/p0003_0bd1d095_shop_store,https/p0000_f16fb6e0_shop_store_beta,https/p0001_8c71f5f6_shop_store,https/p0002_a5b94104_shop_store,https/p0003_0bd1d095_shop_store',
    oke-gateway-api.gemyago.github.io/http-route-programming-revision: '5'}
  finalizers: [oke-gateway-api.gemyago.github.io/http-route-programmed]
  name: store
  namespace: shop
spec:
  parentRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  rules:
  - backendRefs:
    - {group: '', kind: Service, name: beta, port: 8080, weight: 1}
    matches:
    - headers:
      - {name: x-channel, type: Exact, value: beta}
      path: {type: PathPrefix, value: /}
    name: beta
  - backendRefs:
    - {group: '', kind: Service, name: mobile, port: 8080, weight: 1}
    matches:
    - headers:
      - {name: x-client, type: RegularExpression, value: ^mobile-.*}
      path: {type: PathPrefix, value: /}
  - backendRefs:
    - {group: '', kind: Service, name: partners, port: 8080, weight: 1}
    matches:
    - headers:
      - {name: x-origin, type: RegularExpression, value: \.partner\.test$}
      path: {type: PathPrefix, value: /}
  - backendRefs:
    - {group: '', kind: Service, name: front, port: 8080, weight: 1}
    matches:
    - path: {type: PathPrefix, value: /}
status:
  parents:
  - conditions:
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route accepted by edge, observedGeneration: 2, reason: Accepted,
      status: 'True', type: Accepted}
    - {lastTransitionTime: '2026-12-25T19:45:29Z', message: Route programmed by edge, observedGeneration: 2, reason: ResolvedRefs,
      status: 'True', type: ResolvedRefs}
    controllerName: oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
