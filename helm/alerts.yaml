# The spec of the PrometheusRule, kept out of templates/ because Prometheus uses Helm's braces too.
# templates/_monitoring.tpl fills in the words in capitals.
groups:
  - name: troupe
    rules:
      - alert: TroupeHasNoLeader
        expr: max by (job, namespace) (troupe_leader{$RELEASE}) == 0 or absent(troupe_leader{$RELEASE})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica leads, so load balancers do not follow their endpoints.
          description: Look at the replicas' Pods and logs, and at the Lease.

      - alert: TroupeCannotReachKubernetes
        expr: troupe_kubernetes_reachable{$RELEASE} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} cannot reach the API server."
          description: It cannot lead until it does. Its /readyz says what fails.

      - alert: TroupeWatchIsDown
        expr: troupe_watch_up{$RELEASE} == 0 or troupe_watch_age_seconds{$RELEASE} > $LONGEST_WATCH
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} sees no changes to {{ $labels.kind }} objects."
          description: Its /readyz says why. A missing permission is the usual cause.

      - alert: TroupeReconcilesFail
        expr: >-
          sum by (job, namespace, kind) (rate(troupe_reconcile_errors_total{$RELEASE}[10m]))
          / sum by (job, namespace, kind) (rate(troupe_reconciles_total{$RELEASE}[10m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the reconciles of {{ $labels.kind }} objects fail."
          description: The leader's log names the objects.

      - alert: TroupeActorIsQuarantined
        expr: max by (job, namespace, kind) (troupe_actors{$RELEASE, state="quarantined"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The actors of {{ $value }} {{ $labels.kind }} objects keep crashing.
          description: Changes to those objects are not applied. The log names them.

      - alert: TroupeOCIRequestsFail
        expr: >-
          sum by (job, namespace) (rate(troupe_oci_requests_total{$RELEASE, code!~"2.."}[10m]))
          / sum by (job, namespace) (rate(troupe_oci_requests_total{$RELEASE}[10m])) > 0.5
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to OCI fail."
          description: >-
            See troupe_oci_requests_total by code. 401 points to the credentials, 404 to the IAM
            policy, 429 to throttling, and none to the network.

      - alert: TroupeChangesAreSlow
        expr: >-
          sum by (job, namespace, change) (rate(troupe_change_to_programmed_seconds_sum{$RELEASE}[30m]))
          / sum by (job, namespace, change) (rate(troupe_change_to_programmed_seconds_count{$RELEASE}[30m])) > 300
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Changes ({{ $labels.change }}) take {{ $value | humanizeDuration }} on average to reach a load balancer.
          description: A load balancer takes one write at a time. Look for failing work requests, or spread the routes over more Gateways.

      - alert: TroupeBackendsAreUnhealthy
        expr: min by (job, namespace, load_balancer, backend, port) (troupe_service_healthy{$RELEASE}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Every backend of Service {{ $labels.backend }} fails its health check on port {{ $labels.port }}.
          description: Its requests fail. The Programmed condition of its routes says whose check it is, and what to look at.

      # Every replica has these two gauges, so a failover leaves no gap. One that has lost a watch is out of date.
      - alert: TroupeRouteIsNotProgrammed
        expr: >-
          min by (job, namespace, kind, route)
          (troupe_route_not_programmed{$RELEASE} and on (pod) troupe_kubernetes_reachable{$RELEASE} == 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.route }} is not Programmed."
          description: Its requests fail, or follow its older rules. Its Programmed condition says why.

      - alert: TroupeCertificateExpiresSoon
        expr: >-
          min by (job, namespace, gateway, secret)
          (troupe_certificate_expiry_timestamp_seconds{$RELEASE} and on (pod) troupe_kubernetes_reachable{$RELEASE} == 1)
          - time() < $CERTIFICATE_DAYS * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The certificate in Secret {{ $labels.secret }}, of Gateway {{ $labels.gateway }},
            {{ if gt $value 0.0 }}expires in {{ $value | humanizeDuration }}{{ else }}has expired{{ end }}.
          description: Put a new one in the Secret. If cert-manager issues it, look at the Certificate's status.

      # Pinned slots are those in use, less any that the fallback proxy could free by taking their rules.
      - alert: TroupeLoadBalancerIsNearlyFull
        expr: >-
          max by (job, namespace, load_balancer, limit)
          (troupe_load_balancer_slots_pinned{$RELEASE} / troupe_load_balancer_slots_limit{$RELEASE}) > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.load_balancer }} uses {{ $value | humanizePercentage }} of its {{ $labels.limit }} for what only OCI can serve."
          description: What does not fit is refused, or for backends left out. Move some routes to another load balancer, or have Oracle raise the limit and set it in GatewayConfig.
