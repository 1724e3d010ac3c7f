package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func (g *gateway) expectOneAddressIn(prefix string) {
	g.s.Helper()
	addresses := g.object().Status.Addresses
	g.s.Must(Expect(len(addresses) == 1 && strings.HasPrefix(addresses[0].Value, prefix), "the addresses are %v, want one in %s", addresses, prefix))
}

func TestNetworkGatewayMakesAPublicLoadBalancerAndDeletesIt(t *testing.T) {
	s := shared(t)
	s.deployStreams("db")
	g := s.networkGateway(streamListener("TCP", 5432))
	s.Must(Equal("isPrivate", *g.networkBalancer().IsPrivate, false))
	g.expectOneAddressIn("203.0.113.")
	g.expectAnswer(overTCP(5432), dropped)

	s.Must(Equal("writes for a route", summary(g.writesDuring(func() {
		s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")
		g.expectAnswer(overTCP(5432), "db")
	})), []string{"PUT backendSets"}))

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("creations", len(g.creations()), 1))
	s.Must(Equal("network load balancers", len(s.networkBalancersTagged(g.uid)), 0))
	g.expectAnswer(overTCP(5432), closed)
}

func TestNetworkGatewayFollowsItsConfig(t *testing.T) {
	s := shared(t)
	s.applyConfig("inner", "isPrivate: true", "deletionPolicy: Retain", "networkSecurityGroupIds: ["+groupA+"]", "freeformTags: {team: data}")
	g := s.programmedGateway(networkClass, withConfig("inner"), listeners(streamListener("TCP", 7)))
	g.expectOneAddressIn("10.0.20.")
	made := g.networkBalancer()
	s.Must(Equal("tag", made.FreeformTags["team"], "data"))
	s.Must(Equal("security groups", made.NetworkSecurityGroupIds, []string{groupA}))

	Patch(s.Fixture, kube.GatewayConfigs, "inner", "spec: {networkSecurityGroupIds: ["+groupB+"]}")
	s.Eventually(func() error {
		return Equal("security groups", g.networkBalancer().NetworkSecurityGroupIds, []string{groupB})
	})

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", networkChildNames(s.networkBalancer(*made.Id)), nil))
	s.startAtNetworkConsole(http.MethodDelete, "/networkLoadBalancers/"+*made.Id, "")
	s.Eventually(func() error { return Equal("network load balancers", len(s.networkBalancersTagged(g.uid)), 0) })
}

func TestAdoptedNetworkLoadBalancerKeepsOtherPeoplesListeners(t *testing.T) {
	s := shared(t)
	s.deployStreams("db", "legacy")
	id := s.createNetworkBalancer()
	s.addNetworkListener(id, 8000, "legacy")

	g := s.adopt(id, networkClass, listeners(streamListener("TCP", 7), streamListener("UDP", 8000)))
	g.underLoad(overTCP(8000), []string{"legacy"}, func() {
		g.listener("udp").await("Accepted=False/PortUnavailable", "theirs")
		s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")
		g.expectAnswer(overTCP(7), "db")
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("children", networkChildNames(s.networkBalancer(id)), []string{"theirs", "theirs"}))
	s.Must(Equal("creations", len(g.creations()), 0))
}

func TestGatewayCannotAdoptTheOtherKindOfLoadBalancer(t *testing.T) {
	s := shared(t)
	s.applyConfig("network", "loadBalancerId: "+s.createNetworkBalancer())
	s.applyConfig("plain", "loadBalancerId: "+s.CreateLoadBalancer())
	s.applyGateway("web", withConfig("network")).await("Accepted=False/InvalidParameters", "network-load-balancer controller")
	s.applyGateway("edge", networkClass, withConfig("plain"), listeners(streamListener("TCP", 7))).
		await("Accepted=False/InvalidParameters", "must name a network load balancer")
}

func TestGatewayThatChangesKindKeepsItsOldLoadBalancerUntilItIsReleased(t *testing.T) {
	s := shared(t)
	s.deployStreams("db")
	old := s.programmedGateway().loadBalancerID()
	g := s.networkGateway(streamListener("TCP", 7))
	s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")
	g.expectAnswer(overTCP(7), "db")
	s.Must(Equal("load balancers before the release", len(s.loadBalancersTagged(g.uid)), 1))
	g.annotate(releaseAnnotation, old)
	s.Eventually(func() error { return Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0) })
}

func TestNetworkCreationWhoseReplyIsLostMakesOne(t *testing.T) {
	s := shared(t)
	s.breakOCI(oci.Fault{Method: http.MethodPost, Path: "/networkLoadBalancers$", Body: s.Namespace, Cut: "after", Count: 1})
	g := s.networkGateway(streamListener("TCP", 7))
	s.Must(Expect(slices.ContainsFunc(g.creations(), wasInjected), "no reply was lost"))
	s.Must(Equal("network load balancers", len(s.networkBalancersTagged(g.uid)), 1))
}

func wasInjected(write oci.Write) bool { return write.Injected }

func TestWriteThatANetworkLoadBalancerIsTooBusyForIsSentAgain(t *testing.T) {
	s := shared(t)
	s.deployStreams("db")
	g := s.networkGateway(streamListener("TCP", 7))
	s.breakOCI(oci.Fault{Method: http.MethodPut, Path: g.path(""), Count: 2, Status: http.StatusConflict, Code: "Conflict",
		Message: "Invalid State Transition of NLB lifeCycle state from Updating to Updating"})
	s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")
	g.expectAnswer(overTCP(7), "db")
	s.Must(Equal("refused writes", len(filter(g.writes(), wasInjected)), 2))
}

func TestFailedNetworkWorkRequestIsReportedWithItsReason(t *testing.T) {
	s := shared(t)
	s.deployStreams("db", "cache")
	g := s.networkGateway(streamListener("TCP", 7))
	pod, _, _ := strings.Cut(s.Endpoints("db")[0], ":")
	s.breakOCI(oci.Fault{Path: g.path("/backendSets"), Body: `"` + pod + `"`, FailWorkRequest: true, Message: "the subnet is full"})
	s.applyStreamRoute("TCPRoute", "db").await("Programmed=False/CloudError", "the subnet is full")

	s.applyStreamRoute("TCPRoute", "db", to("name: cache, port: 7")).await("Programmed=True")
	g.expectAnswer(overTCP(7), "cache")
}

func TestNetworkDriftIsRepaired(t *testing.T) {
	s := shared(t)
	s.deployStreams("db")
	g := s.networkGateway(streamListener("TCP", 7))
	s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")

	// This also brings back OCI's default of preserving the source, which no Pod can be behind.
	s.atNetworkConsole(http.MethodPut, g.loadBalancerID(), "/backendSets/"+*g.setBehind(7).Name,
		"{policy: TWO_TUPLE, healthChecker: {protocol: TCP}, backends: []}")
	g.awaitAnswer(overTCP(7), "db")
	s.Must(Equal("policy", g.setBehind(7).Policy, "FIVE_TUPLE"))
}

func TestBusyNetworkLoadBalancerIsWaitedFor(t *testing.T) {
	s := exclusive(t)
	s.deployStreams("db")
	g := s.networkGateway(streamListener("TCP", 7))
	before := len(g.writes())

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	s.startAtNetworkConsole(http.MethodPut, g.path(""), "displayName: renamed")
	route := s.applyStreamRoute("TCPRoute", "db")
	route.await("Programmed=False/Pending")
	g.awaitIdle()
	s.Must(Equal("writes while it is busy", summary(g.writes()[before:]), nil))

	s.Must(s.Sandbox.SetWriteTime(defaultWriteTime))
	route.await("Programmed=True")
	g.expectAnswer(overTCP(7), "db")
}

func TestLayer4AtRestCostsNoWritesEvenAfterARestart(t *testing.T) {
	s := exclusive(t)
	s.applySecret("front", s.deployStreams("db", "late").issue("db.internal"))
	network := s.networkGateway(streamListener("TCP", 7), streamListener("UDP", 7), streamListener("TLS", 443, passthrough),
		"{name: game, protocol: UDP, port: 9}", "{name: idle, protocol: TCP, port: 10}")
	plain := s.applyGateway("front", listeners(streamListener("TLS", 443, "tls: {"+fromSecrets("front")+"}")))
	routes := []streamRoute{
		s.applyStreamRoute("TCPRoute", "db", onListener("tcp")),
		s.applyStreamRoute("UDPRoute", "db", onListener("udp")),
		s.applyStreamRoute("UDPRoute", "game", onListener("game"), to("name: db, port: 7, weight: 3", "name: late, port: 7")),
		s.applyTLSRoute("db", 443),
		s.applyTLSRoute("late", 7, "parentRefs: [{name: front}]"),
	}
	s.applyStreamRoute("TCPRoute", "late", onListener("tcp")).await("Programmed=False/Suspended")
	for _, route := range routes {
		route.await("Programmed=True")
	}
	plain.awaitIdle()

	since := time.Now()
	s.stopReplicas()
	s.startReplicas()
	s.awaitReplicasReady()
	network.awaitIdle()
	for _, replica := range s.replicas() {
		s.expectNoWritesBy(replica, since)
	}
}
