# A second group for alerts.yaml, if there is a fallback proxy.
groups:
  - name: troupe-fallback
    rules:
      # HAProxy starts only with the whole route table, so a Pod serves if both its ports can be scraped.
      - alert: TroupeFallbackIsDown
        expr: max by (job, namespace) (min by (job, namespace, pod) (up{$PROXY})) == 0 or absent(up{$PROXY})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Pod of the fallback proxy serves, so the rules that OCI does not hold get 502.
          description: Look at its Pods. Each one's /readyz says what it waits for.

      - alert: TroupeFallbackIsStale
        expr: >-
          min by (job, namespace, pod) (troupe_watch_up{$PROXY}) == 0
          or sum by (job, namespace, pod) (rate(troupe_reconcile_errors_total{$PROXY, kind="ProxyEngine"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} has not loaded some changes to routes or endpoints."
          description: >-
            A watch fails, HAProxy takes no changes, or a reload waits for old workers to end. The Pod's log says which.
            A route that HAProxy refuses holds back no other, and shows as TroupeRouteIsNotProgrammed.

      # TroupeBackendsAreUnhealthy is for a Service that has no healthy backend left.
      - alert: TroupeSomeBackendsAreUnhealthy
        expr: >-
          max by (job, namespace, backend, port) (troupe_fallback_service_endpoints{$PROXY, health="unhealthy"}) > 0
          and max by (job, namespace, backend, port) (troupe_fallback_service_endpoints{$PROXY, health="healthy"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} backends of Service {{ $labels.backend }} fail the proxy's health check on port {{ $labels.port }}."
          description: Kubernetes calls them ready, and the others carry their share. Look at those Pods, and at the network between them and the proxy.

      # The floor keeps a few failures on a quiet route from counting.
      - alert: TroupeRouteAnswers5xx
        expr: >-
          sum by (job, namespace, kind, route) (rate(troupe_fallback_route_requests_total{$PROXY, route!="", code="5xx"}[5m]))
          / sum by (job, namespace, kind, route) (rate(troupe_fallback_route_requests_total{$PROXY}[5m])) > 0.05
          and sum by (job, namespace, kind, route) (increase(troupe_fallback_route_requests_total{$PROXY, code="5xx"}[5m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to {{ $labels.kind }} {{ $labels.route }} get 5xx."
          description: The proxy's access log has each of them, and says whether a backend or the proxy answered, and why.

      # The leader renews it with 30 days to go.
      - alert: TroupeFallbackCertificateIsNotRenewed
        expr: max by (job, namespace, secret) (troupe_proxy_certificate_expiry_timestamp_seconds{$RELEASE}) - time() < 25 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The fallback proxy's certificate, in Secret {{ $labels.secret }}, is overdue for renewal.
          description: Once it expires, OCI cannot reach the proxy. The leader's log says why it cannot write the Secret.
