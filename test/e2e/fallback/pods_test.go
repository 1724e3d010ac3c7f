package fallback

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// dividedGateway has /shop on OCI, and /blog on the proxy.
func (s scenario) dividedGateway() gateway {
	s.Helper()
	g := s.web("shop", "blog")
	shop, blog := g.routeTo("shop"), g.routeTo("blog", withTimeout)
	shop.awaitOnOCI()
	blog.awaitOnProxy()
	return g
}

func TestProxyFollowsRoutesWithNoController(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop")
	s.Must(s.Sandbox.StopReplica(replica))
	defer func() { s.Must(s.Sandbox.StartReplica(replica)) }()
	g.routeTo("shop")
	g.awaitAnswer(get("/shop"), byProxy("shop"))
	s.Scale("shop", 0)
	g.awaitAnswer(get("/shop"), "503")
}

func TestRollingRestartFailsNoRequest(t *testing.T) {
	s := exclusive(t)
	g := s.dividedGateway()
	old := s.awaitProxyPods()
	loads := []Load{Always(get("/shop"), byOCI("shop")), Always(get("/blog"), byProxy("blog")), Always(get("/blog?delay=1s"), byProxy("blog"))}
	g.UnderLoads(loads, func() {
		Patch(s.System(), kube.Deployments, control.Fallback, fmt.Sprintf("spec: {template: {metadata: {annotations: {restarted-by: %s}}}}", s.Namespace))
		for _, pod := range old {
			AwaitGone(s.System(), kube.Pods, pod.Name)
		}
		fresh := s.awaitProxyPods()
		s.Eventually(func() error { return g.leadsTo(fresh...) })
	})
	s.Must(s.route("blog").isOnProxy())
}

func TestProxysRolloutAndDrainWaitForOCI(t *testing.T) {
	s := exclusive(t)
	g := s.dividedGateway()
	old := s.awaitProxyPods()
	s.Must(s.Sandbox.SetWriteTime(time.Hour))

	g.UnderLoads([]Load{Always(get("/blog"), byProxy("blog"))}, func() {
		Patch(s.System(), kube.Deployments, control.Fallback, fmt.Sprintf("spec: {template: {metadata: {annotations: {restarted-by: %s}}}}", s.Namespace))
		Delete(s.System(), kube.Pods, old[0].Name)
		// That is longer than the drain time.
		s.Consistently(9*time.Second, func() error {
			evicted, kept := Get(s.System(), kube.Pods, old[0].Name), Get(s.System(), kube.Pods, old[1].Name)
			return Expect(evicted.Status.Phase == corev1.PodRunning && kept.DeletionTimestamp == nil, "an old Pod has stopped")
		})
		s.Must(s.Sandbox.SetWriteTime(writeTime))
		for _, pod := range old {
			AwaitGone(s.System(), kube.Pods, pod.Name)
		}
		s.awaitProxyPods()
	})
}

func TestRulesOnOCIOutliveEveryPodOfTheProxy(t *testing.T) {
	s := exclusive(t)
	g := s.dividedGateway()
	s.awaitProxyPods()
	defer s.SetProxyCrashed(false)
	g.UnderLoads([]Load{Always(get("/shop"), byOCI("shop"))}, func() {
		s.SetProxyCrashed(true)
		s.route("blog").Await("Programmed=False/ProxyUnavailable")
		g.expect(get("/blog"), "502")
		s.Must(s.route("shop").isOnOCI())

		// OCI takes new rules too.
		g.applyRoute("fresh", Rule(Prefix("/fresh"), "blog")).awaitOnOCI()
		g.expect(get("/fresh"), byOCI("blog"))

		s.SetProxyCrashed(false)
		s.route("blog").awaitOnProxy()
		g.expect(get("/blog"), byProxy("blog"))
	})
}

const reloads = `troupe_fallback_reloads_total{result="success"}`

func TestMetricsCountEndpointsAndOnlyProxiedRequestsAndNoEditReloads(t *testing.T) {
	const (
		refusals        = `troupe_fallback_reloads_total{result="failure"}`
		endpointUpdates = "troupe_fallback_endpoint_updates_total"
	)
	s := exclusive(t)
	reloadsBefore := s.metric("status", reloads)
	g := s.dividedGateway()
	s.Must(Equal("reloads", s.metric("status", reloads), reloadsBefore))
	s.Must(Equal("configurations that HAProxy refused", s.metric("status", refusals), 0))

	before := s.metric("status", endpointUpdates)
	s.Scale("blog", 2)
	g.awaitPodCount(get("/blog"), 2)
	s.Eventually(func() error {
		return Equal("endpoint updates", s.metric("status", endpointUpdates)-before, proxyReplicas)
	})
	requestsTo := func(app string) int {
		return s.metric("status", fmt.Sprintf(`troupe_fallback_service_requests_total{backend="%s/%s",code="2xx",port="80"}`, s.Namespace, app))
	}
	// A request is counted a moment after its response, so the first try may see some earlier ones.
	s.Eventually(func() error {
		before := requestsTo("blog")
		for range 5 {
			g.send(get("/shop"))
			g.send(get("/blog"))
		}
		return Equal("requests to shop and blog", []int{requestsTo("shop"), requestsTo("blog") - before}, []int{0, 5})
	})
	s.metric("haproxy", `haproxy_frontend_http_requests_total{proxy="requests"}`)

	promtool, err := Checkout(t).Tool("promtool")
	s.Must(err)
	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(s.metricsPage(s.awaitProxyPods()[0], "status"))
	complaints, err := check.CombinedOutput()
	s.Must(Expect(err == nil, "promtool: %v\n%s", err, complaints))
}
