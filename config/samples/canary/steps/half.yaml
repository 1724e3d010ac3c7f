# Only the weights differ from ../route.yaml, so this is one write to OCI.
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
          weight: 50
        - name: canary
          port: 80
          weight: 50
