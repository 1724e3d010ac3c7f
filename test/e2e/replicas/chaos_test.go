package replicas

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// churn changes everything around the route "steady" of the Gateway "web". Each round moves a route, replaces
// a route and its backend set, scales a Service, and replaces a whole Gateway.
type churn struct {
	s     *Scenario
	web   *Gateway
	sides []*Gateway // One for each round. Only the last should exist.
}

func (c *churn) name(stem string, round int) string { return fmt.Sprintf("%s%02d", stem, round) }

func (c *churn) latest(stem string) string { return c.name(stem, len(c.sides)-1) }

// begin makes a round's edits, and does not wait for them.
func (c *churn) begin() {
	s, round := c.s, len(c.sides)
	s.Helper()
	if round > 0 {
		Delete(s.Fixture, kube.Gateways, c.latest("side"))
		Delete(s.Fixture, kube.HTTPRoutes, c.latest("svc"))
	}
	c.sides = append(c.sides, s.ApplyGateway(c.name("side", round)))
	s.Expose("busy", c.latest("svc"))
	s.RouteTo(c.latest("svc"), fmt.Sprintf("parentRefs: [{name: web}, {name: %s}]", c.latest("side")))
	s.ApplyRoute("busy", Rules(Rule(Prefix(c.latest("/moved")), "busy")))
	Patch(s.Fixture, kube.Deployments, "busy", fmt.Sprintf("spec: {replicas: %d}", c.pods()))
}

func (c *churn) pods() int { return 1 + len(c.sides)%2 }

// beginAndAwaitAWrite returns while the leader is in the middle of a round.
func (c *churn) beginAndAwaitAWrite() {
	c.s.Helper()
	before := len(c.web.Writes())
	c.begin()
	c.s.Eventually(func() error { return Expect(len(c.web.Writes()) > before, "the round has caused no write") })
}

// awaitConvergence requires that OCI comes to hold the latest round, once, and nothing of the earlier ones.
func (c *churn) awaitConvergence() {
	s, service, side := c.s, c.latest("svc"), c.sides[len(c.sides)-1]
	s.Helper()
	s.AwaitEndpoints(service, c.pods())
	s.Route("busy").Await("Programmed=True")
	for parent, g := range []*Gateway{c.web, side} {
		s.RouteParent(service, parent).Await("Programmed=True")
		g.Await("Programmed=True")
		s.Eventually(func() error { return Equal("backend sets of rounds", g.SetsOf("svc"), g.SetsOf(service)) })
		g.AwaitBackends(service)
		g.AwaitAnswer(GET("/"+service), "busy")
		s.Must(Equal("load balancers of "+g.Name, len(s.LoadBalancersTagged(g.UID)), 1))
	}
	c.web.AwaitAnswer(GET(c.latest("/moved")), "busy")
	c.web.ExpectAnswer(GET(c.name("/moved", len(c.sides)-2)), BadGateway)
	for _, old := range c.sides[:len(c.sides)-1] {
		AwaitGone(s.Fixture, kube.Gateways, old.Name)
		s.Must(Equal("load balancers of "+old.Name, len(s.LoadBalancersTagged(old.UID)), 0))
	}
}

func awaitLeaderOtherThan(s *Scenario, old control.Replica) {
	s.Helper()
	s.Eventually(func() error {
		return Expect(!slices.Contains([]string{"", old.Name}, s.LeaderName()), "no one has succeeded %s", old.Name)
	})
}

func (c *churn) killLeader(leader control.Replica) {
	c.beginAndAwaitAWrite()
	c.s.Signal(leader, syscall.SIGKILL)
	c.begin()
}

func (c *churn) terminateLeader(leader control.Replica) {
	c.beginAndAwaitAWrite()
	c.s.Signal(leader, syscall.SIGTERM)
	c.begin()
}

func (c *churn) freezeLeader(leader control.Replica) {
	c.beginAndAwaitAWrite()
	c.s.Signal(leader, syscall.SIGSTOP)
	defer syscall.Kill(leader.PID, syscall.SIGCONT)
	awaitLeaderOtherThan(c.s, leader)
	c.beginAndAwaitAWrite() // It wakes with old plans, while its successor is at work.
}

// cutOffLeader leaves the leader its way to OCI, and a picture of the cluster that grows stale.
func (c *churn) cutOffLeader(leader control.Replica) {
	s := c.s
	c.beginAndAwaitAWrite()
	s.BreakKubernetes(apiproxy.Fault{Replica: leader.Name, Cut: apiproxy.CutBefore})
	c.begin()
	awaitLeaderOtherThan(s, leader)
	deposed := time.Now()
	c.awaitConvergence()
	s.Must(s.Sandbox.ClearFaults())
	s.AwaitReplicasReady()
	s.ExpectNoWritesBy(leader, deposed)
}

func (c *churn) restartAPIServer(control.Replica) {
	c.beginAndAwaitAWrite()
	c.s.Must(c.s.Sandbox.RestartAPIServer(0))
	c.begin()
}

func (c *churn) failOCI(control.Replica) {
	s, before := c.s, len(Fetch(c.s.Fixture, c.s.Sandbox.OCIWrites))
	faults := []oci.Fault{
		{Method: http.MethodPost, Path: "/loadBalancers$", Cut: "after"},
		{Method: http.MethodDelete, Path: "/loadBalancers/[^/]+$", Cut: "after"},
		{Method: http.MethodDelete, Path: "/backendSets/", Status: http.StatusInternalServerError},
		{Method: http.MethodPost, Path: "/backendSets$", Cut: "before"},
		{Method: http.MethodPost, Path: "/listeners$", Status: http.StatusTooManyRequests},
		{Method: http.MethodPut, Path: "/routingPolicies/", FailWorkRequest: true},
		{Method: http.MethodPost, Path: "/backends$", Cut: "after"},
	}
	for _, fault := range faults {
		fault.Count = 1
		s.BreakOCI(fault)
	}
	s.BreakOCI(oci.Fault{Method: http.MethodGet, Status: http.StatusServiceUnavailable, Count: 2})
	c.begin()
	s.Eventually(func() error {
		met := Filter(Fetch(s.Fixture, s.Sandbox.OCIWrites)[before:], func(write oci.Write) bool { return write.Injected })
		return Equal("faults met", len(met), len(faults))
	})
}

func TestChaosFailsNoRequestAndLeaksNothing(t *testing.T) {
	s := Exclusive(t)
	c := &churn{s: s, web: s.ServingGateway("steady", "busy")}
	// Slow enough that a disturbance finds work requests under way.
	s.Must(s.Sandbox.SetWriteTime(300 * time.Millisecond))
	steadySet, children := c.web.SetOf("steady"), len(ChildNames(c.web.LoadBalancer()))
	writesBefore := len(c.web.Writes())

	for _, disturbance := range []struct {
		name string
		run  func(leader control.Replica)
	}{
		{"killing the leader", c.killLeader},
		{"failing OCI", c.failOCI},
		{"freezing the leader", c.freezeLeader},
		{"terminating the leader", c.terminateLeader},
		{"cutting off the leader", c.cutOffLeader},
		{"restarting the API server", c.restartAPIServer},
	} {
		s.Log(disturbance.name)
		c.web.UnderLoad(GET("/steady"), []string{"steady"}, func() {
			leader, _ := s.LeaderAndStandby()
			disturbance.run(leader)
			c.awaitConvergence()
			s.AwaitReplicasReady()
		})
	}

	c.web.AwaitIdle()
	s.Must(Equal("children, with the last round's set", len(ChildNames(c.web.LoadBalancer())), children+1))
	s.Must(Equal("writes to the steady set", Summary(Filter(c.web.Writes()[writesBefore:], func(write oci.Write) bool {
		return strings.Contains(write.Path, steadySet)
	})), nil))
}

func TestNewLeaderWaitsOutAPendingWorkRequest(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	s.Deploy("blog")
	old, successor := s.LeaderAndStandby()
	before := len(g.Writes())
	writesSoFar := func() []string { return Summary(g.Writes()[before:]) }

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	route := s.RouteTo("blog")
	s.Eventually(func() error { return Equal("writes", writesSoFar(), []string{"POST backendSets"}) })
	s.Must(s.Sandbox.StopReplica(old.Name))
	awaitLeaderOtherThan(s, old)
	since := time.Now()
	s.Eventually(func() error {
		s.Must(Equal("writes while one is pending", writesSoFar(), []string{"POST backendSets"}))
		looks := Filter(s.OCICalls(successor.Name), func(call oci.Write) bool {
			return call.Time.After(since) && strings.Contains(strings.ToLower(call.Path), "workrequests")
		})
		return Expect(len(looks) >= 5, "the new leader has looked at work requests %d times", len(looks))
	})

	s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime))
	route.Await("Programmed=True")
	g.ExpectAnswer(GET("/blog"), "blog")
	s.Must(Equal("writes", writesSoFar(), []string{"POST backendSets", "PUT routingPolicies"}))
}
