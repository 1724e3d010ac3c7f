package routing

import (
	"fmt"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func editsRequest(edits string) string {
	return "filters: [{type: RequestHeaderModifier, requestHeaderModifier: {" + edits + "}}]"
}

func setting(name, value string) string {
	return fmt.Sprintf("set: [{name: %s, value: %q}]", name, value)
}

func TestHeadersAreEditedOnTheirHostAlone(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	filters := fmt.Sprintf(`filters: [
  {type: RequestHeaderModifier, requestHeaderModifier: {%s, remove: [X-Debug]}},
  {type: ResponseHeaderModifier, responseHeaderModifier: {%s, remove: [X-Content-Type-Options]}}]`,
		setting("X-Tenant", `it's "ours"`), setting("Strict-Transport-Security", "max-age=60; preload"))
	s.ApplyRoute("shop", "hostnames: ["+ShopHost+"]", Rules(Rule(Prefix("/"), "shop", filters), Rule(Prefix("/blog"), "rest", filters))).Await("Programmed=True")
	observe := func(host, path string) string {
		reply := g.Send(GET(path, "X-Tenant", "a", "X-Tenant", "b", "x-debug", "1").At(host))
		return fmt.Sprint(AppOf(reply.Pod), reply.SeenHeaders["X-Tenant"], reply.SeenHeaders["X-Debug"],
			reply.Received.Header["Strict-Transport-Security"], reply.Received.Header["X-Content-Type-Options"])
	}
	s.Must(Equal("edited", observe(ShopHost, "/"), `shop[it's "ours"] [] [max-age=60; preload] []`))
	s.Must(Equal("edited", observe(ShopHost+":80", "/blog"), `rest[it's "ours"] [] [max-age=60; preload] []`))
	s.Must(Equal("another host", observe(BlogHost, "/"), "rest[a b] [1] [] [nosniff]"))

	writes := g.WritesDuring(func() {
		edit := editsRequest(setting("X-Tenant", "new"))
		s.ApplyRoute("shop", "hostnames: ["+ShopHost+"]", Rules(Rule(Prefix("/"), "shop", edit), Rule(Prefix("/blog"), "rest", edit))).Await("Programmed=True")
		s.Must(Equal("edited anew", observe(ShopHost, "/"), "shop[new] [1] [] [nosniff]"))
	})
	s.Must(Equal("writes", Summary(writes), []string{"PUT ruleSets"}))
}

func TestRuleWithOtherHeaderEditsIsSuspended(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	g := s.ProgrammedGateway()
	tenantSeenAt := func(path string) string { return g.Send(GET(path, "X-Tenant", "forged")).SeenHeaders.Get("X-Tenant") }
	s.ApplyRoute("shop", Rules(Rule(Prefix("/shop"), "shop", editsRequest(setting("X-Tenant", "shop"))))).Await("Programmed=True")

	// What OCI already applies stays, even against a rule with no edits.
	blog := s.RouteTo("blog")
	blog.Await("Programmed=False/Suspended", "header")
	blog.Await("Accepted=True")
	g.ExpectAnswer(GET("/blog"), BadGateway)
	s.Must(Equal("header", tenantSeenAt("/shop"), "shop"))

	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	blog.Await("Programmed=True")
	s.Must(Equal("header", tenantSeenAt("/blog"), "forged"))
}

// A backend may trust a header that its rule sets, so it must get no request before the edit is in force.
func TestNoRequestArrivesBeforeItsHeaderEdit(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	s.BreakOCI(oci.Fault{Path: g.Path("/"), Delay: "200ms"})
	visit := GET("/", "X-Tenant", "forged").At(ShopHost)
	route := s.ApplyRoute("shop", "hostnames: ["+ShopHost+"]", Rules(Rule(Prefix("/"), "shop", editsRequest(setting("X-Tenant", "shop")))))
	g.AwaitAnswer(visit, "shop")
	s.Must(Equal("header", g.Send(visit).SeenHeaders.Get("X-Tenant"), "shop"))
	route.Await("Programmed=True")

	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	s.Eventually(func() error {
		reply := g.Send(visit)
		s.Must(Expect(AppOf(reply.Pod) != "shop" || reply.SeenHeaders.Get("X-Tenant") == "shop", "the edit went before the rule"))
		return Equal("app", AppOf(reply.Pod), "rest")
	})
}

func TestHeaderEditThatOCICannotMakeIsRefusedByName(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	for name, test := range map[string]struct{ edits, named string }{
		"add":        {"add: [{name: X-A, value: b}]", "add"},
		"host":       {setting("host", "example.org"), "Host"},
		"forwarded":  {"remove: [X-Forwarded-For]", "X-Forwarded-For"},
		"underscore": {setting("X_a", "b"), "X_a"},
		"variable":   {setting("X-A", "$host"), "X-A"},
		"braces":     {setting("X-A", "{host}"), "X-A"},
	} {
		s.ApplyRoute(name, Rules(Rule(Prefix("/"+name), "shop", editsRequest(test.edits)))).Await("Accepted=False/UnsupportedValue", test.named)
		g.AwaitAnswer(GET("/"+name), BadGateway)
	}
	g.ExpectAnswer(GET("/"), "rest")
	s.Must(hasOnlyHeaderLimit(g))
}

// hasOnlyHeaderLimit checks that the one rule on the load balancer is that for long header lines.
func hasOnlyHeaderLimit(g *Gateway) error {
	var actions []string
	for _, set := range g.LoadBalancer().RuleSets {
		for _, item := range set.Items {
			actions = append(actions, fmt.Sprintf("%T", item))
		}
	}
	return Equal("rules", actions, []string{"loadbalancer.HttpHeaderRule"})
}
