package e2e

import (
	"fmt"
	"net/url"
	"testing"
)

func pathPattern(pattern string) string {
	return fmt.Sprintf("path: {type: RegularExpression, value: %q}", pattern)
}

func valuePattern(field, name, pattern string) string {
	return fmt.Sprintf("%s: [{type: RegularExpression, name: %s, value: %q}]", field, name, pattern)
}

func TestSimpleRegularExpressionsMatchExactly(t *testing.T) {
	s := shared(t)
	s.Deploy("whole", "start", "end")
	g := s.gatewayWithCatchAll()
	route := s.applyRoute("patterns", rules(
		rule(prefix("/static/deep"), "shop"),
		rule(pathPattern(`.*\.png`), "end"),
		rule(pathPattern(`/static/a.*`), "start"),
		rule(pathPattern(`^/v1\.0`), "start"),
		rule(pathPattern(`^/static/a\.png$`), "whole"),
		rule(pathPattern(`/whole`), "whole"),
		rule(allOf(prefix("/header"), valuePattern("headers", "User-Agent", "curl/.*")), "start"),
		rule(allOf(prefix("/header"), valuePattern("headers", "X-Mail", `@example\.com$`)), "end"),
		rule(allOf(prefix("/query"), valuePattern("queryParams", "v", `^1\.0$`)), "whole"),
	))
	g.expectAnswers([]conditions{route}, []exchange{
		{get("/static/a.png"), "whole"},
		{get("/static/ab.png"), "start"},
		{get("/static/deep/b.png?x=1"), "end"},
		{get("/static/deep/bxpng"), "shop"},
		{get("/b.PNG"), "rest"},
		{get("/v1.0x"), "start"},
		{get("/v1x0"), "rest"},
		{get("/whole"), "whole"},
		{get("/whole/a"), "rest"},
		{get("/header", "User-Agent", "curl/8"), "start"},
		{get("/header", "User-Agent", "not curl/8"), "rest"},
		{get("/header", "X-Mail", "a@example.com"), "end"},
		{get("/header", "X-Mail", "a@example.com.org"), "rest"},
		{get("/query?v=1.0"), "whole"},
		{get("/query?v=1.01"), "rest"},
	})

	for i, pattern := range []string{`/a.b`, `/a|/b`, `.*a.*`, `/a\d`, `/a\.*`, `(?i)/a`, `/a\`} {
		s.applyRoute(fmt.Sprint("hard", i), rules(rule(pathPattern(pattern), "shop"))).await("Accepted=False/UnsupportedValue", "path")
	}
	s.applyRoute("query", rules(rule(valuePattern("queryParams", "v", "1.*"), "shop"))).await("Accepted=False/UnsupportedValue", "queryParams")
}

func TestPunctuationInAValueNeverChangesACondition(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	const widening = `x', http.request.url.path sw '/`
	for i, value := range []string{widening, `x\`, `x\'`, `"x"`} {
		name := fmt.Sprint("quoted", i)
		s.applyRoute(name, rules(rule(header("X-A", value), "shop"), rule(query("a", value), "shop"))).
			await("Accepted=False/UnsupportedValue", "headers")
	}
	s.applyRoute("path", rules(rule(prefix("/it's"), "shop"))).await("Accepted=False/UnsupportedValue", "path")
	s.applyRoute("name", rules(rule(header(`"X-It's"`, "a"), "shop"))).await("Accepted=False/UnsupportedValue", "headers")
	s.applyRoute("pattern", rules(rule(pathPattern(`/a\\b`), "shop"))).await("Accepted=False/UnsupportedValue", "path")

	const syntax = "a), any(i [0] eq b"
	g.expectAnswers([]conditions{s.applyRoute("syntax", rules(rule(header("X-A", syntax), "shop"), rule(query("a", syntax), "shop")))}, []exchange{
		{get("/", "X-A", syntax), "shop"},
		{get("/?a=" + url.QueryEscape(syntax)), "shop"},
		{get("/", "X-A", "x"), "rest"},
		{get("/", "X-A", "a"), "rest"},
		{get("/it"), "rest"},
	})
	g.expectNoWriteWasRefused()
}
