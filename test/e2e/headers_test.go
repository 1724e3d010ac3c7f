package e2e

import (
	"fmt"
	"testing"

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
	s := shared(t)
	g := s.gatewayWithCatchAll()
	filters := fmt.Sprintf(`filters: [
  {type: RequestHeaderModifier, requestHeaderModifier: {%s, remove: [X-Debug]}},
  {type: ResponseHeaderModifier, responseHeaderModifier: {%s, remove: [X-Content-Type-Options]}}]`,
		setting("X-Tenant", `it's "ours"`), setting("Strict-Transport-Security", "max-age=60; preload"))
	s.applyRoute("shop", "hostnames: ["+shopHost+"]", rules(rule(prefix("/"), "shop", filters), rule(prefix("/blog"), "rest", filters))).await("Programmed=True")
	observe := func(host, path string) string {
		reply := g.send(get(path, "X-Tenant", "a", "X-Tenant", "b", "x-debug", "1").at(host))
		return fmt.Sprint(appOf(reply.Pod), reply.SeenHeaders["X-Tenant"], reply.SeenHeaders["X-Debug"],
			reply.received.Header["Strict-Transport-Security"], reply.received.Header["X-Content-Type-Options"])
	}
	s.Must(Equal("edited", observe(shopHost, "/"), `shop[it's "ours"] [] [max-age=60; preload] []`))
	s.Must(Equal("edited", observe(shopHost+":80", "/blog"), `rest[it's "ours"] [] [max-age=60; preload] []`))
	s.Must(Equal("another host", observe(blogHost, "/"), "rest[a b] [1] [] [nosniff]"))

	writes := g.writesDuring(func() {
		edit := editsRequest(setting("X-Tenant", "new"))
		s.applyRoute("shop", "hostnames: ["+shopHost+"]", rules(rule(prefix("/"), "shop", edit), rule(prefix("/blog"), "rest", edit))).await("Programmed=True")
		s.Must(Equal("edited anew", observe(shopHost, "/"), "shop[new] [1] [] [nosniff]"))
	})
	s.Must(Equal("writes", summary(writes), []string{"PUT ruleSets"}))
}

func TestRuleWithOtherHeaderEditsIsSuspended(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	g := s.programmedGateway()
	tenantSeenAt := func(path string) string { return g.send(get(path, "X-Tenant", "forged")).SeenHeaders.Get("X-Tenant") }
	s.applyRoute("shop", rules(rule(prefix("/shop"), "shop", editsRequest(setting("X-Tenant", "shop"))))).await("Programmed=True")

	// What OCI already applies stays, even against a rule with no edits.
	blog := s.routeTo("blog")
	blog.await("Programmed=False/Suspended", "header")
	blog.await("Accepted=True")
	g.expectAnswer(get("/blog"), badGateway)
	s.Must(Equal("header", tenantSeenAt("/shop"), "shop"))

	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	blog.await("Programmed=True")
	s.Must(Equal("header", tenantSeenAt("/blog"), "forged"))
}

// A backend may trust a header that its rule sets, so it must get no request before the edit is in force.
func TestNoRequestArrivesBeforeItsHeaderEdit(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	s.breakOCI(oci.Fault{Path: g.path("/"), Delay: "200ms"})
	visit := get("/", "X-Tenant", "forged").at(shopHost)
	route := s.applyRoute("shop", "hostnames: ["+shopHost+"]", rules(rule(prefix("/"), "shop", editsRequest(setting("X-Tenant", "shop")))))
	g.awaitAnswer(visit, "shop")
	s.Must(Equal("header", g.send(visit).SeenHeaders.Get("X-Tenant"), "shop"))
	route.await("Programmed=True")

	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	s.Eventually(func() error {
		reply := g.send(visit)
		s.Must(Expect(appOf(reply.Pod) != "shop" || reply.SeenHeaders.Get("X-Tenant") == "shop", "the edit went before the rule"))
		return Equal("app", appOf(reply.Pod), "rest")
	})
}

func TestHeaderEditThatOCICannotMakeIsRefusedByName(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	for name, test := range map[string]struct{ edits, named string }{
		"add":        {"add: [{name: X-A, value: b}]", "add"},
		"host":       {setting("host", "example.org"), "Host"},
		"forwarded":  {"remove: [X-Forwarded-For]", "X-Forwarded-For"},
		"underscore": {setting("X_a", "b"), "X_a"},
		"variable":   {setting("X-A", "$host"), "X-A"},
		"braces":     {setting("X-A", "{host}"), "X-A"},
	} {
		s.applyRoute(name, rules(rule(prefix("/"+name), "shop", editsRequest(test.edits)))).await("Accepted=False/UnsupportedValue", test.named)
		g.awaitAnswer(get("/"+name), badGateway)
	}
	g.expectAnswer(get("/"), "rest")
	s.Must(Equal("rule sets", names(g.loadBalancer().RuleSets), nil))
}
