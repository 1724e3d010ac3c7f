apiVersion: v1
kind: Namespace
metadata:
  name: arcade
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: lobby
  name: lobby
  namespace: arcade
spec:
  containers:
  - image: echo
    name: echo
    ports:
    - containerPort: 8080
status:
  podIP: 10.244.0.9
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: arena
  name: arena
  namespace: arcade
spec:
  containers:
  - env:
    - name: UDP_ECHO_SERVER
      value: "1"
    - name: UDP_PORT
      value: "7777"
    image: echo
    name: echo
    ports:
    - containerPort: 7777
      protocol: UDP
status:
  podIP: 10.244.0.10
---
apiVersion: v1
kind: Service
metadata:
  name: lobby
  namespace: arcade
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: lobby
---
apiVersion: v1
kind: Service
metadata:
  name: arena
  namespace: arcade
spec:
  ports:
  - port: 7777
    protocol: UDP
  selector:
    app: arena
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  annotations:
    oke-gateway-api.jenyay.io/load-balancer: '{"id":"ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaaqgqktjq2qqpandfpodnchkxwr5xprlx2k3o3sytbafd4jh2amijy","origin":"created","controller":"oke-gateway-api.jenyay.io/network-load-balancer","gatewayUid":"ab293cfe-1150-4b57-9c33-4466a3a22242","creation":{"compartmentId":"ocid1.compartment.oc1..sandbox","serial":1}}'
  finalizers:
  - oke-gateway-api.jenyay.io/load-balancer
  name: edge
  namespace: arcade
  uid: ab293cfe-1150-4b57-9c33-4466a3a22242
spec:
  gatewayClassName: oci-network
  listeners:
  - allowedRoutes:
      namespaces:
        from: Same
    name: lobby
    port: 7000
    protocol: TCP
  - allowedRoutes:
      namespaces:
        from: Same
    name: arena
    port: 7001
    protocol: UDP
status:
  addresses:
  - type: IPAddress
    value: 203.0.113.4
  attachedListenerSets: 0
  conditions:
  - lastTransitionTime: "2026-12-30T07:30:01Z"
    message: the Gateway is valid
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Accepted
  - lastTransitionTime: "2026-12-30T07:30:03Z"
    message: served by ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaaqgqktjq2qqpandfpodnchkxwr5xprlx2k3o3sytbafd4jh2amijy
    observedGeneration: 1
    reason: Programmed
    status: "True"
    type: Programmed
  listeners:
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:30:03Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: lobby
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: TCPRoute
  - attachedRoutes: 1
    conditions:
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: the listener is valid
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:30:03Z"
      message: OCI listens on this port
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    name: arena
    supportedKinds:
    - group: gateway.networking.k8s.io
      kind: UDPRoute
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  name: lobby
  namespace: arcade
spec:
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    sectionName: lobby
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: lobby
      port: 80
      weight: 1
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:30:03Z"
      message: OCI has the rules and their backends
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    controllerName: oke-gateway-api.jenyay.io/network-load-balancer
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
      sectionName: lobby
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata:
  name: arena
  namespace: arcade
spec:
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    sectionName: arena
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: arena
      port: 7777
      weight: 1
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: the route is attached
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - lastTransitionTime: "2026-12-30T07:30:01Z"
      message: all references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - lastTransitionTime: "2026-12-30T07:30:03Z"
      message: OCI has the rules and their backends, but it cannot tell which of them
        are healthy, as it has no TCP port to check
      observedGeneration: 1
      reason: Programmed
      status: "True"
      type: Programmed
    controllerName: oke-gateway-api.jenyay.io/network-load-balancer
    parentRef:
      group: gateway.networking.k8s.io
      kind: Gateway
      name: edge
      sectionName: arena
