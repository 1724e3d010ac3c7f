package layer4

import (
	"fmt"
	"testing"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// transport is TCP or UDP, on port 7.
type transport struct {
	protocol, kind string
	flow           Flow
}

func forEachTransport(t *testing.T, test func(s *Scenario, over transport)) {
	t.Parallel()
	for _, over := range []transport{{"TCP", "TCPRoute", OverTCP(7)}, {"UDP", "UDPRoute", OverUDP(7)}} {
		t.Run(over.protocol, func(t *testing.T) { test(Shared(t), over) })
	}
}

func TestStreamRouteFollowsItsServiceAndItsPods(t *testing.T) {
	forEachTransport(t, func(s *Scenario, over transport) {
		g := s.NetworkGateway(StreamListener(over.protocol, 7))
		route := s.ApplyStreamRoute(over.kind, "db")
		route.Await("ResolvedRefs=False/BackendNotFound")
		route.Await("Accepted=True")
		route.Await("Programmed=False", "dropped")
		g.AwaitAttachedRoutes(string(g.Object().Spec.Listeners[0].Name), 1)
		g.AwaitSilence(over.flow)

		s.DeployStreams("db")
		route.Await("Programmed=True")
		route.Await("ResolvedRefs=True")
		g.AwaitAnswer(over.flow, "db")

		Delete(s.Fixture, kube.Pods, "db")
		route.Await("Programmed=False/NoReadyEndpoints", "dropped")
		s.ApplyStreamPod("db", "db-next")
		g.AwaitAnswer(over.flow, "db")

		route.Delete()
		g.AwaitSilence(over.flow)
		g.AwaitAttachedRoutes(string(g.Object().Spec.Listeners[0].Name), 0)
	})
}

func TestStreamWeightsSplitFlows(t *testing.T) {
	forEachTransport(t, func(s *Scenario, over transport) {
		s.DeployStreams("stable", "canary")
		s.ApplyStreamPod("canary", "canary-second")
		s.AwaitEndpoints("canary", 6)
		g := s.NetworkGateway(StreamListener(over.protocol, 7))
		weighing := func(stable, canary int) {
			s.ApplyStreamRoute(over.kind, "split", To(fmt.Sprint("name: stable, port: 7, weight: ", stable), fmt.Sprint("name: canary, port: 7, weight: ", canary))).
				Await("Programmed=True")
		}

		weighing(80, 20)
		// A hash picks the backend, so the bounds are six standard deviations from 80.
		counts := g.Tally(over.flow, 400)
		s.Must(Expect(counts["canary"] > 32 && counts["canary"] < 128 && counts["stable"]+counts["canary"] == 400, "the answers are %v", counts))

		weighing(0, 1)
		s.Must(Equal("answers", g.Tally(over.flow, 30), map[string]int{"canary": 30}))
	})
}

func TestStreamRouteNeedsAGrantForItsOwnKind(t *testing.T) {
	forEachTransport(t, func(s *Scenario, over transport) {
		other := s.Neighbour()
		other.DeployStreams("db")
		other.Grant(s, "db")
		g := s.NetworkGateway(StreamListener(over.protocol, 7))
		route := s.ApplyStreamRoute(over.kind, "db", To("name: db, port: 7, namespace: "+other.Namespace))
		route.Await("ResolvedRefs=False/RefNotPermitted")

		Patch(other.Fixture, kube.ReferenceGrants, "routes",
			fmt.Sprintf("spec: {from: [{group: %s, kind: %s, namespace: %s}]}", gatewayv1.GroupName, over.kind, s.Namespace))
		route.Await("Programmed=True")
		g.AwaitAnswer(over.flow, "db")

		Delete(other.Fixture, kube.ReferenceGrants, "routes")
		route.Await("ResolvedRefs=False/RefNotPermitted")
		g.AwaitSilence(over.flow)
	})
}

func TestOldestStreamRouteOwnsTheListener(t *testing.T) {
	forEachTransport(t, func(s *Scenario, over transport) {
		// By name, the newer would win.
		older := s.ApplyStreamRoute(over.kind, "older")
		s.DeployStreams("older", "newer")
		g := s.NetworkGateway(StreamListener(over.protocol, 7))
		LetASecondPass()
		newer := s.ApplyStreamRoute(over.kind, "newer")
		newer.Await("Programmed=False/Suspended", over.kind+" "+s.Namespace+"/older")
		newer.Await("Accepted=True")
		older.Await("Programmed=True")
		s.Must(Equal("answers", g.Tally(over.flow, 20), map[string]int{"older": 20}))

		s.ApplyStreamRoute(over.kind, "older", To("name: absent, port: 7")).Await("ResolvedRefs=False")
		g.AwaitSilence(over.flow)

		older.Delete()
		newer.Await("Programmed=True")
		g.ExpectAnswer(over.flow, "newer")
	})
}

func TestEachClassNamesTheOtherForListenersThatItCannotServe(t *testing.T) {
	s := Shared(t)
	network := s.NetworkGateway(StreamListener("TCP", 7), HTTPListener("http", 80), StreamListener("TLS", 443, "tls: {"+FromSecrets("any")+"}"))
	network.Listener("http").Await("Accepted=False/UnsupportedProtocol", "the load-balancer controller")
	network.Listener("tls").Await("Accepted=False/UnsupportedValue", "Terminate")
	network.AwaitNetworkPorts("7/TCP")
	s.ApplyStreamRoute("UDPRoute", "db").Await("Accepted=False/NotAllowedByListeners")
	s.ControllerName = NetworkControllerName
	s.RouteTo("db").Await("Accepted=False/NotAllowedByListeners")

	plain := s.ApplyGateway("front", Listeners(StreamListener("TCP", 7), StreamListener("TLS", 443, Passthrough)))
	plain.Listener("tcp").Await("Accepted=False/UnsupportedProtocol", "the network-load-balancer controller")
	plain.Listener("tls").Await("Accepted=False/UnsupportedValue", "Passthrough")
}

func TestTCPAndUDPShareAPortIfTheyShareTheirBackends(t *testing.T) {
	s := Shared(t)
	tcp := s.ApplyStreamRoute("TCPRoute", "dns")
	s.DeployStreams("dns", "other")
	g := s.NetworkGateway(StreamListener("TCP", 53), StreamListener("UDP", 53))
	tcp.Await("Programmed=True")
	g.AwaitNetworkPorts("53/TCP")
	LetASecondPass()

	g.UnderLoad(OverTCP(53), []string{"dns"}, func() {
		s.ApplyStreamRoute("UDPRoute", "dns").Await("Programmed=True")
		g.ExpectAnswer(OverUDP(53), "dns")
		g.AwaitNetworkPorts("53/TCP_AND_UDP")

		s.ApplyStreamRoute("UDPRoute", "dns", To("name: other, port: 7")).Await("Programmed=False/Suspended", "TCPRoute "+s.Namespace+"/dns")
		g.AwaitNetworkPorts("53/TCP")
	})

	tcp.Delete()
	s.StreamRoute("UDPRoute", "dns").Await("Programmed=True")
	g.ExpectAnswer(OverUDP(53), "other")
	g.ExpectAnswer(OverTCP(53), Closed)
}

func TestTCPAndUDPOnOnePortMustReachOnePortOfThePods(t *testing.T) {
	s := Shared(t)
	tcp := s.ApplyStreamRoute("TCPRoute", "dns")
	s.DeployStreams("dns")
	s.ExposeStreams("dns", "{name: tcp, port: 7, targetPort: 3000}", "{name: udp, protocol: UDP, port: 7, targetPort: 3001}")
	g := s.NetworkGateway(StreamListener("TCP", 53), StreamListener("UDP", 53))
	LetASecondPass()
	s.ApplyStreamRoute("UDPRoute", "dns").Await("Programmed=False/Suspended", "same port of each backend")
	tcp.Await("Programmed=True")
	g.ExpectAnswer(OverTCP(53), "dns")
}

// awaitHealthCheck takes the port that is checked, or 0 for each backend's own.
func awaitHealthCheck(g *Gateway, listenerPort, port int, failsOpen bool) {
	g.Helper()
	g.Eventually(func() error {
		set := g.SetBehind(listenerPort)
		return Equal("protocol, port and isFailOpen",
			[]any{set.HealthChecker.Protocol, *set.HealthChecker.Port, *set.IsFailOpen}, []any{"TCP", port, failsOpen})
	})
}

func TestUDPRouteCanNameAPortForHealthChecks(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("game")
	g := s.NetworkGateway(StreamListener("UDP", 7))
	route := s.ApplyStreamRoute("UDPRoute", "game")
	s.AwaitUnconfirmed(route.Conditions, "HealthCheckPortNeeded", "no TCP port to check")
	awaitHealthCheck(g, 7, 0, true)

	route.CheckHealthOn("8080")
	awaitHealthCheck(g, 7, 8080, false)
	route.Await(Unconfirmed + "=")
	g.ExpectAnswer(OverUDP(7), "game")

	const closedPort = "9"
	route.CheckHealthOn(closedPort)
	g.AwaitSilence(OverUDP(7))

	route.CheckHealthOn("http")
	route.Await("Accepted=False/UnsupportedValue", "health check port")
}

func TestTCPRouteCanGoThroughNodePorts(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	Patch(s.Fixture, kube.Services, "db", "spec: {type: NodePort}")
	s.ApplyConfig("nodes", "backendMode: NodePort")
	g := s.ProgrammedGateway(NetworkClass, WithConfig("nodes"), Listeners(StreamListener("TCP", 7)))
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True")
	g.AwaitAnswer(OverTCP(7), "db")
	s.Must(Contains(*g.SetBehind(7).Backends[0].IpAddress, "10.0.10."))
}

func TestLayer4SampleWorksAsItIs(t *testing.T) {
	s := Shared(t)
	pods := s.DeployStreams("postgres", "dns", "vault")
	s.ExposeStreams("postgres", "{port: 5432, targetPort: 3000}")
	s.ExposeStreams("dns", "{name: tcp, port: 53, targetPort: 3000}", "{name: udp, protocol: UDP, port: 53, targetPort: 3000}")
	s.ExposeStreams("vault", "{port: 8200, targetPort: 8080}")
	s.ApplySamples("layer4/gateway.yaml", "layer4/routes.yaml")

	g := s.Gateway("edge")
	for _, route := range [][2]string{{"TCPRoute", "postgres"}, {"TCPRoute", "dns"}, {"UDPRoute", "dns"}, {"TLSRoute", "vault"}} {
		s.StreamRoute(route[0], route[1]).Await("Programmed=True")
	}
	g.ExpectAnswer(OverTCP(5432), "postgres")
	g.ExpectAnswer(OverTCP(53), "dns")
	g.ExpectAnswer(OverUDP(53), "dns")
	g.ExpectAnswer(pods.OverTLS("vault.internal"), "vault")
	awaitHealthCheck(g, 53, 8080, false)
}
