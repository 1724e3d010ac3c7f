apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: rpc
spec:
  parentRefs:
    - name: api
  rules:
    - matches:
        - method:
            service: gateway_api_conformance.echo_basic.grpcecho.GrpcEcho
      backendRefs:
        - name: rpc
          port: 443
---
# A GRPC listener reaches its backends only over TLS.
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  name: rpc
spec:
  targetRefs:
    - group: ""
      kind: Service
      name: rpc
  validation:
    hostname: rpc.internal
    caCertificateRefs:
      - group: ""
        kind: ConfigMap
        name: rpc-ca
  options:
    # OCI checks who signed a backend's certificate, and not the hostname above. This accepts that.
    oci.oraclecloud.com/backend-hostname-validation: Disabled
