package e2e

import (
	"fmt"
	"testing"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// transport is TCP or UDP, on port 7.
type transport struct {
	protocol, kind string
	flow           flow
}

func forEachTransport(t *testing.T, test func(s *scenario, over transport)) {
	t.Parallel()
	for _, over := range []transport{{"TCP", "TCPRoute", overTCP(7)}, {"UDP", "UDPRoute", overUDP(7)}} {
		t.Run(over.protocol, func(t *testing.T) { test(shared(t), over) })
	}
}

func TestStreamRouteFollowsItsServiceAndItsPods(t *testing.T) {
	forEachTransport(t, func(s *scenario, over transport) {
		g := s.networkGateway(streamListener(over.protocol, 7))
		route := s.applyStreamRoute(over.kind, "db")
		route.await("ResolvedRefs=False/BackendNotFound")
		route.await("Accepted=True")
		route.await("Programmed=False", "dropped")
		g.awaitAttachedRoutes(string(g.object().Spec.Listeners[0].Name), 1)
		g.awaitSilence(over.flow)

		s.deployStreams("db")
		route.await("Programmed=True")
		route.await("ResolvedRefs=True")
		g.awaitAnswer(over.flow, "db")

		Delete(s.Fixture, kube.Pods, "db")
		route.await("Programmed=False/NoReadyEndpoints", "dropped")
		s.applyStreamPod("db", "db-next")
		g.awaitAnswer(over.flow, "db")

		route.delete()
		g.awaitSilence(over.flow)
		g.awaitAttachedRoutes(string(g.object().Spec.Listeners[0].Name), 0)
	})
}

func TestStreamWeightsSplitFlows(t *testing.T) {
	forEachTransport(t, func(s *scenario, over transport) {
		s.deployStreams("stable", "canary")
		s.applyStreamPod("canary", "canary-second")
		s.AwaitEndpoints("canary", 6)
		g := s.networkGateway(streamListener(over.protocol, 7))
		weighing := func(stable, canary int) {
			s.applyStreamRoute(over.kind, "split", to(fmt.Sprint("name: stable, port: 7, weight: ", stable), fmt.Sprint("name: canary, port: 7, weight: ", canary))).
				await("Programmed=True")
		}

		weighing(80, 20)
		// A hash picks the backend, so the bounds are six standard deviations from 80.
		counts := g.tally(over.flow, 400)
		s.Must(Expect(counts["canary"] > 32 && counts["canary"] < 128 && counts["stable"]+counts["canary"] == 400, "the answers are %v", counts))

		weighing(0, 1)
		s.Must(Equal("answers", g.tally(over.flow, 30), map[string]int{"canary": 30}))
	})
}

func TestStreamRouteNeedsAGrantForItsOwnKind(t *testing.T) {
	forEachTransport(t, func(s *scenario, over transport) {
		other := s.neighbour()
		other.deployStreams("db")
		other.grant(s, "db")
		g := s.networkGateway(streamListener(over.protocol, 7))
		route := s.applyStreamRoute(over.kind, "db", to("name: db, port: 7, namespace: "+other.Namespace))
		route.await("ResolvedRefs=False/RefNotPermitted")

		Patch(other.Fixture, kube.ReferenceGrants, "routes",
			fmt.Sprintf("spec: {from: [{group: %s, kind: %s, namespace: %s}]}", gatewayv1.GroupName, over.kind, s.Namespace))
		route.await("Programmed=True")
		g.awaitAnswer(over.flow, "db")

		Delete(other.Fixture, kube.ReferenceGrants, "routes")
		route.await("ResolvedRefs=False/RefNotPermitted")
		g.awaitSilence(over.flow)
	})
}

func TestOldestStreamRouteOwnsTheListener(t *testing.T) {
	forEachTransport(t, func(s *scenario, over transport) {
		// By name, the newer would win.
		older := s.applyStreamRoute(over.kind, "older")
		s.deployStreams("older", "newer")
		g := s.networkGateway(streamListener(over.protocol, 7))
		letASecondPass()
		newer := s.applyStreamRoute(over.kind, "newer")
		newer.await("Programmed=False/Suspended", over.kind+" "+s.Namespace+"/older")
		newer.await("Accepted=True")
		older.await("Programmed=True")
		s.Must(Equal("answers", g.tally(over.flow, 20), map[string]int{"older": 20}))

		s.applyStreamRoute(over.kind, "older", to("name: absent, port: 7")).await("ResolvedRefs=False")
		g.awaitSilence(over.flow)

		older.delete()
		newer.await("Programmed=True")
		g.expectAnswer(over.flow, "newer")
	})
}

func TestEachClassNamesTheOtherForListenersThatItCannotServe(t *testing.T) {
	s := shared(t)
	network := s.networkGateway(streamListener("TCP", 7), httpListener("http", 80), streamListener("TLS", 443, "tls: {"+fromSecrets("any")+"}"))
	network.listener("http").await("Accepted=False/UnsupportedProtocol", "the load-balancer controller")
	network.listener("tls").await("Accepted=False/UnsupportedValue", "Terminate")
	network.awaitNetworkPorts("7/TCP")
	s.applyStreamRoute("UDPRoute", "db").await("Accepted=False/NotAllowedByListeners")
	s.controllerName = ourGroup + "/network-load-balancer"
	s.routeTo("db").await("Accepted=False/NotAllowedByListeners")

	plain := s.applyGateway("front", listeners(streamListener("TCP", 7), streamListener("TLS", 443, passthrough)))
	plain.listener("tcp").await("Accepted=False/UnsupportedProtocol", "the network-load-balancer controller")
	plain.listener("tls").await("Accepted=False/UnsupportedValue", "Passthrough")
}

func TestTCPAndUDPShareAPortIfTheyShareTheirBackends(t *testing.T) {
	s := shared(t)
	tcp := s.applyStreamRoute("TCPRoute", "dns")
	s.deployStreams("dns", "other")
	g := s.networkGateway(streamListener("TCP", 53), streamListener("UDP", 53))
	tcp.await("Programmed=True")
	g.awaitNetworkPorts("53/TCP")
	letASecondPass()

	g.underLoad(overTCP(53), []string{"dns"}, func() {
		s.applyStreamRoute("UDPRoute", "dns").await("Programmed=True")
		g.expectAnswer(overUDP(53), "dns")
		g.awaitNetworkPorts("53/TCP_AND_UDP")

		s.applyStreamRoute("UDPRoute", "dns", to("name: other, port: 7")).await("Programmed=False/Suspended", "TCPRoute "+s.Namespace+"/dns")
		g.awaitNetworkPorts("53/TCP")
	})

	tcp.delete()
	s.streamRoute("UDPRoute", "dns").await("Programmed=True")
	g.expectAnswer(overUDP(53), "other")
	g.expectAnswer(overTCP(53), closed)
}

func TestTCPAndUDPOnOnePortMustReachOnePortOfThePods(t *testing.T) {
	s := shared(t)
	tcp := s.applyStreamRoute("TCPRoute", "dns")
	s.deployStreams("dns")
	s.exposeStreams("dns", "{name: tcp, port: 7, targetPort: 3000}", "{name: udp, protocol: UDP, port: 7, targetPort: 3001}")
	g := s.networkGateway(streamListener("TCP", 53), streamListener("UDP", 53))
	letASecondPass()
	s.applyStreamRoute("UDPRoute", "dns").await("Programmed=False/Suspended", "same port of each backend")
	tcp.await("Programmed=True")
	g.expectAnswer(overTCP(53), "dns")
}

// awaitHealthCheck takes the port that is checked, or 0 for each backend's own.
func (g *gateway) awaitHealthCheck(listenerPort, port int, failsOpen bool) {
	g.s.Helper()
	g.s.Eventually(func() error {
		set := g.setBehind(listenerPort)
		return Equal("protocol, port and isFailOpen",
			[]any{set.HealthChecker.Protocol, *set.HealthChecker.Port, *set.IsFailOpen}, []any{"TCP", port, failsOpen})
	})
}

func TestUDPRouteCanNameAPortForHealthChecks(t *testing.T) {
	s := shared(t)
	s.deployStreams("game")
	g := s.networkGateway(streamListener("UDP", 7))
	route := s.applyStreamRoute("UDPRoute", "game")
	route.await("Programmed=True", "no TCP port to check")
	g.awaitHealthCheck(7, 0, true)

	route.checkHealthOn("8080")
	g.awaitHealthCheck(7, 8080, false)
	s.Eventually(func() error {
		return Equal("message", route.await("Programmed=True").Message, "OCI has the rules and their backends")
	})
	g.expectAnswer(overUDP(7), "game")

	const closedPort = "9"
	route.checkHealthOn(closedPort)
	g.awaitSilence(overUDP(7))

	route.checkHealthOn("http")
	route.await("Accepted=False/UnsupportedValue", "health check port")
}

func TestTCPRouteCanGoThroughNodePorts(t *testing.T) {
	s := shared(t)
	s.deployStreams("db")
	Patch(s.Fixture, kube.Services, "db", "spec: {type: NodePort}")
	s.applyConfig("nodes", "backendMode: NodePort")
	g := s.programmedGateway(networkClass, withConfig("nodes"), listeners(streamListener("TCP", 7)))
	s.applyStreamRoute("TCPRoute", "db").await("Programmed=True")
	g.awaitAnswer(overTCP(7), "db")
	s.Must(Contains(*g.setBehind(7).Backends[0].IpAddress, "10.0.10."))
}

func TestLayer4SampleWorksAsItIs(t *testing.T) {
	s := shared(t)
	pods := s.deployStreams("postgres", "dns", "vault")
	s.exposeStreams("postgres", "{port: 5432, targetPort: 3000}")
	s.exposeStreams("dns", "{name: tcp, port: 53, targetPort: 3000}", "{name: udp, protocol: UDP, port: 53, targetPort: 3000}")
	s.exposeStreams("vault", "{port: 8200, targetPort: 8080}")
	s.applySamples("layer4/gateway.yaml", "layer4/routes.yaml")

	g := s.gateway("edge")
	for _, route := range [][2]string{{"TCPRoute", "postgres"}, {"TCPRoute", "dns"}, {"UDPRoute", "dns"}, {"TLSRoute", "vault"}} {
		s.streamRoute(route[0], route[1]).await("Programmed=True")
	}
	g.expectAnswer(overTCP(5432), "postgres")
	g.expectAnswer(overTCP(53), "dns")
	g.expectAnswer(overUDP(53), "dns")
	g.expectAnswer(pods.overTLS("vault.internal"), "vault")
	g.awaitHealthCheck(53, 8080, false)
}
