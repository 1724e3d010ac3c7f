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
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing", alertname!="TroupeHasNoLeader"})', eval_time: 30m, exp_samples: []}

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

  - name: one Service has lost a backend for good, one for a while, and one has none left
    interval: 1m
    input_series:
      - *status
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/cart", port="80", health="healthy"}'
        values: 2x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/cart", port="80", health="unhealthy"}'
        values: 1x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="b", backend="shop/cart", port="80", health="healthy"}'
        values: 3x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="b", backend="shop/cart", port="80", health="unhealthy"}'
        values: 0x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/pay", port="80", health="healthy"}'
        values: 2x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/pay", port="80", health="unhealthy"}'
        values: 1x5 0x25
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/gone", port="80", health="healthy"}'
        values: 0x30
      - series: 'troupe_fallback_service_endpoints{job="troupe-fallback", namespace="troupe-system", pod="a", backend="shop/gone", port="80", health="unhealthy"}'
        values: 2x30
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: &named 'count by (alertname, backend, route) (ALERTS{alertstate="firing", alertname!="TroupeHasNoLeader"})'
        eval_time: 11m
        exp_samples: [{labels: '{alertname="TroupeSomeBackendsAreUnhealthy", backend="shop/cart"}', value: 1}]

  - name: one route fails a tenth of its requests, one a hundredth, and one the few that it gets
    interval: 1m
    input_series:
      - *status
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="HTTPRoute", route="shop/cart", code="2xx"}'
        values: 0+900x30
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="b", kind="HTTPRoute", route="shop/cart", code="5xx"}'
        values: 0+100x15 1500x15
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="HTTPRoute", route="shop/pay", code="2xx"}'
        values: 0+9900x30
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="HTTPRoute", route="shop/pay", code="5xx"}'
        values: 0+100x30
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="HTTPRoute", route="shop/quiet", code="5xx"}'
        values: 0+1x30
      - series: 'troupe_fallback_route_requests_total{job="troupe-fallback", namespace="troupe-system", pod="a", kind="", route="", code="5xx"}'
        values: 0+100x30
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *named, eval_time: 12m, exp_samples: [{labels: '{alertname="TroupeRouteAnswers5xx", route="shop/cart"}', value: 1}]}
      - {expr: *firing, eval_time: 25m, exp_samples: []}

  - name: the proxy's certificate has 24 days to go, until the leader renews it
    interval: 1m
    input_series:
      - *status
      - series: 'troupe_proxy_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", secret="troupe-system/troupe-fallback"}'
        values: 2073600x19 7776000x10
      - series: 'troupe_proxy_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="b", secret="troupe-system/troupe-fallback"}'
        values: 2073600x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="TroupeFallbackCertificateIsNotRenewed"}', value: 1}]}
      - {expr: *firing, eval_time: 21m, exp_samples: []}

  - name: the proxy's certificate has 29 days to go
    interval: 1m
    input_series:
      - *status
      - series: 'troupe_proxy_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", secret="troupe-system/troupe-fallback"}'
        values: 2505600x30
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
