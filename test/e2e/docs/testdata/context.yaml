# What the manual's examples refer to, besides the samples.
apiVersion: v1
kind: Service
metadata: {name: cart}
spec: {ports: [{port: 9000}]}
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec: {ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata: {name: vault}
spec: {ports: [{port: 8200}]}
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec: {ports: [{port: 53, protocol: UDP}]}
---
# The class and its config, as the chart makes them.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: oci}
spec:
  controllerName: oke-gateway-api.jenyay.io/load-balancer
  parametersRef: {group: "", kind: ConfigMap, namespace: troupe-system, name: troupe}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: troupe, namespace: troupe-system}
data:
  compartmentId: ocid1.compartment.oc1..replace-me
  subnetIds: "- ocid1.subnet.oc1.iad.replace-me"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: backends}
data:
  ca.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhjCCASugAwIBAgIUIN43IowVVEPr6Sh4m/tkbc+eEKUwCgYIKoZIzj0EAwIw
    FzEVMBMGA1UEAwwMR29sZGVuIHRlc3RzMCAXDTI2MTIzMTE2MDM0OVoYDzIxMjYx
    MjA3MTYwMzQ5WjAXMRUwEwYDVQQDDAxHb2xkZW4gdGVzdHMwWTATBgcqhkjOPQIB
    BggqhkjOPQMBBwNCAASgntEx5f5DPPESQvSMZcbGHwumq/OztLPc0WeJc97By0uC
    5iSVjq8MS5t8dvcCztfwrdrMWOcy2KHMzBuileQJo1MwUTAdBgNVHQ4EFgQUkV1D
    B/qRDMq+bFzTetEnUSpPSukwHwYDVR0jBBgwFoAUkV1DB/qRDMq+bFzTetEnUSpP
    SukwDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQDAgNJADBGAiEA6UvOfnTvRwvP
    4f+9gsDL/cBcYDY7gynO4PDDDv9dlMICIQDStSD0OR6Lw5hy/cpMG/kfM/U6ctv8
    O4FM5EC4uA2KyQ==
    -----END CERTIFICATE-----
