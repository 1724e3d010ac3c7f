package fallback

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci/vcn"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	rolloutsRisk = OurGroup + "/RolloutsAtRisk"

	ordinaryPods  = "readinessGates: null, containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]"
	protectedPods = "readinessGates: [{conditionType: " + OurGroup + "/load-balancer-ready}], " +
		"containers: [{name: echo, image: echo, ports: [{containerPort: 8080}], lifecycle: {preStop: {sleep: {seconds: 10}}}}]"
)

// roll gives an app's Pods these fields, and waits until the old ones have gone.
func (s scenario) roll(app, podFields string) {
	s.Helper()
	old := List(s.Fixture, kube.Pods, "app="+app)
	Patch(s.Fixture, kube.Deployments, app, fmt.Sprintf("spec: {template: {metadata: {annotations: {at: %q}}, spec: {%s}}}", time.Now(), podFields))
	for _, pod := range old {
		AwaitGone(s.Fixture, kube.Pods, pod.Name)
	}
}

func (s scenario) awaitWarning(reason string) {
	s.Helper()
	s.Eventually(func() error {
		isIt := func(event *corev1.Event) bool { return event.Type == corev1.EventTypeWarning && event.Reason == reason }
		return Expect(slices.ContainsFunc(List(s.Fixture, kube.Events, ""), isIt), "there is no Warning %s", reason)
	})
}

func TestOrdinaryDeploymentRollsWhileOCITakesNoWrite(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop")
	s.Scale("shop", 2)
	g := s.openGateway("web", httpListener, byDefault)
	g.routeTo("shop").awaitOnProxy("load-balancer-ready", "preStop")
	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	g.UnderLoads([]Load{Always(get("/shop"), byProxy("shop"))}, func() { s.roll("shop", ordinaryPods) })
}

func TestRuleFollowsItsPodsProtection(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop")
	g := s.openGateway("web", httpListener, byDefault)
	shop := g.routeTo("shop")
	shop.awaitOnProxy()
	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...)}, func() {
		s.roll("shop", protectedPods)
		shop.awaitOnOCI()
	})
	g.UnderLoads([]Load{Always(get("/shop"), byOCI("shop"))}, func() { s.roll("shop", protectedPods) })
	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...)}, func() {
		s.roll("shop", ordinaryPods)
		shop.awaitOnProxy()
	})
	s.Must(shop.Has(rolloutsRisk + "="))
}

func TestCanaryPromotionFailsNoRequest(t *testing.T) {
	s := exclusive(t)
	s.Deploy("v1", "v2")
	s.Expose("v1", "stable")
	s.Expose("v2", "canary")
	g := s.openGateway("web", httpListener, byDefault)
	split := func(stable, canary int) route {
		return g.applyRoute("shop", fmt.Sprintf("{backendRefs: [{name: stable, port: 80, weight: %d}, {name: canary, port: 80, weight: %d}]}", stable, canary))
	}
	split(90, 10).awaitOnProxy()
	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	g.UnderLoads([]Load{Always(get("/"), byProxy("v1"), byProxy("v2"))}, func() {
		split(0, 100).awaitOnProxy()
		s.Expose("v2", "stable")
		split(100, 0).awaitOnProxy()
		s.Scale("v1", 0)
		g.awaitAnswer(get("/"), byProxy("v2"))
	})
}

func TestWithoutTheProxyRolloutsAreSaidToFail(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	shop := s.openGateway("web", httpListener, byDefault, "fallback: false").routeTo("shop")
	shop.awaitOnOCI()
	shop.Await(rolloutsRisk+"=True/RolloutsFailRequests", "the fallback proxy is not on", "preStop")
	s.awaitWarning("RolloutsFailRequests")
}

func TestClosedPortOfTheProxyBreaksNoRule(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop", "blog")
	g := s.openGateway("web", httpListener, byDefault, "fallback: false")
	shop := g.applyHostRoute("shop", "shop.example.com", Rule(Prefix("/"), "shop"))
	blog := g.applyHostRoute("blog", "blog.example.com", Rule(Prefix("/"), "blog", withHeader))
	shop.awaitOnOCI()
	blog.awaitOnOCI()
	s.Must(s.Sandbox.ClosePort(vcn.ClosedPort{Port: 8443}))

	loads := []Load{Always(get("/", "Host", "shop.example.com"), eitherWay("shop")...), Always(teamOf{get("/", "Host", "blog.example.com")}, "shop")}
	g.UnderLoads(loads, func() {
		s.applyConfig("web", byDefault, "fallback: true")
		s.Eventually(func() error {
			return Contains(fmt.Sprint(Get(s.Fixture, kube.Gateways, "web").Status.Listeners), "OCI does not find it healthy", "port 8443")
		})
		s.Must(errors.Join(shop.isOnOCI(), blog.isOnOCI()))
		s.Must(s.Sandbox.ClearFaults())
		shop.awaitOnProxy()
		blog.awaitOnProxy()
	})
}

func TestRuleStaysOnOCIWhileTheProxyCannotReachItsPods(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	shop := g.routeTo("shop")
	shop.awaitOnOCI()
	isolate := func(isIsolated bool) {
		pod := List(s.Fixture, kube.Pods, "app=shop")[0]
		Patch(s.Fixture, kube.Pods, pod.Name, fmt.Sprintf(`metadata: {annotations: {%s: "%v"}}`, node.IsolatedAnnotation, isIsolated))
	}
	isolate(true)
	s.Eventually(func() error {
		page := s.statusPage(s.awaitProxyPods()[0], "/loaded?loadBalancer="+g.LoadBalancerID())
		return Expect(strings.Contains(page, `"passing":[]`) && !strings.Contains(page, `"failing":[]`), "the proxy has yet to notice: %s", page)
	})
	g.AwaitIdle()

	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...)}, func() {
		s.applyConfig("web", "placement: Auto")
		shop.Await(rolloutsRisk+"=True/RolloutsFailRequests", "the fallback proxy does not reach them")
		s.Must(shop.isOnOCI())
		isolate(false)
		shop.awaitOnProxy()
	})
}

func TestWrongTargetPortShowsInStatusEitherWay(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	Patch(s.Fixture, kube.Services, "shop", "spec: {ports: [{port: 80, targetPort: 8081}]}")
	g := s.openGateway("web", httpListener, "placement: Proxy")
	shop := g.routeTo("shop")
	shop.Await("Programmed=False/BackendsUnhealthy", "the fallback proxy's health check", s.Namespace+"/shop")
	s.awaitWarning("BackendsUnhealthy")
	s.applyConfig("web", "placement: Direct")
	shop.Await("Programmed=False/BackendsUnhealthy", "OCI's health check", s.Namespace+"/shop")
	s.Expose("shop", "shop")
	shop.awaitOnOCI()
	g.expect(get("/shop"), byOCI("shop"))
}

func TestRouteTimeoutRaisesTheListenersIdleTimeout(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	g.routeTo("shop", "timeouts: {request: 120s}").awaitOnProxy()
	idle := *g.LoadBalancer().Listeners["troupe_http_80"].ConnectionConfiguration.IdleTimeout
	s.Must(Expect(idle >= 120, "the idle timeout is %d s", idle))
	s.applyConfig("web", "idleTimeoutSeconds: {http: 30}")
	s.route("shop").Await("Programmed=True/Programmed", "cuts its own timeout short")
}

func TestRefusedPatternFailsOnlyItsRule(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	odd := g.applyRoute("odd", Rule(`path: {type: RegularExpression, value: "/.*(?<!a)b"}`, "shop"), Rule(Prefix("/fine"), "shop", withTimeout))
	odd.Await("PartiallyInvalid=True/UnsupportedValue", "a lookbehind")
	odd.awaitOnProxy()
	g.expect(get("/fine"), byProxy("shop"))
}
