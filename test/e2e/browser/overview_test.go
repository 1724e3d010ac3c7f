package browser

import (
	"testing"

	. "troupe/test/e2e/support"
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
