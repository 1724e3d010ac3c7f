# A second group for alerts.yaml, if there is a fallback proxy. The template puts in the labels of its series.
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
          summary: "{{ $labels.pod }} serves old routes and endpoints."
          description: A watch fails, or HAProxy refuses the new configuration. The Pod's log says which.
