# A ConfigMap serves as a config, with each value as text.
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  compartmentId: ocid1.compartment.oc1..shop
  subnetIds: ocid1.subnet.oc1.iad.a, ocid1.subnet.oc1.iad.b
  isPrivate: "true"
  maximumBandwidthInMbps: "200"
  freeformTags: "{team: shop}"
  limits: "{backendSets: 32}"
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: '', kind: ConfigMap, name: web}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: misspelt}
data:
  subnetId: ocid1.subnet.oc1.iad.a
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: misspelt}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: '', kind: ConfigMap, name: misspelt}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: wrong-value}
data:
  loadBalancerId: ocid1.loadbalancer.oc1.iad.a
  backendMode: Pods
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: wrong-value}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: '', kind: ConfigMap, name: wrong-value}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: wrong-type}
data:
  isPrivate: maybe
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: wrong-type}
spec:
  gatewayClassName: oci
  infrastructure:
    parametersRef: {group: '', kind: ConfigMap, name: wrong-type}
  listeners:
    - {name: http, port: 80, protocol: HTTP}
