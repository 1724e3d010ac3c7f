package e2e

import (
	"fmt"
	"testing"

	"k8s.io/utils/ptr"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRequestBelongsToTheMostSpecificListener(t *testing.T) {
	s := shared(t)
	s.Deploy("any", "wild", "deep")
	g := s.programmedGateway(listeners(
		httpListener("any", 8080),
		httpListener("wild", 8080, `hostname: "*.example.com"`),
		httpListener("deep", 8080, `hostname: "*.eu.example.com"`),
		httpListener("bare", 8080, "hostname: shop.eu.example.com"),
	))
	everything := func(app string) string { return rules(rule(prefix("/"), app)) }
	routes := []conditions{
		// These two name hosts that belong to other listeners, and must not get them.
		s.applyRoute("any", everything("any"), onListener("any"), "hostnames: [example.org, a.example.com, shop.eu.example.com]"),
		s.applyRoute("wild", everything("wild"), onListener("wild"), `hostnames: ["*.com", a.eu.example.com]`),
		s.applyRoute("deep", rules(rule(prefix("/deep"), "deep")), onListener("deep")),
	}
	visit := func(host, path string) request { return get(path).at(host).onPort(8080) }
	g.expectAnswers(routes, []exchange{
		{visit("example.org", "/"), "any"},
		{visit("example.org:1234", "/"), "any"},
		{visit("other.com", "/"), badGateway},
		{visit("a.example.com", "/"), "wild"},
		{visit("a.example.com:8080", "/"), "wild"},
		{visit("a.eu.example.com", "/deep"), "deep"},
		{visit("a.eu.example.com:8080", "/deep"), "deep"},
		{visit("a.eu.example.com", "/"), badGateway},
		{visit("a.eu.example.com:8080", "/"), badGateway},
		{visit("shop.eu.example.com", "/deep"), badGateway},
		{visit("SHOP.eu.example.com:8080", "/deep"), badGateway},
		// OCI cannot match a wildcard with a port other than the listener's.
		{visit("b.example.com:1234", "/"), badGateway},
	})
}

func TestListenersThatConflictAllLose(t *testing.T) {
	s := shared(t)
	s.applySecret("shop", s.newAuthority("root").issue(shopHost))
	plain, secure := httpListener("plain", 443), httpsListener("secure", "", fromSecrets("shop"))
	g := s.applyGateway("web", listeners(httpListener("http", 80), plain, secure))
	for _, name := range []string{"plain", "secure"} {
		g.listener(name).await("Conflicted=True/ProtocolConflict")
		g.listener(name).await("Programmed=False")
	}
	g.listener("http").await("Programmed=True")
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80}))

	s.programmedGateway(listeners(httpListener("http", 80), secure))
	g.listener("secure").await("Programmed=True")
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80, 443}))
}

func TestPortCanChangeBetweenHTTPAndHTTPS(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	s.applySecret("blog", root.issue(blogHost))
	s.programmedGateway(listeners(httpListener("http", 443)))
	g.awaitAnswer(get("/shop").onPort(443), "shop")
	g.awaitCertificates(0)

	s.programmedGateway(listeners(httpsListener("shop", shopHost, fromSecrets("shop")), httpsListener("blog", blogHost, fromSecrets("blog"))))
	g.awaitAnswer(root.get(shopHost, "/shop"), "shop")
	g.awaitAnswer(root.get(blogHost, "/shop"), "shop")

	s.programmedGateway(listeners(httpListener("http", 443)))
	g.awaitAnswer(get("/shop").onPort(443), "shop")
	g.expectNoWriteWasRefused()
}

func (s *scenario) applyListenerSet(name string, parent *scenario, each ...string) conditions {
	s.Helper()
	s.applySpec(gatewayAPI, "ListenerSet", name, fmt.Sprintf("parentRef: {name: web, namespace: %s}", parent.Namespace), listeners(each...))
	return s.listenerSet(name)
}

func onListenerSet(name string) string {
	return "parentRefs: [{kind: ListenerSet, name: " + name + "}]"
}

func TestListenerSetAddsListenersFromAnotherNamespace(t *testing.T) {
	s := shared(t)
	team, root := s.neighbour(), s.newAuthority("root")
	g := s.servingGateway("shop")
	team.Deploy("blog")
	team.applySecret("blog", root.issue(blogHost))
	set := team.applyListenerSet("blog", s, httpListener("http", 80, "hostname: "+blogHost), httpsListener("https", blogHost, fromSecrets("blog")))
	route := team.routeTo("blog", onListenerSet("blog"))
	set.await("Accepted=False/NotAllowed")

	s.programmedGateway("allowedListeners: {namespaces: {from: All}}")
	set.await("Programmed=True")
	team.listenerOfSet("blog", "https").await("Programmed=True")
	g.expectAnswers([]conditions{route}, []exchange{
		{get("/blog").at(blogHost), "blog"},
		{root.get(blogHost, "/blog"), "blog"},
		{get("/shop"), "shop"},
		// The routes of the one do not attach to the listeners of the other.
		{get("/blog"), badGateway},
		{get("/shop").at(blogHost), badGateway},
	})
	s.Eventually(func() error {
		return Equal("attachedListenerSets", ptr.Deref(g.object().Status.AttachedListenerSets, 0), 1)
	})

	renewed := root.issue(blogHost)
	team.applySecret("blog", renewed)
	g.awaitPresents(root.get(blogHost, "/"), renewed)

	g.underLoad(get("/shop"), []string{"shop"}, func() {
		s.programmedGateway("allowedListeners: {namespaces: {from: Same}}")
		set.await("Accepted=False/NotAllowed")
		g.awaitAnswer(get("/shop").at(blogHost), "shop")
		g.awaitCertificates(0)
	})
}

func TestSeniorListenerWinsAcrossListenerSets(t *testing.T) {
	s := shared(t)
	s.Deploy("older", "newer")
	g := s.programmedGateway("allowedListeners: {namespaces: {from: Same}}")
	contested := httpListener("contested", 80, "hostname: "+shopHost)
	s.applyListenerSet("z-older", s, contested)
	letASecondPass()
	s.applyListenerSet("a-newer", s, contested, httpListener("gateways", 80), "{name: tcp, protocol: TCP, port: 80}", httpListener("own", 81))
	older := s.applyRoute("older", rules(rule(prefix("/"), "older")), onListenerSet("z-older"))
	newer := s.applyRoute("newer", rules(rule(prefix("/"), "newer")), onListenerSet("a-newer"))
	s.listenerOfSet("a-newer", "tcp").await("Conflicted=True/ProtocolConflict")

	s.applyListenerSet("a-newer", s, contested, httpListener("gateways", 80), httpListener("own", 81))
	s.listenerOfSet("a-newer", "contested").await("Conflicted=True/HostnameConflict")
	s.listenerOfSet("a-newer", "gateways").await("Conflicted=True/HostnameConflict")
	g.expectAnswers([]conditions{older, newer}, []exchange{
		{get("/").at(shopHost), "older"},
		{get("/"), badGateway},
		{get("/").onPort(81), "newer"},
	})

	Delete(s.Fixture, kube.ListenerSets, "z-older")
	s.listenerOfSet("a-newer", "contested").await("Programmed=True")
	g.awaitAnswer(get("/").at(shopHost), "newer")
}

func TestGatewayCanAskForAReservedAddress(t *testing.T) {
	s := shared(t)
	asking := func(kind, address string) string {
		return fmt.Sprintf("addresses: [{type: %s, value: %s}]", kind, address)
	}
	g := s.applyGateway("web", asking("Hostname", shopHost))
	g.await("Accepted=False/UnsupportedAddress")
	s.applyGateway("web", asking("IPAddress", "198.51.100.200")).await("Programmed=False/AddressNotUsable", "198.51.100.200")
	s.Must(Equal("creations", len(g.creations()), 0))

	// Another test has the first.
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[1:]
	s.programmedGateway(asking("IPAddress", reserved[0].Address))
	s.Must(Equal("address", g.host(), reserved[0].Address))
	s.applyGateway("second", asking("IPAddress", reserved[0].Address)).await("Programmed=False/AddressNotUsable")

	s.applyGateway("web", asking("IPAddress", reserved[1].Address)).await("Programmed=False/AddressNotUsable", reserved[1].Address)
	g.expectAnswer(get("/"), badGateway)
}

func TestGatewaysShareAPortAndTheOldestWinsAConflict(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	root := s.newAuthority("root")
	s.applySecret("shop", root.issue(shopHost))
	s.applySecret("blog", root.issue(blogHost, shopHost))
	g := s.adopt(s.CreateLoadBalancer(), listeners(httpsListener("https", shopHost, fromSecrets("shop")), httpListener("http", 80)))
	s.routeTo("shop").await("Programmed=True")
	letASecondPass()

	var younger *gateway
	g.underLoad(root.get(shopHost, "/shop"), []string{"shop"}, func() {
		younger = s.applyGateway("a-younger", withConfig("adopted"), listeners(
			httpsListener("own", blogHost, fromSecrets("blog")),
			httpsListener("same", shopHost, fromSecrets("blog")),
			httpListener("covered", 80, "hostname: "+blogHost),
		))
		for _, name := range []string{"same", "covered"} {
			younger.listener(name).await("Accepted=False/PortUnavailable")
			younger.listener(name).await("Conflicted=True")
		}
		g.expectAnswers([]conditions{s.routeTo("blog", "parentRefs: [{name: a-younger}]")}, []exchange{
			{root.get(blogHost, "/blog"), "blog"},
			{root.get(blogHost, "/shop"), badGateway},
			{root.get(shopHost, "/blog"), badGateway},
			{get("/blog").at(blogHost), badGateway},
		})
	})

	// On a shared port, SNI could pick a listener that checks no client for a Host whose listener does.
	s.applyAuthority("ca", root)
	guarded := s.applyGateway("guarded", withConfig("adopted"), listeners(httpsListener("https", apiHost, fromSecrets("blog"))),
		fmt.Sprintf("tls: {frontend: {default: {validation: {%s}}}}", authorityRefs("ConfigMap", "ca")))
	guarded.listener("https").await("Accepted=False/PortUnavailable")

	younger.underLoad(root.get(blogHost, "/blog"), []string{"blog"}, func() {
		Remove(s.Fixture, kube.Gateways, "web")
		younger.listener("same").await("Programmed=True")
		younger.awaitAnswer(root.get(shopHost, "/blog"), "blog")
		younger.awaitAnswer(get("/blog").at(blogHost), "blog")
		younger.awaitCertificates(1)
	})
}
