# OCI carries gRPC only over TLS. The Secret is yours to make: see docs/grpc.md.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: api
spec:
  gatewayClassName: oci
  listeners:
    - name: grpc
      protocol: HTTPS
      port: 443
      hostname: api.example.com
      tls:
        certificateRefs:
          - name: api-tls
