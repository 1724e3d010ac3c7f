# Every case has these besides its own objects. The endpoints are not Pods, so OCI may send straight
# to them.
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  ports: [{name: http, port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: shop, labels: {kubernetes.io/service-name: shop}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [10.0.1.1]}, {addresses: [10.0.1.2]}]
---
apiVersion: v1
kind: Service
metadata: {name: cart}
spec:
  ports: [{name: http, port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: cart, labels: {kubernetes.io/service-name: cart}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [10.0.2.1]}]
---
apiVersion: v1
kind: Service
metadata: {name: next}
spec:
  ports: [{name: http, port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: next, labels: {kubernetes.io/service-name: next}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [10.0.3.1]}]
---
apiVersion: v1
kind: Service
metadata: {name: idle}
spec:
  ports: [{name: http, port: 80}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ca}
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
