package routing

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// redirect is a rule. The emulator never leaves the port out of a Location.
func redirect(match, fields string) string {
	return fmt.Sprintf("{matches: [{%s}], filters: [{type: RequestRedirect, requestRedirect: {%s}}]}", match, fields)
}

const challengePath = "/.well-known/acme-challenge/token"

// solveChallenge stands in for cert-manager, and makes the route that its HTTP-01 solver would.
func solveChallenge(s *Scenario, host, parent string) Conditions {
	s.Helper()
	s.Deploy("solver")
	return s.ApplyRoute("solver", "parentRefs: ["+parent+"]", "hostnames: ["+host+"]", Rules(Rule(Exact(challengePath), "solver")))
}

func TestHTTPSSamples(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySamples("app.yaml", "https/gateway.yaml", "https/routes.yaml")
	g, redirecting, solverParent := s.Gateway("secure"), s.Route("to-https"), solverParentInSample(s)
	plain, secure := GET("/cart?id=7").At(ShopHost), root.GET(ShopHost, "/cart?id=7")
	const toHTTPS = "301 https://shop.example.com:443/cart?id=7"
	g.Listener("https").Await("ResolvedRefs=False/InvalidCertificateRef")
	g.ExpectAnswers([]Conditions{redirecting}, []Exchange{{plain, toHTTPS}, {secure, Closed}})

	issue := func() {
		solver := solveChallenge(s, ShopHost, solverParent)
		g.ExpectAnswers([]Conditions{solver}, []Exchange{{GET(challengePath).At(ShopHost), "solver"}})
		redirecting.Await("Programmed=False/Suspended", ShopHost, "solver")
		g.ExpectAnswer(plain, BadGateway)
		g.ExpectAnswer(GET("/").At(BlogHost), "301 https://blog.example.com:443/")

		issued := root.Intermediate().IssueRSA(ShopHost)
		s.ApplySecret("shop-tls", issued)
		Delete(s.Fixture, kube.HTTPRoutes, "solver")
		g.AwaitPresents(secure, issued)
		g.ExpectAnswers([]Conditions{redirecting, s.Route("shop")}, []Exchange{{plain, toHTTPS}, {secure, "echo"}})
	}
	issue()
	g.UnderLoad(secure, []string{"echo"}, issue)
	g.ExpectNoWriteWasRefused()
}

// solverParentInSample reads the Issuer, which the sandbox has no CRD to apply.
func solverParentInSample(s *Scenario) string {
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
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	route := s.ApplyRoute("moved", Rules(
		redirect(Prefix("/host"), "hostname: example.org"),
		redirect(Prefix("/host-and-port"), "hostname: example.org, port: 8443, scheme: https, statusCode: 308"),
		redirect(Exact("/old"), "path: {type: ReplaceFullPath, replaceFullPath: /new}, statusCode: 301"),
		redirect(Prefix("/scheme"), "scheme: https"),
	))
	visit := func(target string) Request { return GET(target).At(ShopHost) }
	g.ExpectAnswers([]Conditions{route}, []Exchange{
		{visit("/host"), "302 http://example.org:80/host"},
		{visit("/host/a?b=c"), "302 http://example.org:80/host/a?b=c"},
		{visit("/hostile"), "rest"},
		{visit("/host-and-port/a"), "308 https://example.org:8443/host-and-port/a"},
		{visit("/old?a=b"), "301 http://shop.example.com:80/new?a=b"},
		{visit("/old/a"), "rest"},
		{GET("/scheme").At(ShopHost + ":80"), "302 https://shop.example.com:443/scheme"},
	})
	leader, _ := s.LeaderAndStandby()
	told := s.ConsoleOf(leader).Explain(g, visit("/old?a=b"))
	s.Must(Expect(told.Redirect != nil && told.Redirect.Status == 301, "explain says: %s", told.Verdict))

	Delete(s.Fixture, kube.HTTPRoutes, "moved")
	g.AwaitAnswer(visit("/host"), "rest")
	s.Eventually(func() error { return hasOnlyHeaderLimit(g) })
}

func TestRedirectKeepsToItsHosts(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	g.UnderLoad(GET("/").At("example.org"), []string{"rest"}, func() {
		g.ExpectAnswers([]Conditions{
			s.ApplyRoute("wild", `hostnames: ["*.example.com"]`, Rules(redirect(Prefix("/"), "hostname: example.org"))),
			s.ApplyRoute("blog", "hostnames: ["+BlogHost+"]", Rules(redirect(Prefix("/"), "scheme: https"))),
			s.ApplyRoute("shop", "hostnames: ["+ShopHost+"]", Rules(Rule(Prefix("/"), "shop"))),
		}, []Exchange{
			{GET("/a").At("news.example.com"), "302 http://example.org:80/a"},
			{GET("/a").At(BlogHost), "302 https://blog.example.com:443/a"},
			{GET("/a").At(ShopHost), "shop"},
			{GET("/a").At("example.com"), "rest"},
		})
	})
}

func TestRedirectThatOCICannotMakeFailsClosed(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	s.ApplyRoute("prefix", Rules(redirect(Prefix("/prefix"), "path: {type: ReplacePrefixMatch, replacePrefixMatch: /new}"))).
		Await("Accepted=False/UnsupportedValue", "ReplacePrefixMatch")
	s.ApplyRoute("header", Rules(redirect(AllOf(Prefix("/header"), Header("X-A", "b")), "scheme: https"))).
		Await("Accepted=False/UnsupportedValue", "rules[0]")
	s.ApplyRoute("token", Rules(redirect(Prefix("/token"), `path: {type: ReplaceFullPath, replaceFullPath: "/{host}"}`))).
		Await("Accepted=False/UnsupportedValue", "rules[0]")
	for _, r := range []Request{GET("/prefix/a"), GET("/header", "X-A", "b"), GET("/token")} {
		g.AwaitAnswer(r, BadGateway)
	}
	g.ExpectAnswer(GET("/header"), "rest")
}
