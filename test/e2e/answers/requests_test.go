package answers

import (
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

// The tests here have fixed right answers, since both ways and explain could agree on a wrong one.

// twinsWithCatchAll send what no other rule takes to "rest", so that a rule that is missed shows.
func twinsWithCatchAll(t *testing.T) *twins {
	s := Shared(t)
	s.DeployStandIns("shop", "rest")
	w := openTwins(s)
	w.route("rest", Rules(Rule(Prefix("/"), "rest")))
	return w
}

func get(target string, headers ...string) Request { return GET(target, headers...).At(ShopHost) }

func TestHostWithAFinalDotReachesItsRoute(t *testing.T) {
	w := twinsWithCatchAll(t)
	w.route("shop", "hostnames: [www.shop.test, '*.cdn.test']", Rules(Rule(Prefix("/"), "shop")))
	w.awaitRest()
	w.expectEachWay(GET("/").At("www.shop.test"), "shop")
	w.expectEachWay(GET("/").At("other.test"), "rest")
	for _, host := range []string{"www.shop.test.", "WWW.shop.test.:80", "www.shop.test.:81", "a.cdn.test.", "a.cdn.test.:81"} {
		w.expect(GET("/").At(host), "shop")
	}
	w.expect(GET("/").At("other.test."), "rest")
}

func TestRedirectLeavesOutTheUsualPort(t *testing.T) {
	w := openTwins(Shared(t))
	w.route("secure", Rules("{filters: [{type: RequestRedirect, requestRedirect: {scheme: https, statusCode: 301}}]}"))
	w.awaitRest()
	w.expect(get("/cart?size=2"), "301 https://"+ShopHost+"/cart?size=2")
}

func TestFirstValueOfARepeatedQueryKeyDecides(t *testing.T) {
	w := twinsWithCatchAll(t)
	w.route("shop", Rules(Rule(AllOf(Prefix("/"), Query("v", "two")), "shop")))
	w.awaitRest()
	w.expect(get("/?v=one&v=two"), "rest")
	w.expect(get("/?v=two&v=one"), "shop")
	w.expectEachWay(get("/?v=one"), "rest")
}

func TestForgedClientAddressNeverCounts(t *testing.T) {
	w := twinsWithCatchAll(t)
	w.awaitRest()
	client := w.direct.Send(get("/")).SeenHeaders.Get("X-Real-IP")
	w.route("shop", Rules(
		Rule(AllOf(Prefix("/staff"), Header("X-Real-IP", forgedAddress)), "shop"),
		Rule(AllOf(Prefix("/mine"), Header("X-Real-IP", client)), "shop"),
	))
	w.awaitRest()
	w.expect(get("/staff", "X-Real-IP", forgedAddress), "rest")
	w.expect(get("/staff", "X-Real-IP", forgedAddress, "x-real-ip", forgedAddress), "rest")
	w.Must(w.direct.Answers(get("/mine", "X-Real-IP", forgedAddress), "shop"))
}

func TestServiceWithoutEndpointsKeepsItsShare(t *testing.T) {
	s := Shared(t)
	s.DeployStandIns(canary)
	s.Expose("nobody", idle)
	w := openTwins(s)
	w.route("split", Rules(Split("/", idle+": 99", canary+": 1")))
	w.awaitRest()
	for _, g := range w.both() {
		counts := map[string]int{}
		for range 200 {
			counts[get("/").AnswerFrom(g.Host())]++
		}
		s.Must(Expect(counts["503"] >= 180 && counts["503"]+counts[canary] == 200, "Gateway %s answers %v", g.Name, counts))
	}
}

func TestPathCannotLeaveARewrittenPrefix(t *testing.T) {
	w := twinsWithCatchAll(t)
	w.route("shop", Rules(Rule(Prefix("/public"), "shop",
		"filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /static}}}]")))
	w.awaitRest()
	for _, g := range w.both() {
		w.Must(Equal("path", g.Send(get("/public/logo")).Path, "/static/logo"))
	}
	for _, path := range []string{"/public/../secret", "/public/%2e%2e/secret", "/public/a/../../secret"} {
		w.expect(get(path), "400")
	}
}

func TestNoSpellingGetsPastAClosedRule(t *testing.T) {
	s := Shared(t)
	s.DeployStandIns("app")
	w := openTwins(s)
	w.route("app", Rules(Rule(Prefix("/app"), "app"), "{matches: [{"+Prefix("/app/admin")+"}]}"))
	w.awaitRest()
	w.expect(get("/app/admin"), "500")
	w.expect(get("/app//news"), "app")
	for _, path := range []string{"/app//admin", "/app/%61dmin", "/app/news/../admin", "/app/admin;x", `/app/\admin`} {
		w.expect(get(path), "400")
	}
}

func TestExactHostnameBeatsAnOlderWildcard(t *testing.T) {
	s := Shared(t)
	s.DeployStandIns("wildcard", "exact")
	w := openTwins(s, Listeners(HTTPListener("http", 80, "hostname: a.shop.test")))
	w.route("a-older", "hostnames: ['*.shop.test']", Rules(Rule(Prefix("/"), "wildcard")))
	LetASecondPass()
	w.route("z-newer", "hostnames: [a.shop.test]", Rules(Rule(Prefix("/"), "exact")))
	w.awaitRest()
	w.expectEachWay(GET("/").At("a.shop.test"), "exact")
}

func TestLargeCookiePassesBothWays(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	w := openTwins(s)
	w.route("shop", Rules(Rule(Prefix("/"), "shop")))
	w.awaitRest()
	cookie := "session=" + strings.Repeat("a", 20<<10)
	w.expectEachWay(get("/", "Cookie", cookie), "shop")
	for _, g := range w.both() {
		seen := g.Send(get("/", "Cookie", cookie)).SeenHeaders
		w.Must(Expect(seen.Get("Cookie") == cookie, "Gateway %s does not pass the cookie on", g.Name))
		received := g.Send(get("/", "X-Echo-Set-Header", "Set-Cookie:"+cookie)).Received.Header
		w.Must(Expect(received.Get("Set-Cookie") == cookie, "Gateway %s does not pass the cookie back", g.Name))
	}
}
