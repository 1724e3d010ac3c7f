# A Gateway on a load balancer that you already have. Troupe adds its own listeners,
# policies and backend sets, leaves the rest alone, and never deletes the load balancer.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata:
  name: existing
spec:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.replace-me
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: existing
spec:
  gatewayClassName: oci
  # This overrides the class's config.
  infrastructure:
    parametersRef:
      group: oke-gateway-api.jenyay.io
      kind: GatewayConfig
      name: existing
  listeners:
    - name: http
      protocol: HTTP
      port: 80
