package fallback

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestEachRuleIsServedWhereItsConditionSays(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	g.routeTo("shop").awaitOnOCI()
	g.expect(get("/shop"), byOCI("shop"))

	g.applyRoute("mixed",
		Rule(Prefix("/plain"), "shop"),
		Rule(Prefix("/orders")+", method: POST", "shop"),
		Rule(Prefix("/tagged"), "shop", withHeader),
		Rule(Prefix("/timed"), "shop", withTimeout),
	).awaitOnProxy(
		"spec.rules[0] is served by OCI;",
		"spec.rules[1] is served by the fallback proxy (on OCI, method is not supported",
		"spec.rules[2] is served by the fallback proxy (OCI changes headers only for a whole listener)",
		"spec.rules[3] is served by the fallback proxy (OCI cannot honour timeouts)",
	)
	g.expect(get("/plain"), byOCI("shop"))
	g.expect(post("/orders"), byProxy("shop"))
	g.expect(get("/tagged"), byProxy("shop"))
	g.expect(get("/timed"), byProxy("shop"))
	g.expect(get("/orders"), "404")
	g.expect(get("/shop"), byOCI("shop"))
}

func TestServicesBeyondOCIsRoomAreServedAndOneTakesAFreedSlot(t *testing.T) {
	const services, room = 18, 15
	s := shared(t)
	var apps []string
	for number := range services {
		apps = append(apps, fmt.Sprint("app", number))
	}
	g := s.web(apps...)
	for _, app := range apps {
		g.routeTo(app)
	}
	onOCI := g.awaitDivision(apps, room)

	leaving := onOCI[0]
	apps = slices.DeleteFunc(apps, func(app string) bool { return app == leaving })
	var loads []Load
	for _, app := range apps {
		if slices.Contains(onOCI, app) {
			loads = append(loads, Always(get("/"+app), byOCI(app)))
		} else {
			loads = append(loads, Always(get("/"+app), eitherWay(app)...))
		}
	}
	g.UnderLoads(loads, func() {
		Delete(s.Fixture, kube.HTTPRoutes, leaving)
		g.awaitDivision(apps, room)
	})
	g.awaitAnswer(get("/"+leaving), "404")
}

// awaitDivision waits until OCI serves that many of the apps' routes and the proxy the rest, and checks the way to each.
func (g gateway) awaitDivision(apps []string, room int) (onOCI []string) {
	g.Helper()
	s := scenario{g.Scenario}
	g.Eventually(func() error {
		onOCI = nil
		for _, app := range apps {
			if s.route(app).isOnOCI() == nil {
				onOCI = append(onOCI, app)
			} else if err := s.route(app).isOnProxy(fmt.Sprintf("no room beyond its %d backend sets", room+1)); err != nil {
				return err
			}
		}
		return errors.Join(Equal("routes on OCI", len(onOCI), room), g.setsAre(room+1))
	})
	for _, app := range apps {
		if slices.Contains(onOCI, app) {
			g.expect(get("/"+app), byOCI(app))
		} else {
			g.expect(get("/"+app), byProxy(app))
		}
	}
	return onOCI
}

func TestNewRouteAnswersWhileOCIRefusesItsWrites(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop", "blog")
	g.routeTo("shop").awaitOnOCI()
	s.Must(s.Sandbox.BreakOCI(oci.Fault{Method: http.MethodPost, Path: g.LoadBalancerID(), Status: http.StatusTooManyRequests}))
	blog := g.routeTo("blog")
	g.awaitAnswer(get("/blog"), byProxy("blog"))
	s.Must(g.setsAre(2))

	g.UnderLoads([]Load{Always(get("/shop"), byOCI("shop")), Always(get("/blog"), eitherWay("blog")...)}, func() {
		s.Must(s.Sandbox.ClearFaults())
		blog.awaitOnOCI()
		g.expect(get("/blog"), byOCI("blog"))
	})
}

func TestNewRoutesAnswerWhileAWriteIsPending(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop", "blog")
	g.awaitAnswer(get("/shop"), "404")
	g.AwaitIdle()
	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	since := time.Now()
	g.routeTo("shop")
	g.awaitAnswer(get("/shop"), byProxy("shop"))
	s.Eventually(func() error { return Equal("writes", len(g.writesSince(since)), 1) })

	g.routeTo("blog")
	g.awaitAnswer(get("/blog"), byProxy("blog"))
	s.Must(errors.Join(Equal("writes", len(g.writesSince(since)), 1), g.setsAre(1)))
}

func TestRuleMovesEitherWayAndFailsNoRequest(t *testing.T) {
	s := shared(t)
	g := s.web("shop", "rest")
	// A request that OCI let fall through would reach this.
	g.applyRoute("rest", Rule(Prefix("/"), "rest")).awaitOnOCI()
	g.routeTo("shop").awaitOnOCI()
	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...), Always(get("/other"), byOCI("rest"))}, func() {
		for _, field := range []string{withHeader, withTimeout} {
			g.routeTo("shop", field).awaitOnProxy()
			g.expect(get("/shop"), byProxy("shop"))
			s.Eventually(func() error { return g.setsAre(2) })

			g.routeTo("shop").awaitOnOCI()
			g.expect(get("/shop"), byOCI("shop"))
		}
	})
}

func TestRuleChangesItsServiceOnAFullLoadBalancerAndFailsNoRequest(t *testing.T) {
	s := shared(t)
	s.Deploy("old", "new")
	g := s.openGateway("web", httpListener, "limits: {backendSets: 2}")
	g.applyRoute("shop", Rule(Prefix("/"), "old")).awaitOnOCI()
	g.UnderLoads([]Load{Always(get("/"), append(eitherWay("old"), eitherWay("new")...)...)}, func() {
		g.applyRoute("shop", Rule(Prefix("/"), "new")).awaitOnOCI()
		g.expect(get("/"), byOCI("new"))
	})
	s.Must(g.setsAre(2))
}

func TestRestartWritesNothingAndMovesNoRule(t *testing.T) {
	s := exclusive(t)
	s.Deploy("older", "younger")
	g := s.openGateway("web", httpListener, "limits: {backendSets: 2}")
	// The younger route gets the only slot, which a controller that began afresh would give to the older.
	g.routeTo("older", withTimeout).awaitOnProxy()
	g.routeTo("younger").awaitOnOCI()
	g.routeTo("older").awaitOnProxy("no room")
	g.applyRoute("guarded", Rule(Prefix("/younger/orders")+", method: POST", "older")).awaitOnProxy("method")
	g.AwaitIdle()

	since := time.Now()
	loads := []Load{Always(get("/older"), byProxy("older")), Always(get("/younger"), byOCI("younger")), Always(post("/younger/orders"), byProxy("older"))}
	g.UnderLoads(loads, func() {
		s.Must(s.Sandbox.StopReplica(replica))
		s.Must(s.Sandbox.StartReplica(replica))
		g.AwaitIdle()
	})
	s.Must(Equal("writes to OCI", g.writesSince(since), nil))
	for _, write := range Fetch(s.Fixture, s.Sandbox.KubernetesWrites) {
		if write.Time.After(since) && (strings.Contains(write.Path, s.Namespace) || strings.Contains(write.Path, "/secrets")) {
			s.Errorf("the controller wrote to Kubernetes: %s %s", write.Method, write.Path)
		}
	}
}

func TestSampleWorksAsItIs(t *testing.T) {
	s := shared(t)
	for _, folder := range []string{"config/samples", "config/samples/fallback"} {
		manifests, err := checkout.ReadManifests(Checkout(t).Path(folder))
		s.Must(err)
		s.Apply("%s", manifests)
	}
	g := s.gateway("web")
	s.route("echo").awaitOnProxy("a rollout would fail requests")
	s.route("rewrite").awaitOnProxy()
	g.awaitAnswer(get("/old/page"), byProxy("echo"))
	s.Must(Equal("path", g.send(get("/old/page?size=2")).Path, "/new/page?size=2"))
	g.expect(post("/old/page"), "404")
	g.expect(get("/echo"), byProxy("echo"))
}
