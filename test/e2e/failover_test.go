package e2e

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRestartCostsNoWrites(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop", "blog")
	s.routeTo("absent").await("ResolvedRefs=False")
	g.awaitIdle()

	since := time.Now()
	s.stopReplicas()
	// A controller that planned before it had heard of everything would now empty its sets.
	s.breakKubernetes(apiproxy.Fault{Path: "/endpointslices$", Delay: "1s", Count: 2})
	s.startReplicas()
	s.awaitReplicasReady()
	g.awaitIdle()
	for _, replica := range s.replicas() {
		s.expectNoWritesBy(replica, since)
	}
}

func TestChangesMadeWhileDownAreActedOn(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop", "blog")
	g.underLoad(get("/shop"), []string{"shop"}, func() {
		s.stopReplicas()
		Delete(s.Fixture, kube.HTTPRoutes, "blog")
		s.Scale("shop", 2)
		s.startReplicas()
		g.awaitNoSetOf("blog")
		g.awaitBackends("shop")
	})
}

func TestLeaderKilledJustAfterACreateMakesOneLoadBalancer(t *testing.T) {
	s := exclusive(t)
	leader, _ := s.leaderAndStandby()
	// The leader never learns the id, so it cannot have written it down.
	g := s.markedGateway(oci.Fault{Cut: "after"})
	g.awaitCreationBegun()
	s.signal(leader, syscall.SIGKILL)
	s.Must(s.Sandbox.ClearFaults())
	s.breakOCI(oci.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError, Count: 2})
	first := *s.loadBalancersTagged(g.uid)[0].Id

	g.await("Programmed=True")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 1))
	s.Must(Equal("address", g.host(), *s.LoadBalancer(first).IpAddresses[0].IpAddress))
}

func TestStandbyWritesNothingEvenAsItStops(t *testing.T) {
	s := exclusive(t)
	since := time.Now()
	leader, standby := s.leaderAndStandby()
	s.servingGateway("shop")
	s.Must(s.Sandbox.StopReplica(standby.Name))
	s.Must(Equal("leader", s.leaderName(), leader.Name))
	s.expectNoWritesBy(standby, since)
}

func TestLeaderFrozenPastItsLeaseWritesNothingOnWaking(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	g.awaitIdle()
	frozen, _ := s.leaderAndStandby()
	s.signal(frozen, syscall.SIGSTOP)
	defer syscall.Kill(frozen.PID, syscall.SIGCONT)
	since := time.Now()

	// These wait in the frozen leader's sockets, and are stale by the time that it reads them.
	s.applyRoute("shop", rules(rule(prefix("/stale"), "shop"))).await("Programmed=True")
	s.applyRoute("shop", rules(rule(prefix("/fresh"), "shop"))).await("Programmed=True")

	g.underLoad(get("/fresh"), []string{"shop"}, func() {
		s.signal(frozen, syscall.SIGCONT)
		g.awaitIdle()
	})
	s.expectNoWritesBy(frozen, since)
}

func TestReplicaCutOffFromTheAPIServerSaysSo(t *testing.T) {
	s := exclusive(t)
	connected, cutOff := s.leaderAndStandby()
	s.breakKubernetes(apiproxy.Fault{Replica: cutOff.Name, Cut: apiproxy.CutBefore})
	s.awaitPage(cutOff, "/readyz", http.StatusServiceUnavailable)
	s.awaitPage(cutOff, "/metrics", http.StatusOK, "troupe_kubernetes_reachable 0")
	s.awaitPage(cutOff, "/healthz", http.StatusOK)
	s.awaitPage(connected, "/readyz", http.StatusOK)

	s.Must(s.Sandbox.ClearFaults())
	s.awaitPage(cutOff, "/readyz", http.StatusOK)
	s.awaitPage(cutOff, "/metrics", http.StatusOK, "troupe_kubernetes_reachable 1")
}

func TestAPIServerRestartFailsNoRequest(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	g.underLoad(get("/shop"), []string{"shop"}, func() {
		s.Must(s.Sandbox.RestartAPIServer(0))
		s.applyRoute("later", rules(rule(prefix("/later"), "shop"))).await("Programmed=True")
	})
}
