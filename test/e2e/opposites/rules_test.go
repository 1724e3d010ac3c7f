package opposites

import (
	"slices"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

// A rule for any host, below a wildcard, needs a guard with a negated [0] against Hosts with an unusual port.
func (s site) proxiesRulesWhoseGuardIsRefused() {
	s.Route("rest").Await(Proxied+"=True", "[0] cannot go with a negated matcher")
	s.ExpectAnswer(Traced{Request: GET("/news").At(otherHost)}, ViaProxy("rest"))
}

func (s site) matchesNoAbsentHeader() {
	s.DeployStandIns("canary")
	s.ApplyRoute("canary", Rules(
		Rule(Prefix("/news")+", headers: [{name: X-Env, type: RegularExpression, value: '^can'}]", "canary"),
		Rule(Prefix("/news")+", headers: [{name: X-Team, type: RegularExpression, value: 'ary$'}]", "canary"),
	)).Await("Programmed=True")
	s.ExpectAnswer(GET("/news", "X-Env", "canary").At(otherHost), "canary")
	s.ExpectAnswer(GET("/news", "X-Team", "canary").At(otherHost), "canary")
	s.ExpectAnswer(GET("/news").At(otherHost), "rest")
}

// Each rule has four predicates in three groups, so 36 fit in 200 conditions only if groups do not count.
func (s site) proxiesRulesPastTheLowerLimit() {
	names, pages := Numbered("crowd", 4), Numbered("/page", 9)
	for _, name := range names {
		rules := Mapped(pages, func(page string) string { return Rule(Prefix("/"+name+page), "rest") })
		s.ApplyRoute(name, OnListener("http"), "hostnames: ["+ShopHost+"]", Rules(rules...))
	}
	s.Eventually(func() error {
		isRefused := func(name string) bool { return s.Route(name).Has(Proxied+"=True", "OCI has refused it", "200") == nil }
		return Expect(slices.ContainsFunc(names, isRefused), "no route has OCI's words")
	})
	for _, name := range names {
		s.Route(name).Await("Programmed=True")
		for _, page := range pages {
			s.ExpectAnswer(get("/"+name+page), "rest")
		}
	}
}

func (s site) letsNoSpellingPastAClosedRule() {
	s.DeployStandIns("app")
	s.ApplyRoute("app", Rules(Rule(Prefix("/app"), "app"), Rule(Prefix("/assets"), "app"), "{matches: [{"+Prefix("/app/admin")+"}]}"))
	s.AwaitAnswer(get("/app/admin"), "500")
	s.AwaitAnswer(get("/app/news"), "app")
	s.AwaitIdle()
	for _, path := range []string{
		"/app//admin", "/app/%61dmin", "/app/./admin", "/app/news/../admin", "/app/admin;x", `/app/\admin`,
		"/app/news/%2e%2e/admin", "/assets/../app/admin", "/assets/..%2fapp/admin",
	} {
		s.ExpectAnswer(get(path).Raw(), "400")
	}
	// No rule takes these as they are spelt.
	for _, path := range []string{"//app/admin", "/%61pp/admin", "/APP/admin", "/x/../app/admin"} {
		s.ExpectAnswer(get(path).Raw(), "404")
	}
}
