package passthrough

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// These tests set no termination.

func TestGRPCJoinsHTTPOnALivePort(t *testing.T) {
	g := openSite(Shared(t), "web", "shop")
	g.DeploySecure(GrpcServer, g.root, "api")
	g.AwaitProxyOn()
	g.AwaitIdle()
	g.whileShopServes(func() {
		g.RouteCallsTo("api", OnListener("https")).Await("Programmed=True")
		g.ExpectAnswer(g.root.Call(ShopHost, "Echo"), "api")
		g.AwaitIdle()
	})
	g.Must(errors.Join(g.PassesThrough(443), g.EndsAtOCI(80)))
	g.ExpectNoWriteWasRefused()
}

func TestPlainRoutesOfAPassedPortOutliveEveryPodOfTheProxy(t *testing.T) {
	g := openSite(Exclusive(t), "web", "shop")
	g.DeploySecure(GrpcServer, g.root, "api")
	calls := g.RouteCallsTo("api", OnListener("https"))
	calls.Await("Programmed=True")
	g.AwaitPassedThrough(443)

	defer g.SetProxyCrashed(false)
	g.SetProxyCrashed(true)
	calls.Await("Programmed=False/ProxyUnavailable")
	g.Eventually(func() error { return g.EndsAtOCI(443) })
	g.AwaitAnswer(g.root.GET(ShopHost, "/shop"), "shop")
	g.AwaitIdle()

	g.whileShopServes(func() {
		g.SetProxyCrashed(false)
		calls.Await("Programmed=True")
		g.ExpectAnswer(g.root.Call(ShopHost, "Echo"), "api")
		g.AwaitIdle()
	})
	g.Must(g.PassesThrough(443))
}

func TestHTTPJoinsGRPCOnALivePort(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	g := s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("shop"))))
	s.Deploy("shop")
	s.DeploySecure(GrpcServer, root, "api")
	s.RouteCallsTo("api").Await("Programmed=True")
	g.AwaitIdle()
	s.Must(g.EndsAtOCI(443))
	g.UnderLoad(root.Call(ShopHost, "Echo"), []string{"api"}, func() {
		s.RouteTo("shop").Await("Programmed=True")
		g.ExpectAnswer(root.GET(ShopHost, "/shop"), "shop")
		g.AwaitIdle()
	})
	s.Must(Equal("listeners", len(g.LoadBalancer().Listeners), 1))
	g.ExpectNoWriteWasRefused()
}

func TestOneAddressServesHTTPSAndTCPAndTLSInBothModes(t *testing.T) {
	t.Run("LoadBalancer", func(t *testing.T) { serveEveryProtocol(Shared(t)) })
	t.Run("Network", func(t *testing.T) {
		s := Shared(t)
		s.ControllerName = NetworkControllerName
		serveEveryProtocol(s, NetworkClass)
	})
}

func serveEveryProtocol(s *Scenario, class ...string) {
	pods, root := s.DeployStreams("ssh", "db", "queue"), s.NewAuthority("root")
	s.Deploy("shop")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplySecret("queue", root.Issue("queue.internal"))
	g := s.ApplyGateway("web", append(class, Listeners(HTTPSListener("https", ShopHost, FromSecrets("shop")), StreamListener("TCP", 22),
		StreamListener("TLS", 443, "hostname: '*.internal'", Passthrough),
		"{name: ended, protocol: TLS, port: 443, hostname: queue.internal, tls: {"+FromSecrets("queue")+"}}"))...)
	for _, route := range []Conditions{s.RouteTo("shop"), s.ApplyStreamRoute("TCPRoute", "ssh").Conditions,
		s.ApplyTLSRoute("db", 443, OnListener("tls")).Conditions, s.ApplyTLSRoute("queue", 7, OnListener("ended")).Conditions} {
		route.Await("Programmed=True")
	}
	g.Await("Programmed=True")

	g.ExpectAnswer(root.GET(ShopHost, "/shop"), "shop")
	g.ExpectAnswer(OverTCP(22), "ssh")
	g.ExpectAnswer(pods.OverTLS("db.internal"), "db")
	g.ExpectAnswer(root.OverTLS("queue.internal"), "queue")
	g.ExpectAnswer(pods.OverTLS("other.internal"), Dropped)
	g.ExpectNoWriteWasRefused()
}

func TestLiveTCPPortWaitsForItsOwnerAndThenOutlivesItsPods(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	s.ApplyConfig("web", "placement: Direct")
	g := s.ProgrammedGateway(NetworkClass, WithConfig("web"), Listeners(StreamListener("TCP", 5432)))
	route := s.ApplyStreamRoute("TCPRoute", "db")
	route.Await("Programmed=True")
	g.AwaitIdle()
	g.UnderLoad(OverTCP(5432), []string{"db"}, func() {
		s.ApplyConfig("web", "placement: Auto")
		g.Listener("tcp").Await("Programmed=True", "may cut its open connections", AtProxy)
		route.Await(OurGroup + "/RolloutsAtRisk=True")
		g.AwaitIdle()
	})

	s.ApplyConfig("web", AtProxy)
	route.Await(Proxied + "=True")
	s.Eventually(func() error {
		return Equal("children", NetworkChildNames(g.NetworkBalancer()), []string{OurPrefix + "port_5432", ProxySetFor(5432)})
	})
	g.AwaitIdle()
	g.ExpectNoWriteWasRefused()

	writes := len(g.Writes())
	s.ApplyStreamPod("db", "db-next")
	s.AwaitEndpoints("db", 6)
	s.Must(kube.Pods.In(s.Kube, s.Namespace).Delete(s.Ctx, "db"))
	AwaitGone(s.Fixture, kube.Pods, "db")
	s.Must(Equal("pod", g.Ask(OverTCP(5432)).Pod, "db-next"))
	s.Must(Equal("writes", len(g.Writes()), writes))
}

// Their keys need more than one Secret.
func TestAThousandCertificatesAreServedAndRenewedWithNoWriteToOCI(t *testing.T) {
	const perSet, sets = 50, 20
	s := Exclusive(t)
	root := s.NewAuthority("root").Intermediate()
	hostOf := func(index int) string { return fmt.Sprintf("host%d.example.com", index) }
	s.Deploy("shop")
	var parents []string
	for set := range sets {
		var listeners []string
		for index := set * perSet; index < (set+1)*perSet; index++ {
			s.ApplySecret(fmt.Sprint("host", index), root.Issue(hostOf(index)))
			listeners = append(listeners, HTTPSListener(fmt.Sprint("host", index), hostOf(index), FromSecrets(fmt.Sprint("host", index))))
		}
		s.ApplySpec(GatewayAPI, "ListenerSet", fmt.Sprint("set", set), "parentRef: {name: web}", Listeners(listeners...))
		parents = append(parents, fmt.Sprintf("{kind: ListenerSet, name: set%d}", set))
	}
	g := s.ProgrammedGateway("allowedListeners: {namespaces: {from: Same}}")
	s.RouteTo("shop", "parentRefs: ["+strings.Join(parents, ", ")+"]").Await("Programmed=True")
	for index := range perSet * sets {
		g.AwaitAnswer(root.GET(hostOf(index), "/shop"), "shop")
	}
	g.AwaitIdle()

	writes := len(g.Writes())
	renewed := root.Issue(hostOf(777))
	s.ApplySecret("host777", renewed)
	g.AwaitPresents(root.GET(hostOf(777), "/shop"), renewed)
	g.AwaitIdle()
	s.Must(Equal("writes", len(g.Writes()), writes))
}
