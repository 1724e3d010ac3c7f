package routing

import (
	"fmt"
	"net/url"
	"testing"

	. "troupe/test/e2e/support"
)

func pathPattern(pattern string) string {
	return fmt.Sprintf("path: {type: RegularExpression, value: %q}", pattern)
}

func valuePattern(field, name, pattern string) string {
	return fmt.Sprintf("%s: [{type: RegularExpression, name: %s, value: %q}]", field, name, pattern)
}

func TestSimpleRegularExpressionsMatchExactly(t *testing.T) {
	s := Shared(t)
	s.Deploy("whole", "start", "end")
	g := s.GatewayWithCatchAll()
	route := s.ApplyRoute("patterns", Rules(
		Rule(Prefix("/static/deep"), "shop"),
		Rule(pathPattern(`.*\.png`), "end"),
		Rule(pathPattern(`/static/a.*`), "start"),
		Rule(pathPattern(`^/v1\.0`), "start"),
		Rule(pathPattern(`^/static/a\.png$`), "whole"),
		Rule(pathPattern(`/whole`), "whole"),
		Rule(AllOf(Prefix("/header"), valuePattern("headers", "User-Agent", "curl/.*")), "start"),
		Rule(AllOf(Prefix("/header"), valuePattern("headers", "X-Mail", `@example\.com$`)), "end"),
		Rule(AllOf(Prefix("/query"), valuePattern("queryParams", "v", `^1\.0$`)), "whole"),
	))
	g.ExpectAnswers([]Conditions{route}, []Exchange{
		{GET("/static/a.png"), "whole"},
		{GET("/static/ab.png"), "start"},
		{GET("/static/deep/b.png?x=1"), "end"},
		{GET("/static/deep/bxpng"), "shop"},
		{GET("/b.PNG"), "rest"},
		{GET("/v1.0x"), "start"},
		{GET("/v1x0"), "rest"},
		{GET("/whole"), "whole"},
		{GET("/whole/a"), "rest"},
		{GET("/header", "User-Agent", "curl/8"), "start"},
		{GET("/header", "User-Agent", "not curl/8"), "rest"},
		{GET("/header", "X-Mail", "a@example.com"), "end"},
		{GET("/header", "X-Mail", "a@example.com.org"), "rest"},
		{GET("/query?v=1.0"), "whole"},
		{GET("/query?v=1.01"), "rest"},
	})

	for i, pattern := range []string{`/a.b`, `/a|/b`, `.*a.*`, `/a\d`, `/a\.*`, `(?i)/a`, `/a\`} {
		s.ApplyRoute(fmt.Sprint("hard", i), Rules(Rule(pathPattern(pattern), "shop"))).Await("Accepted=False/UnsupportedValue", "path")
	}
	s.ApplyRoute("query", Rules(Rule(valuePattern("queryParams", "v", "1.*"), "shop"))).Await("Accepted=False/UnsupportedValue", "queryParams")
}

func TestPunctuationInAValueNeverChangesACondition(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	const widening = `x', http.request.url.path sw '/`
	for i, value := range []string{widening, `x\`, `x\'`, `"x"`} {
		name := fmt.Sprint("quoted", i)
		s.ApplyRoute(name, Rules(Rule(Header("X-A", value), "shop"), Rule(Query("a", value), "shop"))).
			Await("Accepted=False/UnsupportedValue", "headers")
	}
	s.ApplyRoute("path", Rules(Rule(Prefix("/it's"), "shop"))).Await("Accepted=False/UnsupportedValue", "path")
	s.ApplyRoute("name", Rules(Rule(Header(`"X-It's"`, "a"), "shop"))).Await("Accepted=False/UnsupportedValue", "headers")
	s.ApplyRoute("pattern", Rules(Rule(pathPattern(`/a\\b`), "shop"))).Await("Accepted=False/UnsupportedValue", "path")

	const syntax = "a), any(i [0] eq b"
	g.ExpectAnswers([]Conditions{s.ApplyRoute("syntax", Rules(Rule(Header("X-A", syntax), "shop"), Rule(Query("a", syntax), "shop")))}, []Exchange{
		{GET("/", "X-A", syntax), "shop"},
		{GET("/?a=" + url.QueryEscape(syntax)), "shop"},
		{GET("/", "X-A", "x"), "rest"},
		{GET("/", "X-A", "a"), "rest"},
		// The refused path is closed by as much of its start as OCI can test.
		{GET("/it's"), "502"},
		{GET("/it"), "502"},
		{GET("/is"), "rest"},
	})
	g.ExpectNoWriteWasRefused()
}
