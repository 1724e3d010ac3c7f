package routing

import (
	"fmt"
	"testing"

	"k8s.io/utils/ptr"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRequestBelongsToTheMostSpecificListener(t *testing.T) {
	s := Shared(t)
	s.Deploy("any", "wild", "deep")
	g := s.ProgrammedGateway(Listeners(
		HTTPListener("any", 8080),
		HTTPListener("wild", 8080, `hostname: "*.example.com"`),
		HTTPListener("deep", 8080, `hostname: "*.eu.example.com"`),
		HTTPListener("bare", 8080, "hostname: shop.eu.example.com"),
	))
	everything := func(app string) string { return Rules(Rule(Prefix("/"), app)) }
	routes := []Conditions{
		// These two name hosts that belong to other listeners, and must not get them.
		s.ApplyRoute("any", everything("any"), OnListener("any"), "hostnames: [example.org, a.example.com, shop.eu.example.com]"),
		s.ApplyRoute("wild", everything("wild"), OnListener("wild"), `hostnames: ["*.com", a.eu.example.com]`),
		s.ApplyRoute("deep", Rules(Rule(Prefix("/deep"), "deep")), OnListener("deep")),
	}
	visit := func(host, path string) Request { return GET(path).At(host).OnPort(8080) }
	g.ExpectAnswers(routes, []Exchange{
		{visit("example.org", "/"), "any"},
		{visit("example.org:1234", "/"), "any"},
		{visit("other.com", "/"), BadGateway},
		{visit("a.example.com", "/"), "wild"},
		{visit("a.example.com:8080", "/"), "wild"},
		{visit("a.eu.example.com", "/deep"), "deep"},
		{visit("a.eu.example.com:8080", "/deep"), "deep"},
		{visit("a.eu.example.com", "/"), BadGateway},
		{visit("a.eu.example.com:8080", "/"), BadGateway},
		{visit("shop.eu.example.com", "/deep"), BadGateway},
		{visit("SHOP.eu.example.com:8080", "/deep"), BadGateway},
		// OCI cannot match a wildcard with a port other than the listener's.
		{visit("b.example.com:1234", "/"), BadGateway},
	})
}

func TestListenersThatConflictAllLose(t *testing.T) {
	s := Shared(t)
	s.ApplySecret("shop", s.NewAuthority("root").Issue(ShopHost))
	plain, secure := HTTPListener("plain", 443), HTTPSListener("secure", "", FromSecrets("shop"))
	g := s.ApplyGateway("web", Listeners(HTTPListener("http", 80), plain, secure))
	for _, name := range []string{"plain", "secure"} {
		g.Listener(name).Await("Conflicted=True/ProtocolConflict")
		g.Listener(name).Await("Programmed=False")
	}
	g.Listener("http").Await("Programmed=True")
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80}))

	s.ProgrammedGateway(Listeners(HTTPListener("http", 80), secure))
	g.Listener("secure").Await("Programmed=True")
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80, 443}))
}

func TestPortCanChangeBetweenHTTPAndHTTPS(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	s.ApplySecret("blog", root.Issue(BlogHost))
	s.ProgrammedGateway(Listeners(HTTPListener("http", 443)))
	g.AwaitAnswer(GET("/shop").OnPort(443), "shop")
	g.AwaitCertificates(0)

	s.ProgrammedGateway(Listeners(HTTPSListener("shop", ShopHost, FromSecrets("shop")), HTTPSListener("blog", BlogHost, FromSecrets("blog"))))
	g.AwaitAnswer(root.GET(ShopHost, "/shop"), "shop")
	g.AwaitAnswer(root.GET(BlogHost, "/shop"), "shop")

	s.ProgrammedGateway(Listeners(HTTPListener("http", 443)))
	g.AwaitAnswer(GET("/shop").OnPort(443), "shop")
	g.ExpectNoWriteWasRefused()
}

func applyListenerSet(s *Scenario, name string, parent *Scenario, each ...string) Conditions {
	s.Helper()
	s.ApplySpec(GatewayAPI, "ListenerSet", name, fmt.Sprintf("parentRef: {name: web, namespace: %s}", parent.Namespace), Listeners(each...))
	return s.ListenerSet(name)
}

func onListenerSet(name string) string {
	return "parentRefs: [{kind: ListenerSet, name: " + name + "}]"
}

func TestListenerSetAddsListenersFromAnotherNamespace(t *testing.T) {
	s := Shared(t)
	team, root := s.Neighbour(), s.NewAuthority("root")
	g := s.ServingGateway("shop")
	team.Deploy("blog")
	team.ApplySecret("blog", root.Issue(BlogHost))
	set := applyListenerSet(team, "blog", s, HTTPListener("http", 80, "hostname: "+BlogHost), HTTPSListener("https", BlogHost, FromSecrets("blog")))
	route := team.RouteTo("blog", onListenerSet("blog"))
	set.Await("Accepted=False/NotAllowed")

	s.ProgrammedGateway("allowedListeners: {namespaces: {from: All}}")
	set.Await("Programmed=True")
	team.ListenerOfSet("blog", "https").Await("Programmed=True")
	g.ExpectAnswers([]Conditions{route}, []Exchange{
		{GET("/blog").At(BlogHost), "blog"},
		{root.GET(BlogHost, "/blog"), "blog"},
		{GET("/shop"), "shop"},
		// The routes of the one do not attach to the listeners of the other.
		{GET("/blog"), BadGateway},
		{GET("/shop").At(BlogHost), BadGateway},
	})
	s.Eventually(func() error {
		return Equal("attachedListenerSets", ptr.Deref(g.Object().Status.AttachedListenerSets, 0), 1)
	})

	renewed := root.Issue(BlogHost)
	team.ApplySecret("blog", renewed)
	g.AwaitPresents(root.GET(BlogHost, "/"), renewed)

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		s.ProgrammedGateway("allowedListeners: {namespaces: {from: Same}}")
		set.Await("Accepted=False/NotAllowed")
		g.AwaitAnswer(GET("/shop").At(BlogHost), "shop")
		g.AwaitCertificates(0)
	})
}

func TestSeniorListenerWinsAcrossListenerSets(t *testing.T) {
	s := Shared(t)
	s.Deploy("older", "newer")
	g := s.ProgrammedGateway("allowedListeners: {namespaces: {from: Same}}")
	contested := HTTPListener("contested", 80, "hostname: "+ShopHost)
	applyListenerSet(s, "z-older", s, contested)
	LetASecondPass()
	applyListenerSet(s, "a-newer", s, contested, HTTPListener("gateways", 80), "{name: tcp, protocol: TCP, port: 80}", HTTPListener("own", 81))
	older := s.ApplyRoute("older", Rules(Rule(Prefix("/"), "older")), onListenerSet("z-older"))
	newer := s.ApplyRoute("newer", Rules(Rule(Prefix("/"), "newer")), onListenerSet("a-newer"))
	s.ListenerOfSet("a-newer", "tcp").Await("Conflicted=True/ProtocolConflict")

	applyListenerSet(s, "a-newer", s, contested, HTTPListener("gateways", 80), HTTPListener("own", 81))
	s.ListenerOfSet("a-newer", "contested").Await("Conflicted=True/HostnameConflict")
	s.ListenerOfSet("a-newer", "gateways").Await("Conflicted=True/HostnameConflict")
	g.ExpectAnswers([]Conditions{older, newer}, []Exchange{
		{GET("/").At(ShopHost), "older"},
		{GET("/"), BadGateway},
		{GET("/").OnPort(81), "newer"},
	})

	Delete(s.Fixture, kube.ListenerSets, "z-older")
	s.ListenerOfSet("a-newer", "contested").Await("Programmed=True")
	g.AwaitAnswer(GET("/").At(ShopHost), "newer")
}

func TestGatewayCanAskForAReservedAddress(t *testing.T) {
	s := Shared(t)
	asking := func(kind, address string) string {
		return fmt.Sprintf("addresses: [{type: %s, value: %s}]", kind, address)
	}
	g := s.ApplyGateway("web", asking("Hostname", ShopHost))
	g.Await("Accepted=False/UnsupportedAddress")
	s.ApplyGateway("web", asking("IPAddress", "198.51.100.200")).Await("Programmed=False/AddressNotUsable", "198.51.100.200")
	s.Must(Equal("creations", len(g.Creations()), 0))

	// Another test has the first.
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[1:]
	s.ProgrammedGateway(asking("IPAddress", reserved[0].Address))
	s.Must(Equal("address", g.Host(), reserved[0].Address))
	s.ApplyGateway("second", asking("IPAddress", reserved[0].Address)).Await("Programmed=False/AddressNotUsable")

	s.ApplyGateway("web", asking("IPAddress", reserved[1].Address)).Await("Programmed=False/AddressNotUsable", reserved[1].Address)
	g.ExpectAnswer(GET("/"), BadGateway)
}

func TestGatewaysShareAPortAndTheOldestWinsAConflict(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplySecret("blog", root.Issue(BlogHost, ShopHost))
	g := s.Adopt(s.CreateLoadBalancer(), Listeners(HTTPSListener("https", ShopHost, FromSecrets("shop")), HTTPListener("http", 80)))
	s.RouteTo("shop").Await("Programmed=True")
	LetASecondPass()

	var younger *Gateway
	g.UnderLoad(root.GET(ShopHost, "/shop"), []string{"shop"}, func() {
		younger = s.ApplyGateway("a-younger", WithConfig("adopted"), Listeners(
			HTTPSListener("own", BlogHost, FromSecrets("blog")),
			HTTPSListener("same", ShopHost, FromSecrets("blog")),
			HTTPListener("covered", 80, "hostname: "+BlogHost),
		))
		for _, name := range []string{"same", "covered"} {
			younger.Listener(name).Await("Accepted=False/PortUnavailable")
			younger.Listener(name).Await("Conflicted=True")
		}
		g.ExpectAnswers([]Conditions{s.RouteTo("blog", "parentRefs: [{name: a-younger}]")}, []Exchange{
			{root.GET(BlogHost, "/blog"), "blog"},
			{root.GET(BlogHost, "/shop"), BadGateway},
			{root.GET(ShopHost, "/blog"), BadGateway},
			{GET("/blog").At(BlogHost), BadGateway},
		})
	})

	// On a shared port, SNI could pick a listener that checks no client for a Host whose listener does.
	s.ApplyAuthority("ca", root)
	guarded := s.ApplyGateway("guarded", WithConfig("adopted"), Listeners(HTTPSListener("https", apiHost, FromSecrets("blog"))),
		fmt.Sprintf("tls: {frontend: {default: {validation: {%s}}}}", AuthorityRefs("ConfigMap", "ca")))
	guarded.Listener("https").Await("Accepted=False/PortUnavailable")

	younger.UnderLoad(root.GET(BlogHost, "/blog"), []string{"blog"}, func() {
		Remove(s.Fixture, kube.Gateways, "web")
		younger.Listener("same").Await("Programmed=True")
		younger.AwaitAnswer(root.GET(ShopHost, "/blog"), "blog")
		younger.AwaitAnswer(GET("/blog").At(BlogHost), "blog")
		younger.AwaitCertificates(1)
	})
}
