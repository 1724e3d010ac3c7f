apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: store
spec:
  gatewayClassName: oci
  listeners:
    - name: http
      protocol: HTTP
      port: 80
