# Once per cluster: a class whose Gateways each get a new load balancer.
# Put in your own OCIDs. The sandbox already has such a class.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: oci
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
  parametersRef:
    group: oke-gateway-api.jenyay.io
    kind: GatewayConfig
    name: defaults
    namespace: troupe-system
---
# `kubectl explain gatewayconfig.spec` describes every field.
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata:
  name: defaults
  namespace: troupe-system
spec:
  compartmentId: ocid1.compartment.oc1..replace-me
  subnetIds:
    - ocid1.subnet.oc1.iad.replace-me
  minimumBandwidthInMbps: 10
  maximumBandwidthInMbps: 100
  # isPrivate: true
  # networkSecurityGroupIds: [ocid1.networksecuritygroup.oc1.iad.replace-me]
