# A Service with weight 0 gets nothing.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: store
spec:
  parentRefs:
    - name: store
  rules:
    - backendRefs:
        - name: stable
          port: 80
          weight: 0
        - name: canary
          port: 80
          weight: 100
