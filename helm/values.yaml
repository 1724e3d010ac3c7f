# docs/reference/helm-values.md explains each value, and values.schema.json checks it.
# After helm upgrade --reuse-values a new value is missing, so the templates must do without it.

# One replica leads. The others stand by with warm caches.
replicas: 2

image:
  # Required: the full name, with its registry, such as iad.ocir.io/my-tenancy/troupe.
  repository: ""
  # If empty and there is no digest, the chart's appVersion.
  tag: ""
  # Such as sha256:4f53…, which pins the image whatever the tag says.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

gateway:
  # If false, Troupe needs neither OCI nor the Gateway API, and ignores oci and gatewayClass.
  enabled: true

takeover:
  # Takes over the Gateways of oke-gateway-api, once that has stopped. See docs/migration.md.
  enabled: false

# An HAProxy behind the load balancers, for the rules that OCI cannot serve or has no room for.
fallback:
  # true, false, or auto, which is true unless takeover.enabled is.
  enabled: auto
  # Refuses an uninstall, an upgrade or a rollback that would remove the proxy while Gateways use it.
  deleteProtection: true
  replicas: 2
  # A HorizontalPodAutoscaler, in place of replicas. It needs the metrics server.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    # The CPU that a Pod should use on average. Raise resources.requests.cpu to match.
    targetCPU: 500m
    # Fields of scaleUp and scaleDown, in place of the chart's own.
    behavior: {}
  # A further wait for each new Pod in a rollout, once every load balancer finds it healthy.
  minReadySeconds: 0
  # NodePort for load balancers with backendMode: NodePort.
  serviceType: ClusterIP
  networkPolicy:
    enabled: true
    # Limits who may connect, such as to the load balancers' subnets. The proxy itself believes no other source.
    trafficCIDRs: []
    # The peers that may scrape. If empty: any Pod with serviceMonitor.enabled, and none without.
    metricsFrom: []
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      # This also sets the number of threads.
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
  # If empty, these four are the controller's; of its affinity, only nodeAffinity.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

ec2:
  # Keeps an EC2 instance for each Ec2Instance.
  enabled: false
  # A Secret of AWS_* variables. If empty, credentials come from the ServiceAccount or the node.
  secretName: ""

serviceAccount:
  # Such as eks.amazonaws.com/role-arn.
  annotations: {}

oci:
  # config-file, instance-principal or workload-identity.
  auth: config-file
  # Required with workload-identity. If empty, that of the credentials.
  region: ""
  # For config-file: the Secret that is mounted at /etc/oci, with the keys config and key.pem.
  secretName: oci-api-key

# The namespaces to serve, beside the release's. Permissions narrow to match. If empty, all.
namespaces: []

console:
  enabled: true
  # On the Pod's loopback address, for kubectl port-forward.
  port: 8090
  # Allows "reconcile now" and "restart actor".
  actions: false
  # A Secret with the key token. The console then listens on every address, and requires that token.
  tokenSecretName: ""

# Any other setting that `troupe settings` lists, such as log-format: json.
settings: {}

gatewayClass:
  create: false
  name: oci
  # The class's defaults: the fields of a GatewayConfig's spec, such as compartmentId and subnetIds.
  config: {}

crds:
  # Turn it off for every release in a cluster but one.
  install: true

podDisruptionBudget:
  enabled: true

# These two need the Prometheus Operator, which finds them by their labels.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # The alert for a listener's certificate fires this many days before it expires.
  certificateExpiryDays: 14

# A ConfigMap for Grafana's sidecar, which finds it by its labels.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
  # If empty, the release's.
  namespace: ""

# The rest goes into the controller's Pods as it is.

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    # This also sets the number of threads.
    cpu: "2"
    memory: 1Gi

# A constraint with no labelSelector selects this release's Pods.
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
