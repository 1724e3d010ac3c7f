package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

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
	s, c := withOwnController(t)
	c.start()
	s.servingGateway("shop", "blog")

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
		c.awaitMetric(selector, want)
	}
	printed, err := exec.Command(Built(t, "troupe"), "version").Output()
	s.Must(err)
	words := strings.Fields(string(printed))
	c.awaitMetric(fmt.Sprintf("troupe_build_info version=%q", words[len(words)-1]), 1)
	c.expectPromtoolAccepts()

	Delete(s.Fixture, kube.HTTPRoutes, "blog")
	c.awaitMetric("troupe_actors"+ofRoutes, 1)
	c.awaitMetric("troupe_watch_objects"+ofRoutes, 1)
}

func TestMoreRoutesMakeNoMoreSeries(t *testing.T) {
	s, c := withOwnController(t)
	c.start()
	s.servingGateway("shop")
	before, routes := len(c.samples()), numbered("extra", 30)
	for _, name := range routes {
		s.applyRoute(name, rules(rule(exact("/"+name), "shop")))
	}
	for _, name := range routes {
		s.route(name).await("Programmed=True")
	}
	s.Must(Expect(!strings.Contains(c.metricsPage(), "extra"), "a label names a route"))
	// A status code or a state may have been seen for the first time.
	s.Must(Expect(len(c.samples()) < before+len(routes), "%d series became %d", before, len(c.samples())))
}

func TestMetricsCountChangesAndFailures(t *testing.T) {
	s, c := withOwnController(t)
	c.start()
	g := s.servingGateway("shop")

	endpointsBefore := c.metric(endpointsChanges)
	c.expectRise([]string{
		routeChanges,
		"troupe_reconciles_total" + ofRoutes,
		"troupe_reconcile_duration_seconds_count" + ofRoutes,
		"troupe_changes_per_write_count",
		"troupe_changes_per_write_sum",
	}, func() { g.moveRoute("shop", "/moved") })
	c.awaitMetric(endpointsChanges, endpointsBefore)
	c.expectRise([]string{endpointsChanges}, func() { s.Scale("shop", 2) })

	s.breakOCI(oci.Fault{Caller: c.Name, Method: http.MethodPut, Status: http.StatusServiceUnavailable, Count: 2})
	g.moveRoute("shop", "/despite-oci")
	c.awaitMetric(`troupe_oci_requests_total method="PUT" code="503"`, 2)
	accepted := filter(g.writes(), func(write oci.Write) bool { return write.Method == http.MethodPut && !write.Injected })
	c.awaitMetric(`troupe_oci_requests_total method="PUT" code="204"`, float64(len(accepted)))

	c.expectRise([]string{"troupe_reconcile_errors_total" + ofRoutes}, func() {
		s.Must(c.apiServer.Inject(apiproxy.Fault{Path: "/httproutes/shop/status$", Status: http.StatusInternalServerError, Count: 1}))
		g.moveRoute("shop", "/despite-kubernetes")
	})
	c.expectPromtoolAccepts()
}

func TestMetricsShowTheSlotsOfALoadBalancer(t *testing.T) {
	s, c := withOwnController(t)
	c.start()
	s.Deploy("shop")
	s.Scale("shop", 3)
	s.programmedGateway()
	s.applyRoute("shop", rules(rule(exact("/a"), "shop"), rule(exact("/b"), "shop"))).await("Programmed=True")

	for limit, slots := range map[string]struct{ used, of float64 }{
		"listeners":    {1, 16},
		"backend_sets": {2, 16}, // With the default set.
		"backends":     {3, 512},
		"conditions":   {2, 200},
	} {
		c.awaitMetric(fmt.Sprintf("troupe_load_balancer_slots_used load_balancer= limit=%q", limit), slots.used)
		c.awaitMetric(fmt.Sprintf("troupe_load_balancer_slots_limit load_balancer= limit=%q", limit), slots.of)
	}

	Remove(s.Fixture, kube.Gateways, "web")
	s.Eventually(func() error {
		return Expect(!strings.Contains(c.metricsPage(), "load_balancer="), "a deleted load balancer still has series")
	})
}

func TestDeadWatchShowsInReadinessAndMetrics(t *testing.T) {
	const age = "troupe_watch_age_seconds" + ofRoutes
	s, c := withOwnController(t)
	c.start()
	s.Must(c.apiServer.Inject(apiproxy.Fault{Path: routeCollection, Cut: apiproxy.CutBefore}))
	s.awaitPage(c.Replica, "/readyz", http.StatusServiceUnavailable, "HTTPRoute")
	s.awaitPage(c.Replica, "/healthz", http.StatusOK)
	c.awaitMetric("troupe_watch_up"+ofRoutes, 0)
	c.awaitMetric(`troupe_watch_up kind="Gateway"`, 1)
	c.awaitMetricAbove(age, c.metric(age)+3)
	ageWhileDead := c.metric(age)

	c.apiServer.ClearFaults()
	s.awaitPage(c.Replica, "/readyz", http.StatusOK)
	c.awaitMetric("troupe_watch_up"+ofRoutes, 1)
	s.routeTo("shop")
	s.Eventually(func() error { return Expect(c.metric(age) < ageWhileDead, "the watch's age has not fallen") })
}
