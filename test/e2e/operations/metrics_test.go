package operations

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	ofRoutes         = ` kind="HTTPRoute"`
	routeChanges     = `troupe_change_to_programmed_seconds_count change="route"`
	endpointsChanges = `troupe_change_to_programmed_seconds_count change="endpoints"`
)

func TestMetricsDescribeAnIdleLeader(t *testing.T) {
	s, c := WithOwnController(t)
	c.Start()
	s.ServingGateway("shop", "blog")

	for selector, want := range map[string]float64{
		"troupe_leader":                          1,
		"troupe_kubernetes_reachable":            1,
		"troupe_actors" + ofRoutes:               2,
		`troupe_actors kind="Gateway"`:           1,
		"troupe_mailbox_depth" + ofRoutes:        0,
		"troupe_actor_restarts_total" + ofRoutes: 0,
		"troupe_watch_up" + ofRoutes:             1,
		"troupe_watch_objects" + ofRoutes:        2,
	} {
		c.AwaitMetric(selector, want)
	}
	printed, err := exec.Command(Built(t, "troupe"), "version").Output()
	s.Must(err)
	words := strings.Fields(string(printed))
	c.AwaitMetric(fmt.Sprintf("troupe_build_info version=%q", words[len(words)-1]), 1)
	c.ExpectPromtoolAccepts()

	Delete(s.Fixture, kube.HTTPRoutes, "blog")
	c.AwaitMetric("troupe_actors"+ofRoutes, 1)
	c.AwaitMetric("troupe_watch_objects"+ofRoutes, 1)
}

func TestMoreRoutesMakeNoMoreSeries(t *testing.T) {
	s, c := WithOwnController(t)
	c.Start()
	s.ServingGateway("shop")
	before, routes := len(c.Samples()), Numbered("extra", 30)
	for _, name := range routes {
		s.ApplyRoute(name, Rules(Rule(Exact("/"+name), "shop")))
	}
	for _, name := range routes {
		s.Route(name).Await("Programmed=True")
	}
	// A route's gauge goes once the controller has read back its own status.
	s.Eventually(func() error { return Expect(!strings.Contains(c.MetricsPage(), "extra"), "a label names a route") })
	// A status code or a state may have been seen for the first time.
	s.Must(Expect(len(c.Samples()) < before+len(routes), "%d series became %d", before, len(c.Samples())))
}

func TestMetricsCountChangesAndFailures(t *testing.T) {
	s, c := WithOwnController(t)
	c.Start()
	g := s.ServingGateway("shop")

	endpointsBefore := c.Metric(endpointsChanges)
	c.ExpectRise([]string{
		routeChanges,
		"troupe_reconciles_total" + ofRoutes,
		"troupe_reconcile_duration_seconds_count" + ofRoutes,
		"troupe_changes_per_write_count",
		"troupe_changes_per_write_sum",
	}, func() { g.MoveRoute("shop", "/moved") })
	c.AwaitMetric(endpointsChanges, endpointsBefore)
	c.ExpectRise([]string{endpointsChanges}, func() { s.Scale("shop", 2) })

	s.BreakOCI(oci.Fault{Caller: c.Name, Method: http.MethodPut, Status: http.StatusServiceUnavailable, Count: 2})
	g.MoveRoute("shop", "/despite-oci")
	c.AwaitMetric(`troupe_oci_requests_total method="PUT" code="503"`, 2)
	accepted := Filter(g.Writes(), func(write oci.Write) bool { return write.Method == http.MethodPut && !write.Injected })
	c.AwaitMetric(`troupe_oci_requests_total method="PUT" code="204"`, float64(len(accepted)))

	c.ExpectRise([]string{"troupe_reconcile_errors_total" + ofRoutes}, func() {
		s.Must(c.APIServer.Inject(apiproxy.Fault{Path: "/httproutes/shop/status$", Status: http.StatusInternalServerError, Count: 1}))
		g.MoveRoute("shop", "/despite-kubernetes")
	})
	c.ExpectPromtoolAccepts()
}

func TestMetricsShowTheSlotsOfALoadBalancer(t *testing.T) {
	s, c := WithOwnController(t)
	c.Start()
	s.Deploy("shop")
	s.Scale("shop", 3)
	s.ProgrammedGateway()
	s.ApplyRoute("shop", Rules(Rule(Exact("/a"), "shop"), Rule(Exact("/b"), "shop"))).Await("Programmed=True")

	for limit, slots := range map[string]struct{ used, of float64 }{
		"listeners":    {1, 16},
		"backend_sets": {2, 16}, // With the default set.
		"backends":     {3, 512},
		"conditions":   {2, 200},
	} {
		c.AwaitMetric(fmt.Sprintf("troupe_load_balancer_slots_used load_balancer= limit=%q", limit), slots.used)
		c.AwaitMetric(fmt.Sprintf("troupe_load_balancer_slots_limit load_balancer= limit=%q", limit), slots.of)
	}

	Remove(s.Fixture, kube.Gateways, "web")
	s.Eventually(func() error {
		return Expect(!strings.Contains(c.MetricsPage(), "load_balancer="), "a deleted load balancer still has series")
	})
}

func TestDeadWatchShowsInReadinessAndMetrics(t *testing.T) {
	const age = "troupe_watch_age_seconds" + ofRoutes
	s, c := WithOwnController(t)
	c.Start()
	s.Must(c.APIServer.Inject(apiproxy.Fault{Path: RouteCollection, Cut: apiproxy.CutBefore}))
	s.AwaitPage(c.Replica, "/readyz", http.StatusServiceUnavailable, "HTTPRoute")
	s.AwaitPage(c.Replica, "/healthz", http.StatusOK)
	c.AwaitMetric("troupe_watch_up"+ofRoutes, 0)
	c.AwaitMetric(`troupe_watch_up kind="Gateway"`, 1)
	c.AwaitMetricAbove(age, c.Metric(age)+3)
	ageWhileDead := c.Metric(age)

	c.APIServer.ClearFaults()
	s.AwaitPage(c.Replica, "/readyz", http.StatusOK)
	c.AwaitMetric("troupe_watch_up"+ofRoutes, 1)
	s.RouteTo("shop")
	s.Eventually(func() error { return Expect(c.Metric(age) < ageWhileDead, "the watch's age has not fallen") })
}
