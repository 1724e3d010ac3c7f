# For `promtool test rules`, on the rules of the release troupe in troupe-system. Each case counts the
# alerts that fire, by name: none at first, then only the one that it provokes.
rule_files: [rules.yaml]

tests:
  - name: a healthy release, beside another that is not
    interval: 1m
    input_series:
      - &leader
        series: 'troupe_leader{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x60
      - series: 'troupe_leader{job="troupe", namespace="troupe-system", pod="b"}'
        values: 0x60
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x60
      - series: 'troupe_kubernetes_reachable{job="edge-troupe", namespace="troupe-system", pod="c"}'
        values: 0x60
      - series: 'troupe_watch_up{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 1x60
      - series: 'troupe_watch_age_seconds{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 20x60
      - series: 'troupe_reconciles_total{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 0+10x60
      - series: 'troupe_reconcile_errors_total{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 0+1x60
      - series: 'troupe_actors{job="troupe", namespace="troupe-system", kind="Gateway", state="idle"}'
        values: 5x60
      - series: 'troupe_actors{job="troupe", namespace="troupe-system", kind="Gateway", state="quarantined"}'
        values: 0x60
      - series: 'troupe_oci_requests_total{job="troupe", namespace="troupe-system", code="200"}'
        values: 0+9x60
      - series: 'troupe_oci_requests_total{job="troupe", namespace="troupe-system", code="429"}'
        values: 0+1x60
      - series: 'troupe_change_to_programmed_seconds_sum{job="troupe", namespace="troupe-system", change="route"}'
        values: 0+40x60
      - series: 'troupe_change_to_programmed_seconds_count{job="troupe", namespace="troupe-system", change="route"}'
        values: 0+1x60
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 60m, exp_samples: []}

  - name: all replicas stand by
    interval: 1m
    input_series:
      - series: 'troupe_leader{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x9 0x20
      - series: 'troupe_leader{job="troupe", namespace="troupe-system", pod="b"}'
        values: 0x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="TroupeHasNoLeader"}', value: 1}]

  - name: all replicas are gone
    interval: 1m
    input_series:
      - series: 'troupe_leader{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x9 stale
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="TroupeHasNoLeader"}', value: 1}]

  - name: the API server is lost
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="b"}'
        values: 0x30
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="TroupeCannotReachKubernetes"}', value: 1}]

  - name: one watch fails and another is silent
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_watch_up{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 0x30
      - series: 'troupe_watch_age_seconds{job="troupe", namespace="troupe-system", kind="Service"}'
        values: 30+60x30
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples: [{labels: '{alertname="TroupeWatchIsDown"}', value: 2}]

  - name: every backend of a Service fails its check
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_service_healthy{job="troupe", namespace="troupe-system", backend="shop/cart", port="80"}'
        values: 0x30
      - series: 'troupe_service_healthy{job="troupe", namespace="troupe-system", backend="shop/pay", port="80"}'
        values: 1x30
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="TroupeBackendsAreUnhealthy"}', value: 1}]

  - name: half of the reconciles fail
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_reconciles_total{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 0+10x30
      - series: 'troupe_reconcile_errors_total{job="troupe", namespace="troupe-system", kind="Gateway"}'
        values: 0+5x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="TroupeReconcilesFail"}', value: 1}]

  - name: both replicas quarantine an actor
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_actors{job="troupe", namespace="troupe-system", pod="a", kind="HTTPRoute", state="quarantined"}'
        values: 1x30
      - series: 'troupe_actors{job="troupe", namespace="troupe-system", pod="b", kind="HTTPRoute", state="quarantined"}'
        values: 1x30
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="TroupeActorIsQuarantined"}', value: 1}]

  - name: OCI refuses or does not answer
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_oci_requests_total{job="troupe", namespace="troupe-system", code="200"}'
        values: 0+2x30
      - series: 'troupe_oci_requests_total{job="troupe", namespace="troupe-system", code="401"}'
        values: 0+2x30
      - series: 'troupe_oci_requests_total{job="troupe", namespace="troupe-system", code="none"}'
        values: 0+2x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="TroupeOCIRequestsFail"}', value: 1}]

  - name: routes take ten minutes
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_change_to_programmed_seconds_sum{job="troupe", namespace="troupe-system", change="route"}'
        values: 0+600x30
      - series: 'troupe_change_to_programmed_seconds_count{job="troupe", namespace="troupe-system", change="route"}'
        values: 0+1x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="TroupeChangesAreSlow"}', value: 1}]

  - name: 14 of 16 backend sets and 43 of 50 rules are pinned, and 13 of 16 listeners
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_load_balancer_slots_pinned{job="troupe", namespace="troupe-system", load_balancer="web", limit="backend_sets"}'
        values: 14x30
      - series: 'troupe_load_balancer_slots_limit{job="troupe", namespace="troupe-system", load_balancer="web", limit="backend_sets"}'
        values: 16x30
      - series: 'troupe_load_balancer_slots_pinned{job="troupe", namespace="troupe-system", load_balancer="web", limit="listeners"}'
        values: 13x30
      - series: 'troupe_load_balancer_slots_limit{job="troupe", namespace="troupe-system", load_balancer="web", limit="listeners"}'
        values: 16x30
      - series: 'troupe_load_balancer_slots_pinned{job="troupe", namespace="troupe-system", load_balancer="web", limit="hostnames"}'
        values: 0x30
      - series: 'troupe_load_balancer_slots_limit{job="troupe", namespace="troupe-system", load_balancer="web", limit="hostnames"}'
        values: 16x30
      - series: 'troupe_load_balancer_slots_pinned{job="troupe", namespace="troupe-system", load_balancer="web", limit="rule_set_rules"}'
        values: 43x30
      - series: 'troupe_load_balancer_slots_limit{job="troupe", namespace="troupe-system", load_balancer="web", limit="rule_set_rules"}'
        values: 50x30
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="TroupeLoadBalancerIsNearlyFull"}', value: 2}]

  - name: every backend set is used, but the proxy could take all but one
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_load_balancer_slots_used{job="troupe", namespace="troupe-system", load_balancer="web", limit="backend_sets"}'
        values: 16x30
      - series: 'troupe_load_balancer_slots_pinned{job="troupe", namespace="troupe-system", load_balancer="web", limit="backend_sets"}'
        values: 1x30
      - series: 'troupe_load_balancer_slots_limit{job="troupe", namespace="troupe-system", load_balancer="web", limit="backend_sets"}'
        values: 16x30
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}

  - name: one route stays not Programmed through a new reason and a failover, and another only for a while
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x9 stale
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="b"}'
        values: 1x30
      - series: 'troupe_route_not_programmed{job="troupe", namespace="troupe-system", pod="a", kind="HTTPRoute", route="shop/cart", reason="Pending"}'
        values: 1x9 stale
      - series: 'troupe_route_not_programmed{job="troupe", namespace="troupe-system", pod="b", kind="HTTPRoute", route="shop/cart", reason="Pending"}'
        values: 1x11 stale
      - series: 'troupe_route_not_programmed{job="troupe", namespace="troupe-system", pod="b", kind="HTTPRoute", route="shop/cart", reason="CloudError"}'
        values: _x12 1x18
      - series: 'troupe_route_not_programmed{job="troupe", namespace="troupe-system", pod="b", kind="HTTPRoute", route="shop/pay", reason="Pending"}'
        values: 1x9 stale
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="TroupeRouteIsNotProgrammed"}', value: 1}]

  - name: a standby that has lost its watches remembers a bad route and an old certificate
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="b"}'
        values: 0x30
      - series: 'troupe_route_not_programmed{job="troupe", namespace="troupe-system", pod="b", kind="HTTPRoute", route="shop/cart", reason="Pending"}'
        values: 1x30
      - series: 'troupe_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="b", gateway="shop/web", secret="shop/tls"}'
        values: 60x30
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="TroupeCannotReachKubernetes"}', value: 1}]

  # The clock starts at 0, and a day has 86,400 s.
  - name: certificates expire in 13 and 15 days, one has expired, and one is renewed
    interval: 1m
    input_series:
      - *leader
      - series: 'troupe_kubernetes_reachable{job="troupe", namespace="troupe-system", pod="a"}'
        values: 1x30
      - series: 'troupe_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", gateway="shop/web", secret="shop/soon"}'
        values: 1123200x30
      - series: 'troupe_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", gateway="shop/web", secret="shop/later"}'
        values: 1296000x30
      - series: 'troupe_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", gateway="shop/web", secret="shop/past"}'
        values: 60x30
      - series: 'troupe_certificate_expiry_timestamp_seconds{job="troupe", namespace="troupe-system", pod="a", gateway="shop/web", secret="shop/renewed"}'
        values: 86400x19 7776000x10
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="TroupeCertificateExpiresSoon"}', value: 3}]
    alert_rule_test:
      - alertname: TroupeCertificateExpiresSoon
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: troupe, namespace: troupe-system, gateway: shop/web, secret: shop/soon}
            exp_annotations:
              summary: The certificate in Secret shop/soon, of Gateway shop/web, expires in 12d 23h 30m 0s.
              description: &renew Put a new one in the Secret. If cert-manager issues it, look at the Certificate's status.
          - exp_labels: {severity: warning, job: troupe, namespace: troupe-system, gateway: shop/web, secret: shop/past}
            exp_annotations:
              summary: The certificate in Secret shop/past, of Gateway shop/web, has expired.
              description: *renew
