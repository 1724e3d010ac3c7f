# The Grafana dashboard, kept out of templates/ because Grafana uses Helm's braces too.
# templates/_dashboard.tpl lays it out. A panel is a graph unless it says otherwise, and a table shows
# its value only if it has a unit.
variables:
  - name: route
    label: Route
    needsProxy: true
    series: troupe_fallback_route_requests_total{$PROXY}
  - name: backend
    label: Service
    series: troupe_service_healthy{$RELEASE}

rows:
  - title: What is wrong now
    panels:
      - title: Routes that are not Programmed
        description: The route's Programmed condition has the whole message.
        type: table
        queries:
          - expr: min by (kind, route, reason) (troupe_route_not_programmed{$RELEASE})
      - title: Services with no healthy backend
        description: By the check of OCI or of the proxy, whichever sends to them.
        type: table
        queries:
          - expr: min by (backend, port, load_balancer) (troupe_service_healthy{$RELEASE, backend=~"$backend"}) == 0
      - title: Certificates that expire first
        description: The time left for the ten soonest in listeners' Secrets. It is negative once one has expired.
        type: table
        unit: s
        queries:
          - expr: sort(bottomk(10, min by (gateway, secret) (troupe_certificate_expiry_timestamp_seconds{$RELEASE}) - time()))

  - title: Requests through the proxy, by route
    needsProxy: true
    panels:
      - title: Requests by status
        description: Requests that OCI sends straight to Pods are not counted.
        unit: reqps
        queries:
          - legend: "{{code}}"
            expr: sum by (code) (rate(troupe_fallback_route_requests_total{$PROXY, route=~"$route"}[$__rate_interval]))
      - title: Share of 5xx
        description: The ten worst routes. The proxy's access log says why each request failed.
        unit: percentunit
        queries:
          - legend: "{{kind}} {{route}}"
            expr: >-
              topk(10, sum by (kind, route) (rate(troupe_fallback_route_requests_total{$PROXY, route=~"$route", code="5xx"}[$__rate_interval]))
              / sum by (kind, route) (rate(troupe_fallback_route_requests_total{$PROXY, route=~"$route"}[$__rate_interval])) > 0)
      - title: Latency, 99th percentile
        description: The ten slowest routes.
        unit: s
        queries:
          - legend: "{{kind}} {{route}}"
            expr: >-
              topk(10, histogram_quantile(0.99, sum by (kind, route, le)
              (rate(troupe_fallback_route_request_duration_seconds_bucket{$PROXY, route=~"$route"}[$__rate_interval]))) > 0)
      - title: 5xx by Pod of the proxy
        description: If one Pod stands out, look at that Pod and at its node's network, and not at the backends.
        unit: reqps
        queries:
          - legend: "{{pod}}"
            expr: sum by (pod) (rate(troupe_fallback_route_requests_total{$PROXY, route=~"$route", code="5xx"}[$__rate_interval]))
      - title: Requests that match no route
        description: Look for a wrong host or path, or for a route that is not attached.
        unit: reqps
        queries:
          - legend: "{{code}}"
            expr: sum by (code) (rate(troupe_fallback_route_requests_total{$PROXY, route=""}[$__rate_interval]))
      - title: Healthy endpoints
        description: The ten routes with the fewest, as the worst-placed Pod of the proxy sees them.
        queries:
          - legend: "{{kind}} {{route}}"
            expr: bottomk(10, min by (kind, route) (troupe_fallback_route_endpoints{$PROXY, route=~"$route", health="healthy"}))

  - title: Requests through the proxy, by Service
    needsProxy: true
    panels:
      - title: 5xx
        description: The ten worst Service ports.
        unit: reqps
        queries:
          - legend: "{{backend}}:{{port}}"
            expr: >-
              topk(10, sum by (backend, port)
              (rate(troupe_fallback_service_requests_total{$PROXY, backend=~"$backend", code="5xx"}[$__rate_interval])) > 0)
      - title: Latency, 99th percentile
        description: The ten slowest Service ports.
        unit: s
        queries:
          - legend: "{{backend}}:{{port}}"
            expr: >-
              topk(10, histogram_quantile(0.99, sum by (backend, port, le)
              (rate(troupe_fallback_service_request_duration_seconds_bucket{$PROXY, backend=~"$backend"}[$__rate_interval]))) > 0)
      - title: Unhealthy endpoints
        description: Kubernetes calls them ready, but they fail the check of some Pod of the proxy.
        queries:
          - legend: "{{backend}}:{{port}}"
            expr: max by (backend, port) (troupe_fallback_service_endpoints{$PROXY, backend=~"$backend", health="unhealthy"}) > 0

  - title: The proxy
    needsProxy: true
    panels:
      - title: Pods
        description: A Pod serves if both its ports can be scraped, and is stale while it has lost a watch.
        queries:
          - legend: serving
            expr: sum(min by (pod) (up{$PROXY}))
          - legend: stale
            expr: sum(1 - min by (pod) (troupe_watch_up{$PROXY}))
      - title: Reloads and old workers
        description: An old worker stays until its last connection ends, and holds memory meanwhile.
        queries:
          - legend: "reloads: {{result}}"
            expr: sum by (result) (increase(troupe_fallback_reloads_total{$PROXY}[$__rate_interval]))
          - legend: "old workers: {{pod}}"
            expr: max by (pod) (troupe_fallback_old_workers{$PROXY})
      - title: Refused routes and lost records
        description: A route that HAProxy refuses says why in its status. A lost record is a request that the log and these graphs lack.
        queries:
          - legend: refused routes
            expr: max(troupe_fallback_refused_routes{$PROXY})
          - legend: lost records
            expr: sum(increase(troupe_fallback_lost_records_total{$PROXY}[$__rate_interval]))

  - title: OCI
    panels:
      - title: Calls that fail
        description: 401 points to the credentials, 404 to the IAM policy, 429 to throttling, and none to the network.
        unit: reqps
        queries:
          - legend: "{{code}}"
            expr: sum by (code) (rate(troupe_oci_requests_total{$RELEASE, code!~"2.."}[$__rate_interval]))
      - title: From a change until OCI has it
        description: The 95th percentile over half an hour. A load balancer takes one write at a time, of 14 to 20 s.
        unit: s
        queries:
          - legend: "{{change}}"
            expr: histogram_quantile(0.95, sum by (change, le) (rate(troupe_change_to_programmed_seconds_bucket{$RELEASE}[30m])))
      - title: Fullest limits
        description: The share of each limit that is in use, less what the proxy could take over.
        unit: percentunit
        queries:
          - legend: "{{limit}}: {{load_balancer}}"
            expr: >-
              topk(10, max by (load_balancer, limit)
              (troupe_load_balancer_slots_pinned{$RELEASE} / troupe_load_balancer_slots_limit{$RELEASE}))

  - title: The controller
    panels:
      - title: Replicas
        description: Exactly one should lead. An unready one's /readyz says what fails.
        queries:
          - legend: leading
            expr: sum(troupe_leader{$RELEASE})
          - legend: ready
            expr: sum(troupe_kubernetes_reachable{$RELEASE})
      - title: Reconciles
        description: By kind of actor, over all replicas.
        unit: ops
        queries:
          - legend: "{{kind}}"
            expr: sum by (kind) (rate(troupe_reconciles_total{$RELEASE}[$__rate_interval])) > 0
      - title: Reconciles that fail
        description: The leader's log names the objects.
        unit: ops
        queries:
          - legend: "{{kind}}"
            expr: sum by (kind) (rate(troupe_reconcile_errors_total{$RELEASE}[$__rate_interval])) > 0
      - title: Actors in trouble
        description: The console's overview names them.
        queries:
          - legend: "{{kind}}: {{state}}"
            expr: max by (kind, state) (troupe_actors{$RELEASE, state=~"backing_off|restarting|quarantined"}) > 0
      - title: Fullest mailboxes
        description: One that keeps growing belongs to an actor that cannot keep up.
        queries:
          - legend: "{{kind}}"
            expr: topk(5, max by (kind) (troupe_mailbox_depth{$RELEASE}))
      - title: Longest silence of a watch
        description: It should stay under twice the setting watch-timeout.
        unit: s
        queries:
          - legend: "{{pod}}"
            expr: max by (pod) (troupe_watch_age_seconds{$RELEASE})
