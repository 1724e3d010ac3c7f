package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// redirect is a rule. The emulator never leaves the port out of a Location.
func redirect(match, fields string) string {
	return fmt.Sprintf("{matches: [{%s}], filters: [{type: RequestRedirect, requestRedirect: {%s}}]}", match, fields)
}

const challengePath = "/.well-known/acme-challenge/token"

// solveChallenge stands in for cert-manager, and makes the route that its HTTP-01 solver would.
func (s *scenario) solveChallenge(host, parent string) conditions {
	s.Helper()
	s.Deploy("solver")
	return s.applyRoute("solver", "parentRefs: ["+parent+"]", "hostnames: ["+host+"]", rules(rule(exact(challengePath), "solver")))
}

func TestHTTPSSamples(t *testing.T) {
	s := shared(t)
	root := s.newAuthority("root")
	s.applySamples("app.yaml", "https/gateway.yaml", "https/routes.yaml")
	g, redirecting, solverParent := s.gateway("secure"), s.route("to-https"), s.solverParentInSample()
	plain, secure := get("/cart?id=7").at(shopHost), root.get(shopHost, "/cart?id=7")
	const toHTTPS = "301 https://shop.example.com:443/cart?id=7"
	g.listener("https").await("ResolvedRefs=False/InvalidCertificateRef")
	g.expectAnswers([]conditions{redirecting}, []exchange{{plain, toHTTPS}, {secure, closed}})

	issue := func() {
		solver := s.solveChallenge(shopHost, solverParent)
		g.expectAnswers([]conditions{solver}, []exchange{{get(challengePath).at(shopHost), "solver"}})
		redirecting.await("Programmed=False/Suspended", shopHost, "solver")
		g.expectAnswer(plain, badGateway)
		g.expectAnswer(get("/").at(blogHost), "301 https://blog.example.com:443/")

		issued := root.intermediate().issueRSA(shopHost)
		s.applySecret("shop-tls", issued)
		Delete(s.Fixture, kube.HTTPRoutes, "solver")
		g.awaitPresents(secure, issued)
		g.expectAnswers([]conditions{redirecting, s.route("shop")}, []exchange{{plain, toHTTPS}, {secure, "echo"}})
	}
	issue()
	g.underLoad(secure, []string{"echo"}, issue)
	g.expectNoWriteWasRefused()
}

// solverParentInSample reads the Issuer, which the sandbox has no CRD to apply.
func (s *scenario) solverParentInSample() string {
	s.Helper()
	text, err := os.ReadFile(Checkout(s.T).Path("config/samples/https/issuer.yaml"))
	s.Must(err)
	var issuer struct {
		Spec struct {
			ACME struct {
				Solvers []struct {
					HTTP01 struct {
						GatewayHTTPRoute struct{ ParentRefs []json.RawMessage }
					}
				}
			}
		}
	}
	s.Must(yaml.Unmarshal(text, &issuer))
	return string(issuer.Spec.ACME.Solvers[0].HTTP01.GatewayHTTPRoute.ParentRefs[0])
}

func TestRedirectsGiveTheSpecifiedLocation(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	route := s.applyRoute("moved", rules(
		redirect(prefix("/host"), "hostname: example.org"),
		redirect(prefix("/host-and-port"), "hostname: example.org, port: 8443, scheme: https, statusCode: 308"),
		redirect(exact("/old"), "path: {type: ReplaceFullPath, replaceFullPath: /new}, statusCode: 301"),
		redirect(prefix("/scheme"), "scheme: https"),
	))
	visit := func(target string) request { return get(target).at(shopHost) }
	g.expectAnswers([]conditions{route}, []exchange{
		{visit("/host"), "302 http://example.org:80/host"},
		{visit("/host/a?b=c"), "302 http://example.org:80/host/a?b=c"},
		{visit("/hostile"), "rest"},
		{visit("/host-and-port/a"), "308 https://example.org:8443/host-and-port/a"},
		{visit("/old?a=b"), "301 http://shop.example.com:80/new?a=b"},
		{visit("/old/a"), "rest"},
		{get("/scheme").at(shopHost + ":80"), "302 https://shop.example.com:443/scheme"},
	})
	leader, _ := s.leaderAndStandby()
	told := s.consoleOf(leader).explain(g, visit("/old?a=b"))
	s.Must(Expect(told.Redirect != nil && told.Redirect.Status == 301, "explain says: %s", told.Verdict))

	Delete(s.Fixture, kube.HTTPRoutes, "moved")
	g.awaitAnswer(visit("/host"), "rest")
	s.Eventually(func() error { return Equal("rule sets", names(g.loadBalancer().RuleSets), nil) })
}

func TestRedirectKeepsToItsHosts(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	g.underLoad(get("/").at("example.org"), []string{"rest"}, func() {
		g.expectAnswers([]conditions{
			s.applyRoute("wild", `hostnames: ["*.example.com"]`, rules(redirect(prefix("/"), "hostname: example.org"))),
			s.applyRoute("blog", "hostnames: ["+blogHost+"]", rules(redirect(prefix("/"), "scheme: https"))),
			s.applyRoute("shop", "hostnames: ["+shopHost+"]", rules(rule(prefix("/"), "shop"))),
		}, []exchange{
			{get("/a").at("news.example.com"), "302 http://example.org:80/a"},
			{get("/a").at(blogHost), "302 https://blog.example.com:443/a"},
			{get("/a").at(shopHost), "shop"},
			{get("/a").at("example.com"), "rest"},
		})
	})
}

func TestRedirectThatOCICannotMakeFailsClosed(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	s.applyRoute("prefix", rules(redirect(prefix("/prefix"), "path: {type: ReplacePrefixMatch, replacePrefixMatch: /new}"))).
		await("Accepted=False/UnsupportedValue", "ReplacePrefixMatch")
	s.applyRoute("header", rules(redirect(allOf(prefix("/header"), header("X-A", "b")), "scheme: https"))).
		await("Accepted=False/UnsupportedValue", "rules[0]")
	s.applyRoute("token", rules(redirect(prefix("/token"), `path: {type: ReplaceFullPath, replaceFullPath: "/{host}"}`))).
		await("Accepted=False/UnsupportedValue", "rules[0]")
	for _, r := range []request{get("/prefix/a"), get("/header", "X-A", "b"), get("/token")} {
		g.awaitAnswer(r, badGateway)
	}
	g.expectAnswer(get("/header"), "rest")
}
