apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  name: postgres
spec:
  parentRefs: [{name: edge, sectionName: postgres}]
  rules:
    - backendRefs: [{name: postgres, port: 5432}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  name: dns
spec:
  parentRefs: [{name: edge, sectionName: dns-tcp}]
  rules:
    - backendRefs: [{name: dns, port: 53}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata:
  name: dns
  annotations:
    oke-gateway-api.jenyay.io/health-check-port: "8080"
spec:
  parentRefs: [{name: edge, sectionName: dns-udp}]
  rules:
    - backendRefs: [{name: dns, port: 53}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata:
  name: vault
spec:
  parentRefs: [{name: edge, sectionName: vault}]
  hostnames: [vault.example.com]
  rules:
    - backendRefs: [{name: vault, port: 8200}]
