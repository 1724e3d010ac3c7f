package e2e

import (
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

type exchange struct {
	request request
	answer  string
}

// expectAnswers waits for the routes to be Programmed, which promises that they are being served.
func (g *gateway) expectAnswers(routes []conditions, exchanges []exchange) {
	g.s.Helper()
	for _, route := range routes {
		route.await("Programmed=True")
	}
	for _, each := range exchanges {
		g.expectAnswer(each.request, each.answer)
	}
}

func TestPathsHeadersAndQueriesMatchExactly(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.programmedGateway()
	route := s.applyRoute("shop", rules(
		rule(exact("/exact"), "shop"),
		rule(prefix("/cart"), "shop"),
		rule(prefix("/slash/"), "shop"),
		rule(allOf(prefix("/header"), header("X-Version", "two")), "shop"),
		rule(allOf(prefix("/query"), query("size", "extra large")), "shop"),
		rule(allOf(prefix("/both"), header("X-Version", "two"), query("size", "s")), "shop"),
		"{matches: [{"+exact("/either")+"}, {"+exact("/or")+"}], backendRefs: [{name: shop, port: 80}]}",
	))
	route.await("Accepted=True/Accepted")
	route.await("ResolvedRefs=True/ResolvedRefs")
	g.expectAnswers([]conditions{route}, []exchange{
		{get("/exact"), "shop"},
		{get("/exact?x=1"), "shop"},
		{get("/exact/"), badGateway},
		{get("/Exact"), badGateway},
		{get("/cart"), "shop"},
		{get("/cart/7"), "shop"},
		{get("/carts"), badGateway},
		{get("/slash"), "shop"},
		{get("/header", "x-version", "two"), "shop"},
		{get("/header", "X-Version", "Two"), badGateway},
		{get("/header"), badGateway},
		{get("/query?a=b&size=extra%20large"), "shop"},
		{get("/query?Size=extra%20large"), badGateway},
		{get("/both?size=s", "X-Version", "two"), "shop"},
		{get("/both?size=s"), badGateway},
		{get("/both", "X-Version", "two"), badGateway},
		{get("/either"), "shop"},
		{get("/or"), "shop"},
		{get("/"), badGateway},
	})
}

func TestPrecedenceHoldsAcrossRoutes(t *testing.T) {
	s := shared(t)
	s.Deploy("any", "short", "long", "exact", "header", "query", "host")
	g := s.programmedGateway()
	// The weakest come first by age and by name, so that neither order can pass by accident.
	routes := []conditions{
		s.applyRoute("a", "rules: [{backendRefs: [{name: any, port: 80}]}]"),
		s.applyRoute("b", rules(rule(prefix("/p"), "short"))),
		s.applyRoute("c", rules(rule(allOf(prefix("/p"), query("q", "1")), "query"))),
		s.applyRoute("d", rules(rule(allOf(prefix("/p"), header("X-H", "1")), "header"))),
		s.applyRoute("e", rules(rule(prefix("/p/long"), "long"))),
		s.applyRoute("f", rules(rule(exact("/p/long"), "exact"))),
		s.applyRoute("g", rules(rule(prefix("/"), "host")), "hostnames: [shop.example.com]"),
	}
	g.expectAnswers(routes, []exchange{
		{get("/other"), "any"},
		{get("/p"), "short"},
		{get("/p?q=1"), "query"},
		{get("/p?q=1", "X-H", "1"), "header"},
		{get("/p/long/x?q=1", "X-H", "1"), "long"},
		{get("/p/long"), "exact"},
		{get("/p/long", "Host", "shop.example.com"), "host"},
	})
}

func TestOldestRouteAndFirstRuleWinATie(t *testing.T) {
	s := shared(t)
	s.Deploy("first", "second")
	g := s.programmedGateway()
	older := s.applyRoute("z-older", rules(rule(prefix("/"), "first"), rule(prefix("/"), "second")))
	letASecondPass()
	newer := s.applyRoute("a-newer", rules(rule(prefix("/"), "second")))
	newer.await("Accepted=True")
	older.await("Programmed=True")
	g.awaitIdle()
	g.expectAnswer(get("/"), "first")

	Delete(s.Fixture, kube.HTTPRoutes, "z-older")
	g.awaitAnswer(get("/"), "second")
}

func TestRouteHostnames(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "wild")
	g := s.programmedGateway()
	routes := []conditions{
		s.applyRoute("a", rules(rule(prefix("/"), "wild")), `hostnames: ["*.example.com"]`),
		s.applyRoute("b", rules(rule(prefix("/"), "shop")), "hostnames: [shop.example.com, shop.example.org]"),
	}
	g.expectAnswers(routes, []exchange{
		{get("/", "Host", "shop.example.com"), "shop"},
		{get("/", "Host", "shop.example.org:80"), "shop"},
		{get("/", "Host", "SHOP.example.com"), "shop"},
		{get("/", "Host", "blog.example.com"), "wild"},
		{get("/", "Host", "a.b.example.com:80"), "wild"},
		{get("/", "Host", "example.com"), badGateway},
		{get("/", "Host", "badexample.com"), badGateway},
	})
}

func TestListenersShareAPortByHostname(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "wild")
	g := s.programmedGateway(listeners(
		httpListener("wild", 80, `hostname: "*.example.com"`),
		httpListener("shop", 80, "hostname: shop.example.com"),
	))
	routes := []conditions{
		s.routeTo("shop", "parentRefs: [{name: web, sectionName: shop}]"),
		s.routeTo("wild", "parentRefs: [{name: web, sectionName: wild}]"),
	}
	g.expectAnswers(routes, []exchange{
		{get("/shop", "Host", "shop.example.com"), "shop"},
		{get("/wild", "Host", "blog.example.com"), "wild"},
		{get("/shop", "Host", "blog.example.com"), badGateway},
		// A request belongs to the most specific listener alone.
		{get("/wild", "Host", "shop.example.com"), badGateway},
		{get("/wild", "Host", "example.org"), badGateway},
	})
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80}))
	s.applyRoute("stray", "hostnames: [example.org]").await("Accepted=False/NoMatchingListenerHostname")
}
