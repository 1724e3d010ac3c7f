# As alerts_test.yaml, for the group of the fallback proxy.
rule_files: [rules.yaml]

tests:
  - name: one Pod serves, while the other has no table yet
    interval: 1m
    input_series:
      - &status
        series: 'up{job="troupe-fallback", namespace="troupe-system", pod="a", endpoint="status"}'
        values: 1x30
      - series: 'up{job="troupe-fallback", namespace="troupe-system", pod="a", endpoint="haproxy"}'
        values: 1x30
      - series: 'up{job="troupe-fallback", namespace="troupe-system", pod="b", endpoint="status"}'
        values: 1x30
      - series: 'up{job="troupe-fallback", namespace="troupe-system", pod="b", endpoint="haproxy"}'
        values: 0x30
      - series: 'troupe_watch_up{job="troupe-fallback", namespace="troupe-system", pod="a", kind="Gateway"}'
        values: 1x30
      - series: 'troupe_reconcile_errors_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="ProxyEngine"}'
        values: 3x30
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing", alertname=~"TroupeFallback.*"})', eval_time: 30m, exp_samples: []}

  - name: HAProxy stops
    interval: 1m
    input_series:
      - *status
      - series: 'up{job="troupe-fallback", namespace="troupe-system", pod="a", endpoint="haproxy"}'
        values: 1x9 0x20
    promql_expr_test:
      - {expr: *firing, eval_time: 11m, exp_samples: []}
      - &down {expr: *firing, eval_time: 13m, exp_samples: [{labels: '{alertname="TroupeFallbackIsDown"}', value: 1}]}

  - name: all Pods are gone
    interval: 1m
    input_series:
      - series: 'up{job="troupe-fallback", namespace="troupe-system", pod="a", endpoint="status"}'
        values: 1x9 stale
    promql_expr_test: [*down]

  - name: one Pod has lost a watch, and another cannot load
    interval: 1m
    input_series:
      - *status
      - series: 'troupe_watch_up{job="troupe-fallback", namespace="troupe-system", pod="a", kind="Gateway"}'
        values: 0x30
      - series: 'troupe_reconcile_errors_total{job="troupe-fallback", namespace="troupe-system", pod="b", kind="ProxyEngine"}'
        values: 0+1x30
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="TroupeFallbackIsStale"}', value: 2}]}
