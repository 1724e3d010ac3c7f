package answers

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// The tests here are about OCI's defaults and limits, and what it refuses.

func TestIdleTimeoutIsTwoHoursByDefault(t *testing.T) {
	g := Shared(t).ProgrammedGateway()
	listeners := g.LoadBalancer().Listeners
	g.Must(Equal("listeners", len(listeners), 1))
	for _, listener := range listeners {
		g.Must(Equal("idle timeout", *listener.ConnectionConfiguration.IdleTimeout, 7200))
	}
}

func TestV3CipherSuitesServe(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.DeployStandIns("shop")
	suites := []struct {
		family   string
		versions []uint16
	}{
		{"tls-12-13", []uint16{tls.VersionTLS12, tls.VersionTLS13}},
		{"tls-12", []uint16{tls.VersionTLS12}},
		{"tls-13", []uint16{tls.VersionTLS13}},
		{"fips-tls-12", []uint16{tls.VersionTLS12}},
		{"fips-tls-13", []uint16{tls.VersionTLS13}},
	}
	var listeners []string
	var exchanges []Exchange
	for index, suite := range suites {
		option := fmt.Sprintf("%scipher-suite-name: oci-%s-ssl-cipher-suite-v3", OCIOption, suite.family)
		listeners = append(listeners, HTTPSListenerOn(8443+index, suite.family, "", FromSecrets("shop"), Options(option)))
		for _, version := range suite.versions {
			exchanges = append(exchanges, Exchange{Request: root.GET(ShopHost, "/shop").OnPort(8443 + index).WithVersion(version), Answer: "shop"})
		}
	}
	g := s.ProgrammedGateway(Listeners(listeners...))
	g.ExpectAnswers([]Conditions{s.RouteTo("shop")}, exchanges)
	for _, listener := range g.LoadBalancer().Listeners {
		s.Must(Contains(*listener.SslConfiguration.CipherSuiteName, "-v3"))
	}
}

func TestBackendsAreTrustedByABundleOrByTheirRefs(t *testing.T) {
	s := Shared(t)
	inBundle, inRefs := s.NewAuthority("bundle"), s.NewAuthority("refs")
	bundle, err := s.Sandbox.AddCABundle(inBundle.PEM())
	s.Must(err)
	s.ApplyAuthority("ca", inRefs)
	for app, authority := range map[string]Certificate{"bundled": inBundle, "referred": inRefs, "stranger": s.NewAuthority("other")} {
		s.DeploySecure(HTTPServer, authority, app)
		s.ApplyTLSPolicy(app, app, Options(NoHostnameCheck, OCIOption+"trusted-ca-bundle-ocids: "+bundle))
		s.ApplyRoute(app, Rules(SecureRule(Prefix("/"+app), app)))
	}
	s.ApplyConfig("own", "compartmentId: "+s.OwnCompartment())
	g := s.ProgrammedGateway(WithConfig("own"))
	for _, app := range []string{"bundled", "referred"} {
		g.AwaitBackendTLS(GET("/"+app), "TLSv1.3")
	}
	g.AwaitIdle()
	g.ExpectAnswer(GET("/stranger"), BadGateway)
	s.Must(Equal("Troupe's bundles", len(s.CABundles()), 1))

	Remove(s.Fixture, kube.Gateways, g.Name)
	s.Must(Equal("Troupe's bundles", s.CABundles(), nil))
}

func TestNetworkLoadBalancerChecksEveryTenSecondsAtMost(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("db")
	s.ApplySpec(OurGroup+"/v1", "BackendPolicy", "db", Targeting("db"), "healthCheck: {intervalSeconds: 2}", "placement: Direct")
	g := s.NetworkGateway(StreamListener("TCP", 7))
	s.ApplyStreamRoute("TCPRoute", "db").Await("Programmed=True", "healthCheck.intervalSeconds", "every 10 s")
	g.ExpectAnswer(OverTCP(7), "db")
	s.Must(Equal("interval", *g.SetBehind(7).HealthChecker.IntervalInMillis, 10_000))
	g.ExpectNoWriteWasRefused()
}

const refusal = "the oracle has spoken"

func TestProxyServesARuleThatOCIRefuses(t *testing.T) {
	s := Shared(t)
	s.DeployStandIns("echo", "admin", "cart")
	g := s.ProgrammedGateway()
	for _, app := range []string{"echo", "cart"} {
		s.RouteTo(app).Await("Programmed=True")
		g.AwaitAnswer(Traced{Request: GET("/" + app)}, ViaOCI(app))
	}

	s.BreakOCI(oci.Fault{Path: g.Path("/routingPolicies"), Body: "/echo/admin", Status: http.StatusBadRequest, Message: refusal})
	admin := s.ApplyRoute("admin", Rules(Rule(Prefix("/echo/admin"), "admin")))
	g.UnderLoads([]Load{Always(GET("/echo"), "echo"), Always(GET("/cart"), "cart")}, func() {
		admin.Await(Proxied+"=True", refusal)
		admin.Await("Programmed=True")
		g.ExpectAnswer(Traced{Request: GET("/echo/admin")}, ViaProxy("admin"))
	})
	g.AwaitAnswer(Traced{Request: GET("/cart")}, ViaOCI("cart"))
}

// It runs alone, since the fault must be there before the load balancer that it could be aimed at.
func TestPlainRoutesServeWhileEveryCABundleIsRefused(t *testing.T) {
	s := Exclusive(t)
	s.BreakOCI(oci.Fault{Body: "caCertificate|caBundlePem", Status: http.StatusBadRequest, Message: refusal})
	s.Deploy("shop")
	g := s.ProgrammedGateway()
	s.RouteTo("shop").Await("Programmed=True")
	g.ExpectAnswer(GET("/shop"), "shop")

	s.ApplyRoute("orders", Rules(Rule(Prefix("/orders")+", method: POST", "shop"))).Await("Programmed=False/ProxyUnavailable", refusal)
	g.ExpectAnswer(GET("/shop"), "shop")
}
