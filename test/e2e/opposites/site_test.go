package opposites

import (
	"fmt"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

const otherHost = "example.org"

// site is the Gateway "web" in a compartment of its own, with default settings and the routes that anyone has.
type site struct {
	*Gateway
	root Certificate
}

var (
	ordinaryListeners = []string{
		HTTPListener("http", 80),
		HTTPSListener("shop", ShopHost, FromSecrets("shop")),
		HTTPSListener("blog", BlogHost, FromSecrets("blog")),
	}
	ordinaryRoutes = []string{"shop", "direct", "wildcard", "rest"}
)

func openSite(s *Scenario) site {
	s.Helper()
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplySecret("blog", root.Issue(BlogHost))
	s.ApplyConfig("own", "compartmentId: "+s.OwnCompartment())
	s.Deploy("shop")
	startDirectPod(s, "direct-1")
	s.Expose("direct", "direct")
	s.DeployStandIns("wildcard", "rest")

	s.RouteTo("shop", "hostnames: ["+ShopHost+"]")
	s.ApplyRoute("direct", "hostnames: ["+ShopHost+"]", Rules(Rule(Prefix("/direct"), "direct"), Rule(Exact(SocketPath), "direct")))
	s.ApplyRoute("wildcard", "hostnames: ['*.example.com']", Rules(Rule(Prefix("/news"), "wildcard")))
	s.ApplyRoute("rest", Rules(Rule(Prefix("/news"), "rest")))
	return site{s.ProgrammedGateway(WithConfig("own"), Listeners(ordinaryListeners...)), root}
}

// startDirectPod gives it what the default placement asks of a Pod that OCI sends to.
func startDirectPod(s *Scenario, name string) {
	s.Helper()
	s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %s, labels: {app: direct}}
spec:
  terminationGracePeriodSeconds: 3630
  readinessGates: [{conditionType: %s/load-balancer-ready}]
  containers: [{name: echo, image: echo, ports: [{containerPort: 8080}], lifecycle: {preStop: {sleep: {seconds: 3600}}}}]`, name, OurGroup)
}

func (s site) addListener(listener string) {
	s.Helper()
	s.ApplyGateway(s.Name, WithConfig("own"), Listeners(append([]string{listener}, ordinaryListeners...)...))
}

// openNetworkGateway makes a second Gateway, "network", in the same compartment.
func (s site) openNetworkGateway(listener string) *Gateway {
	s.Helper()
	s.ApplyGateway("network", NetworkClass, WithConfig("own"), Listeners(listener))
	return s.AwaitGateway("network")
}

func get(target string, headers ...string) Request { return GET(target, headers...).At(ShopHost) }

func (s site) awaitOrdinaryRoutes() {
	s.Helper()
	s.AwaitProxyOn()
	for _, name := range ordinaryRoutes {
		s.Route(name).Await("Programmed=True")
	}
	s.AwaitAnswer(Traced{Request: get("/shop")}, ViaProxy("shop"))
	s.AwaitAnswer(Traced{Request: get("/direct")}, ViaOCI("direct"))
	s.AwaitIdle()
	s.expectOrdinaryAnswers()
}

func (s site) expectOrdinaryAnswers() {
	s.Helper()
	for _, name := range ordinaryRoutes {
		s.Must(s.Route(name).Has("Programmed=True"))
	}
	for _, request := range []func(host, target string) Request{
		func(host, target string) Request { return GET(target).At(host) },
		func(host, target string) Request { return s.root.GET(host, target) },
	} {
		s.ExpectAnswer(Traced{Request: request(ShopHost, "/shop")}, ViaProxy("shop"))
		s.ExpectAnswer(Traced{Request: request(ShopHost, "/direct")}, ViaOCI("direct"))
		s.ExpectAnswer(request(BlogHost, "/news"), "wildcard")
		s.ExpectAnswer(request(BlogHost, "/shop"), "404")
	}
	s.ExpectAnswer(GET("/news").At(fmt.Sprint(BlogHost, ":81")), "wildcard")
	s.ExpectAnswer(GET("/news").At(otherHost), "rest")
}

// expectARefusal shows that the switch has had an effect.
func expectARefusal(g *Gateway, status int) {
	g.Helper()
	for _, write := range g.Writes() {
		if write.Status == status {
			return
		}
	}
	g.Must(Expect(false, "OCI has answered no write with %d", status))
}
