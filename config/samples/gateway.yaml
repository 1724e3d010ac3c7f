# One OCI load balancer. Its class says where to create it: see setup/.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: web
spec:
  gatewayClassName: oci
  listeners:
    - name: http
      protocol: HTTP
      port: 80
