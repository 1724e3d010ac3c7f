# The default values of the chart 0.2.0.
replicas: 2
image:
  repository: troupe
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
gateway:
  enabled: true
takeover:
  enabled: false
fallback:
  enabled: auto
  replicas: 2
  minReadySeconds: 60
  serviceType: ClusterIP
  networkPolicy:
    enabled: true
    trafficCIDRs: []
    metricsFrom: []
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      cpu: "2"
      memory: 1Gi
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
    - topologyKey: topology.kubernetes.io/zone
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
ec2:
  enabled: false
  secretName: ""
serviceAccount:
  annotations: {}
oci:
  auth: config-file
  region: ""
  secretName: oci-api-key
namespaces: []
console:
  enabled: true
  port: 8090
  actions: false
  tokenSecretName: ""
settings: {}
gatewayClass:
  create: false
  name: oci
  config: {}
crds:
  install: true
podDisruptionBudget:
  enabled: true
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    cpu: "2"
    memory: 512Mi
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podAnnotations: {}
podLabels: {}
env: []
volumes: []
volumeMounts: []
