package layer4

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func expectOneAddressIn(g *Gateway, prefix string) {
	g.Helper()
	addresses := g.Object().Status.Addresses
	g.Must(Expect(len(addresses) == 1 && strings.HasPrefix(addresses[0].Value, prefix), "the addresses are %v, want one in %s", addresses, prefix))
}

func TestNetworkGatewayMakesAPublicLoadBalancerAndDeletesIt(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	g := s.NetworkGateway(StreamListener("TCP", 5432))
	s.Must(Equal("isPrivate", *g.NetworkBalancer().IsPrivate, false))
	expectOneAddressIn(g, "203.0.113.")
	g.ExpectAnswer(OverTCP(5432), Dropped)

	s.Must(Equal("writes for a route", Summary(g.WritesDuring(func() {
		s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")
		g.ExpectAnswer(OverTCP(5432), "db")
	})), []string{"POST backendSets"}))

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("creations", len(g.Creations()), 1))
	s.Must(Equal("network load balancers", len(s.NetworkBalancersTagged(g.UID)), 0))
	g.ExpectAnswer(OverTCP(5432), Closed)
}

func TestNetworkGatewayFollowsItsConfig(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("inner", "isPrivate: true", "deletionPolicy: Retain", "networkSecurityGroupIds: ["+GroupA+"]", "freeformTags: {team: data}")
	g := s.ProgrammedGateway(NetworkClass, WithConfig("inner"), Listeners(StreamListener("TCP", 7)))
	expectOneAddressIn(g, "10.0.20.")
	made := g.NetworkBalancer()
	s.Must(Equal("tag", made.FreeformTags["team"], "data"))
	s.Must(Equal("security groups", made.NetworkSecurityGroupIds, []string{GroupA}))

	Patch(s.Fixture, kube.GatewayConfigs, "inner", "spec: {networkSecurityGroupIds: ["+GroupB+"]}")
	s.Eventually(func() error {
		return Equal("security groups", g.NetworkBalancer().NetworkSecurityGroupIds, []string{GroupB})
	})

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", NetworkChildNames(s.NetworkBalancer(*made.Id)), nil))
	s.StartAtNetworkConsole(http.MethodDelete, "/networkLoadBalancers/"+*made.Id, "")
	s.Eventually(func() error { return Equal("network load balancers", len(s.NetworkBalancersTagged(g.UID)), 0) })
}

func TestAdoptedNetworkLoadBalancerKeepsOtherPeoplesListeners(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db", "legacy")
	id := s.CreateNetworkBalancer()
	s.AddNetworkListener(id, 8000, "legacy")

	g := s.Adopt(id, NetworkClass, Listeners(StreamListener("TCP", 7), StreamListener("UDP", 8000)))
	g.UnderLoad(OverTCP(8000), []string{"legacy"}, func() {
		g.Listener("udp").Await("Accepted=False/PortUnavailable", "theirs")
		s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")
		g.ExpectAnswer(OverTCP(7), "db")
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("children", NetworkChildNames(s.NetworkBalancer(id)), []string{"theirs", "theirs"}))
	s.Must(Equal("creations", len(g.Creations()), 0))
}

func TestGatewayCannotAdoptTheOtherKindOfLoadBalancer(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("network", "loadBalancerId: "+s.CreateNetworkBalancer())
	s.ApplyConfig("plain", "loadBalancerId: "+s.CreateLoadBalancer())
	s.ApplyGateway("web", WithConfig("network")).Await("Accepted=False/InvalidParameters", "network-load-balancer controller")
	s.ApplyGateway("edge", NetworkClass, WithConfig("plain"), Listeners(StreamListener("TCP", 7))).
		Await("Accepted=False/InvalidParameters", "must name a network load balancer")
}

func TestGatewayThatChangesKindKeepsItsOldLoadBalancerUntilItIsReleased(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	old := s.ProgrammedGateway().LoadBalancerID()
	g := s.NetworkGateway(StreamListener("TCP", 7))
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")
	g.ExpectAnswer(OverTCP(7), "db")
	s.Must(Equal("load balancers before the release", len(s.LoadBalancersTagged(g.UID)), 1))
	g.Annotate(ReleaseAnnotation, old)
	s.Eventually(func() error { return Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0) })
}

func TestNetworkCreationWhoseReplyIsLostMakesOne(t *testing.T) {
	s := Shared(t)
	s.BreakOCI(oci.Fault{Method: http.MethodPost, Path: "/networkLoadBalancers$", Body: s.Namespace, Cut: "after", Count: 1})
	g := s.NetworkGateway(StreamListener("TCP", 7))
	s.Must(Expect(slices.ContainsFunc(g.Creations(), wasInjected), "no reply was lost"))
	s.Must(Equal("network load balancers", len(s.NetworkBalancersTagged(g.UID)), 1))
}

func wasInjected(write oci.Write) bool { return write.Injected }

func TestWriteThatANetworkLoadBalancerIsTooBusyForIsSentAgain(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	g := s.NetworkGateway(StreamListener("TCP", 7))
	s.BreakOCI(oci.Fault{Method: http.MethodPost, Path: g.Path(""), Count: 2, Status: http.StatusConflict, Code: "Conflict",
		Message: "Invalid State Transition of NLB lifeCycle state from Updating to Updating"})
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")
	g.ExpectAnswer(OverTCP(7), "db")
	s.Must(Equal("refused writes", len(Filter(g.Writes(), wasInjected)), 2))
}

func TestFailedNetworkWorkRequestIsReportedWithItsReason(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db", "cache")
	g := s.NetworkGateway(StreamListener("TCP", 7))
	pod, _, _ := strings.Cut(s.Endpoints("db")[0], ":")
	s.BreakOCI(oci.Fault{Path: g.Path("/backendSets"), Body: `"` + pod + `"`, FailWorkRequest: true, Message: "the subnet is full"})
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=False/CloudError", "the subnet is full")

	s.ApplyStreamRoute("TCPRoute", "db", To("name: cache, port: 7")).Await("Programmed=True")
	g.ExpectAnswer(OverTCP(7), "cache")
}

func TestNetworkDriftIsRepaired(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	g := s.NetworkGateway(StreamListener("TCP", 7))
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")

	// This also brings back OCI's default of preserving the source, which no Pod can be behind.
	s.AtNetworkConsole(http.MethodPut, g.LoadBalancerID(), "/backendSets/"+*g.SetBehind(7).Name,
		"{policy: TWO_TUPLE, healthChecker: {protocol: TCP}, backends: []}")
	g.AwaitAnswer(OverTCP(7), "db")
	s.Must(Equal("policy", g.SetBehind(7).Policy, "FIVE_TUPLE"))
}

func TestBusyNetworkLoadBalancerIsWaitedFor(t *testing.T) {
	s := Exclusive(t)
	s.DeployStreams("db")
	g := s.NetworkGateway(StreamListener("TCP", 7))
	before := len(g.Writes())

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	s.StartAtNetworkConsole(http.MethodPut, g.Path(""), "displayName: renamed")
	route := s.ApplyStreamRoute("TCPRoute", "db")
	route.Await("Programmed=False/Pending")
	g.AwaitIdle()
	s.Must(Equal("writes while it is busy", Summary(g.Writes()[before:]), nil))

	s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime))
	route.Await("Programmed=True")
	g.ExpectAnswer(OverTCP(7), "db")
}

func TestLayer4AtRestCostsNoWritesEvenAfterARestart(t *testing.T) {
	s := Exclusive(t)
	s.ApplySecret("front", s.DeployStreams("db", "late").Issue("db.internal"))
	network := s.NetworkGateway(StreamListener("TCP", 7), StreamListener("UDP", 7), StreamListener("TLS", 443, Passthrough),
		"{name: game, protocol: UDP, port: 9}", "{name: idle, protocol: TCP, port: 10}")
	plain := s.ApplyGateway("front", Listeners(StreamListener("TLS", 443, "tls: {"+FromSecrets("front")+"}")))
	routes := []StreamRoute{
		s.ApplyStreamRoute("TCPRoute", "db", OnListener("tcp")),
		s.ApplyStreamRoute("UDPRoute", "db", OnListener("udp")),
		s.ApplyStreamRoute("UDPRoute", "game", OnListener("game"), To("name: db, port: 7, weight: 3", "name: late, port: 7")),
		s.ApplyTLSRoute("db", 443),
		s.ApplyTLSRoute("late", 7, "parentRefs: [{name: front}]"),
	}
	s.ApplyStreamRoute("TCPRoute", "late", OnListener("tcp")).Await("Programmed=False/Suspended")
	for _, route := range routes {
		route.Await("Programmed=True")
	}
	plain.AwaitIdle()

	since := time.Now()
	s.StopReplicas()
	s.StartReplicas()
	s.AwaitReplicasReady()
	network.AwaitIdle()
	for _, replica := range s.Replicas() {
		s.ExpectNoWritesBy(replica, since)
	}
}
