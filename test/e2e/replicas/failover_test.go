package replicas

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRestartCostsNoWrites(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop", "blog")
	s.RouteTo("absent").Await("ResolvedRefs=False")
	g.AwaitIdle()

	since := time.Now()
	s.StopReplicas()
	// A controller that planned before it had heard of everything would now empty its sets.
	s.BreakKubernetes(apiproxy.Fault{Path: "/endpointslices$", Delay: "1s", Count: 2})
	s.StartReplicas()
	s.AwaitReplicasReady()
	g.AwaitIdle()
	for _, replica := range s.Replicas() {
		s.ExpectNoWritesBy(replica, since)
	}
}

func TestChangesMadeWhileDownAreActedOn(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop", "blog")
	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		s.StopReplicas()
		Delete(s.Fixture, kube.HTTPRoutes, "blog")
		s.Scale("shop", 2)
		s.StartReplicas()
		g.AwaitNoSetOf("blog")
		g.AwaitBackends("shop")
	})
}

func TestLeaderKilledJustAfterACreateMakesOneLoadBalancer(t *testing.T) {
	s := Exclusive(t)
	leader, _ := s.LeaderAndStandby()
	// The leader never learns the id, so it cannot have written it down.
	g := s.MarkedGateway(oci.Fault{Cut: "after"})
	g.AwaitCreationBegun()
	s.Signal(leader, syscall.SIGKILL)
	s.Must(s.Sandbox.ClearFaults())
	s.BreakOCI(oci.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError, Count: 2})
	first := *s.LoadBalancersTagged(g.UID)[0].Id

	g.Await("Programmed=True")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 1))
	s.Must(Equal("address", g.Host(), *s.LoadBalancer(first).IpAddresses[0].IpAddress))
}

func TestStandbyWritesNothingEvenAsItStops(t *testing.T) {
	s := Exclusive(t)
	since := time.Now()
	leader, standby := s.LeaderAndStandby()
	s.ServingGateway("shop")
	s.Must(s.Sandbox.StopReplica(standby.Name))
	s.Must(Equal("leader", s.LeaderName(), leader.Name))
	s.ExpectNoWritesBy(standby, since)
}

func TestLeaderFrozenPastItsLeaseWritesNothingOnWaking(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	g.AwaitIdle()
	frozen, _ := s.LeaderAndStandby()
	s.Signal(frozen, syscall.SIGSTOP)
	defer syscall.Kill(frozen.PID, syscall.SIGCONT)
	since := time.Now()

	// These wait in the frozen leader's sockets, and are stale by the time that it reads them.
	s.ApplyRoute("shop", Rules(Rule(Prefix("/stale"), "shop"))).Await("Programmed=True")
	s.ApplyRoute("shop", Rules(Rule(Prefix("/fresh"), "shop"))).Await("Programmed=True")

	g.UnderLoad(GET("/fresh"), []string{"shop"}, func() {
		s.Signal(frozen, syscall.SIGCONT)
		g.AwaitIdle()
	})
	s.ExpectNoWritesBy(frozen, since)
}

func TestReplicaCutOffFromTheAPIServerSaysSo(t *testing.T) {
	s := Exclusive(t)
	connected, cutOff := s.LeaderAndStandby()
	s.BreakKubernetes(apiproxy.Fault{Replica: cutOff.Name, Cut: apiproxy.CutBefore})
	s.AwaitPage(cutOff, "/readyz", http.StatusServiceUnavailable)
	s.AwaitPage(cutOff, "/metrics", http.StatusOK, "troupe_kubernetes_reachable 0")
	s.AwaitPage(cutOff, "/healthz", http.StatusOK)
	s.AwaitPage(connected, "/readyz", http.StatusOK)

	s.Must(s.Sandbox.ClearFaults())
	s.AwaitPage(cutOff, "/readyz", http.StatusOK)
	s.AwaitPage(cutOff, "/metrics", http.StatusOK, "troupe_kubernetes_reachable 1")
}

func TestAPIServerRestartFailsNoRequest(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		s.Must(s.Sandbox.RestartAPIServer(0))
		s.ApplyRoute("later", Rules(Rule(Prefix("/later"), "shop"))).Await("Programmed=True")
	})
}
