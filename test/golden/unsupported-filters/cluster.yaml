# Neither OCI nor the proxy has these, so the rules fail closed.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: mirror}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /mirror}}]
      backendRefs:
        - name: shop
          port: 80
          filters:
            - type: RequestMirror
              requestMirror: {backendRef: {name: next, port: 80}}
    - matches: [{path: {value: /fine}}]
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: extension}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /extension}}]
      filters:
        - type: ExtensionRef
          extensionRef: {group: example.com, kind: Auth, name: a}
      backendRefs: [{name: shop, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: backend}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /backend}}]
      backendRefs:
        - name: shop
          port: 80
          filters:
            - type: RequestRedirect
              requestRedirect: {hostname: a.internal}
