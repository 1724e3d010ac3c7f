# How the load balancer checks the Service's Pods, and chooses among them.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata:
  name: shop
spec:
  targetRefs:
    - group: ""
      kind: Service
      name: shop
  healthCheck:
    protocol: HTTP
    path: /health
    intervalSeconds: 5
    retries: 2
  algorithm: LeastConnections
