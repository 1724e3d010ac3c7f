package fallback

import (
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRulesOnTheProxyOutrankARuleOnOCI(t *testing.T) {
	s := shared(t)
	g := s.web("shop", "orders", "items")
	shop := g.applyRoute("shop", Rule(Prefix("/"), "shop"))
	shop.awaitOnOCI()

	loads := []Load{Always(get("/orders"), eitherWay("shop")...), Always(get("/items/new"), eitherWay("shop")...), Always(get("/about"), byOCI("shop"))}
	g.UnderLoads(loads, func() {
		g.applyRoute("orders", Rule(Prefix("/orders")+", method: POST", "orders")).awaitOnProxy("method")
		g.expect(post("/orders"), byProxy("orders"))
		g.applyRoute("items", Rule(`path: {type: RegularExpression, value: "/items/[0-9]+"}`, "items")).awaitOnProxy("path")
		g.expect(get("/items/42"), byProxy("items"))

		// A guard is wider than its rule, and the proxy has the lower rule too.
		g.expect(get("/orders"), byProxy("shop"))
		g.expect(get("/items/new"), byProxy("shop"))
		g.expect(post("/about"), byOCI("shop"))
		s.Must(shop.isOnOCI())

		Delete(s.Fixture, kube.HTTPRoutes, "orders")
		g.awaitAnswer(post("/orders"), byOCI("shop"))
	})
}

func TestLowerRuleMovesToTheProxyIfItsGuardsDoNotFit(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "orders")
	g := s.openGateway("web", httpListener, "limits: {conditionsPerPolicy: 3}")
	shop := g.routeTo("shop")
	shop.awaitOnOCI()
	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...)}, func() {
		g.applyRoute("orders", Rule(Prefix("/shop/orders")+", method: POST", "orders")).awaitOnProxy("method")
		g.expect(post("/shop/orders"), byProxy("orders"))
		shop.awaitOnProxy("no room for it, with any guards")
		g.expect(get("/shop"), byProxy("shop"))

		Delete(s.Fixture, kube.HTTPRoutes, "orders")
		shop.awaitOnOCI()
		g.expect(get("/shop"), byOCI("shop"))
	})
}

func TestHostWithAnUnusualPortReachesItsRoute(t *testing.T) {
	s := shared(t)
	g := s.web("exact", "wildcard", "rest")
	g.applyHostRoute("exact", "shop.example.com", Rule(Prefix("/"), "exact")).awaitOnOCI()
	g.applyHostRoute("wildcard", `"*.example.com"`, Rule(Prefix("/"), "wildcard")).awaitOnOCI()
	g.awaitAnswer(get("/", "Host", "blog.example.com:8080"), byProxy("wildcard"))

	g.UnderLoads([]Load{Always(get("/", "Host", "blog.example.com:8080"), byProxy("wildcard"))}, func() {
		g.applyRoute("rest", Rule(Prefix("/"), "rest")).awaitOnOCI()
		// A route on OCI is Programmed without the proxy, which a guard sends this request to.
		g.awaitAnswer(get("/", "Host", "example.org:8080"), byProxy("rest"))
		for host, want := range map[string]string{
			"shop.example.com:8080": byOCI("exact"),
			"blog.example.com":      byOCI("wildcard"),
			"blog.example.com:80":   byOCI("wildcard"),
			"blog.example.com:8080": byProxy("wildcard"),
			"blog.example.com:9":    byProxy("wildcard"),
			"example.org":           byOCI("rest"),
			"example.org:80":        byOCI("rest"),
			"example.org:8080":      byProxy("rest"),
		} {
			g.expect(get("/", "Host", host), want)
		}
	})
}
