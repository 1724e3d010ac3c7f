apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: oci-network
  listeners:
    - {name: postgres, port: 5432, protocol: TCP}
    - {name: dns-tcp, port: 53, protocol: TCP}
    - {name: dns-udp, port: 53, protocol: UDP}
    - {name: vault, port: 443, protocol: TLS, tls: {mode: Passthrough}}
