package routing

import (
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestPathsHeadersAndQueriesMatchExactly(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	g := s.ProgrammedGateway()
	route := s.ApplyRoute("shop", Rules(
		Rule(Exact("/exact"), "shop"),
		Rule(Prefix("/cart"), "shop"),
		Rule(Prefix("/slash/"), "shop"),
		Rule(AllOf(Prefix("/header"), Header("X-Version", "two")), "shop"),
		Rule(AllOf(Prefix("/query"), Query("size", "extra large")), "shop"),
		Rule(AllOf(Prefix("/both"), Header("X-Version", "two"), Query("size", "s")), "shop"),
		"{matches: [{"+Exact("/either")+"}, {"+Exact("/or")+"}], backendRefs: [{name: shop, port: 80}]}",
	))
	route.Await("Accepted=True/Accepted")
	route.Await("ResolvedRefs=True/ResolvedRefs")
	g.ExpectAnswers([]Conditions{route}, []Exchange{
		{GET("/exact"), "shop"},
		{GET("/exact?x=1"), "shop"},
		{GET("/exact/"), BadGateway},
		{GET("/Exact"), BadGateway},
		{GET("/cart"), "shop"},
		{GET("/cart/7"), "shop"},
		{GET("/carts"), BadGateway},
		{GET("/slash"), "shop"},
		{GET("/header", "x-version", "two"), "shop"},
		{GET("/header", "X-Version", "Two"), BadGateway},
		{GET("/header"), BadGateway},
		{GET("/query?a=b&size=extra%20large"), "shop"},
		{GET("/query?Size=extra%20large"), BadGateway},
		{GET("/both?size=s", "X-Version", "two"), "shop"},
		{GET("/both?size=s"), BadGateway},
		{GET("/both", "X-Version", "two"), BadGateway},
		{GET("/either"), "shop"},
		{GET("/or"), "shop"},
		{GET("/"), BadGateway},
	})
}

func TestPrecedenceHoldsAcrossRoutes(t *testing.T) {
	s := Shared(t)
	s.Deploy("any", "short", "long", "exact", "header", "query", "host")
	g := s.ProgrammedGateway()
	// The weakest come first by age and by name, so that neither order can pass by accident.
	routes := []Conditions{
		s.ApplyRoute("a", "rules: [{backendRefs: [{name: any, port: 80}]}]"),
		s.ApplyRoute("b", Rules(Rule(Prefix("/p"), "short"))),
		s.ApplyRoute("c", Rules(Rule(AllOf(Prefix("/p"), Query("q", "1")), "query"))),
		s.ApplyRoute("d", Rules(Rule(AllOf(Prefix("/p"), Header("X-H", "1")), "header"))),
		s.ApplyRoute("e", Rules(Rule(Prefix("/p/long"), "long"))),
		s.ApplyRoute("f", Rules(Rule(Exact("/p/long"), "exact"))),
		s.ApplyRoute("g", Rules(Rule(Prefix("/"), "host")), "hostnames: [shop.example.com]"),
	}
	g.ExpectAnswers(routes, []Exchange{
		{GET("/other"), "any"},
		{GET("/p"), "short"},
		{GET("/p?q=1"), "query"},
		{GET("/p?q=1", "X-H", "1"), "header"},
		{GET("/p/long/x?q=1", "X-H", "1"), "long"},
		{GET("/p/long"), "exact"},
		{GET("/p/long", "Host", "shop.example.com"), "host"},
	})
}

func TestOldestRouteAndFirstRuleWinATie(t *testing.T) {
	s := Shared(t)
	s.Deploy("first", "second")
	g := s.ProgrammedGateway()
	older := s.ApplyRoute("z-older", Rules(Rule(Prefix("/"), "first"), Rule(Prefix("/"), "second")))
	LetASecondPass()
	newer := s.ApplyRoute("a-newer", Rules(Rule(Prefix("/"), "second")))
	newer.Await("Accepted=True")
	older.Await("Programmed=True")
	g.AwaitIdle()
	g.ExpectAnswer(GET("/"), "first")

	Delete(s.Fixture, kube.HTTPRoutes, "z-older")
	g.AwaitAnswer(GET("/"), "second")
}

func TestRouteHostnames(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "wild")
	g := s.ProgrammedGateway()
	routes := []Conditions{
		s.ApplyRoute("a", Rules(Rule(Prefix("/"), "wild")), `hostnames: ["*.example.com"]`),
		s.ApplyRoute("b", Rules(Rule(Prefix("/"), "shop")), "hostnames: [shop.example.com, shop.example.org]"),
	}
	g.ExpectAnswers(routes, []Exchange{
		{GET("/", "Host", "shop.example.com"), "shop"},
		{GET("/", "Host", "shop.example.org:80"), "shop"},
		{GET("/", "Host", "SHOP.example.com"), "shop"},
		{GET("/", "Host", "blog.example.com"), "wild"},
		{GET("/", "Host", "a.b.example.com:80"), "wild"},
		{GET("/", "Host", "example.com"), BadGateway},
		{GET("/", "Host", "badexample.com"), BadGateway},
	})
}

func TestListenersShareAPortByHostname(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "wild")
	g := s.ProgrammedGateway(Listeners(
		HTTPListener("wild", 80, `hostname: "*.example.com"`),
		HTTPListener("shop", 80, "hostname: shop.example.com"),
	))
	routes := []Conditions{
		s.RouteTo("shop", "parentRefs: [{name: web, sectionName: shop}]"),
		s.RouteTo("wild", "parentRefs: [{name: web, sectionName: wild}]"),
	}
	g.ExpectAnswers(routes, []Exchange{
		{GET("/shop", "Host", "shop.example.com"), "shop"},
		{GET("/wild", "Host", "blog.example.com"), "wild"},
		{GET("/shop", "Host", "blog.example.com"), BadGateway},
		// A request belongs to the most specific listener alone.
		{GET("/wild", "Host", "shop.example.com"), BadGateway},
		{GET("/wild", "Host", "example.org"), BadGateway},
	})
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80}))
	s.ApplyRoute("stray", "hostnames: [example.org]").Await("Accepted=False/NoMatchingListenerHostname")
}
