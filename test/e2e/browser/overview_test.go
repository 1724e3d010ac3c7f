package browser

import (
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	. "troupe/test/sandbox/sandboxtest"
)

func TestOverviewShowsReplicasAndWatchers(t *testing.T) {
	s := shared(t)
	tab := s.open("")
	tab.await(".figures div", "Leader", s.leader.Name, " for ")
	tab.await(card("Replicas")+" tr", s.leader.Name, "(this one)", "leader")
	tab.await(card("Replicas")+" tr", s.standby.Name, "standby")
	tab.await(card("Watchers")+" tr", "GatewayClass", "synced")

	tab.click(card("Actors by kind")+" a", "Watcher")
	tab.awaitHash("#/actors?kind=Watcher")
	tab.await("td a", "Watcher/Service")
}

func TestAFailoverAndALostLeaderAreSaid(t *testing.T) {
	s := shared(t)
	apart := s.ownElection()
	first := s.startSpare(apart...)
	s.Eventually(func() error {
		return Expect(s.ConsoleOf(first.Replica).Overview().Replica.IsLeader, "it does not lead")
	})
	second := s.startSpare(apart...)
	tab := s.openOn(second.Replica, "")
	tab.await(".figures div", "Leader", first.Name)

	first.stop()
	tab.await(".news", "Failover", second.Name+" took over from "+first.Name, "only what "+second.Name+" has done")
	tab.await(card("Replicas"), "Last failover")

	s.BreakKubernetes(apiproxy.Fault{Path: s.Namespace + "/leases", Cut: apiproxy.CutBefore})
	tab.await(".news", "No leader is known", "cannot reach the Lease")
	tab.await(".figures div", "Leader", "None")
	s.Must(Contains(s.ConsoleOf(second.Replica).Command("top", "--once"), "no leader known", "cannot reach the Lease"))
}

func TestProblemLeadsFromTheOverviewToItsCause(t *testing.T) {
	s := shared(t)
	tab := s.open("")
	tab.await(card("Needs attention"))
	s.applyGateway()
	s.applyRoute("cart", Prefix("/cart"), "absent")
	route := s.ActorID("HTTPRoute", "cart")
	tab.await(".attention li", "error", route, "absent")

	tab.click(".attention a", route)
	tab.await(card("Conditions")+" tr", "ResolvedRefs", "False", "BackendNotFound")
	tab.await(".notice.error", "ResolvedRefs is False", "absent")
	s.Deploy("absent")
	tab.await(card("Conditions")+" tr", "ResolvedRefs", "True")

	tab.click(card("Depends on")+" a", s.ActorID("Gateway", "web"))
	tab.await("h1", "Gateway", s.Namespace+"/web")
	tab.await(card("Dependents")+" a", route)
}
