package layer4

import (
	"testing"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

func TestPassthroughShowsThePodsOwnCertificate(t *testing.T) {
	s := Shared(t)
	pods := s.DeployStreams("vault", "wiki")
	g := s.NetworkGateway(StreamListener("TLS", 443, Passthrough, `hostname: "*.internal"`))
	vault := s.ApplyTLSRoute("vault", 443)
	vault.Await("Programmed=True", "SNI")
	s.Must(Equal("reply", g.Ask(pods.OverTLS("vault.internal")), StreamReply{Pod: "vault", IsTLS: true}))

	s.ApplyTLSRoute("wiki", 443, "hostnames: [wiki.example.com]").Await("Accepted=False/NoMatchingListenerHostname")
	wiki := s.ApplyTLSRoute("wiki", 443)
	wiki.Await("Programmed=False/Suspended", "TLSRoute "+s.Namespace+"/vault", "SNI")
	g.ExpectAnswer(pods.OverTLS("wiki.internal"), WrongCertificate)

	vault.Delete()
	wiki.Await("Programmed=True")
	g.ExpectAnswer(pods.OverTLS("wiki.internal"), "wiki")
}

func TestSecondTLSListenerOnAPortIsRefused(t *testing.T) {
	s := Shared(t)
	s.ApplySecret("front", s.NewAuthority("root").Issue("*.internal"))
	for name, kind := range map[string]struct{ class, tls string }{
		"edge":  {NetworkClass, Passthrough},
		"front": {"gatewayClassName: " + s.Class, "tls: {" + FromSecrets("front") + "}"},
	} {
		g := s.ApplyGateway(name, kind.class, Listeners(StreamListener("TLS", 443, kind.tls, "hostname: vault.internal"),
			"{name: second, protocol: TLS, port: 443, hostname: wiki.internal, "+kind.tls+"}"))
		g.Listener("second").Await("Accepted=False", "SNI")
		g.Listener("tls").Await("Programmed=True")
	}
}

// terminatingGateway is a load balancer that ends TLS for *.internal on port 443, with a certificate from the returned authority.
func terminatingGateway(s *Scenario, others ...string) (*Gateway, Certificate) {
	s.Helper()
	authority := s.NewAuthority("root")
	s.ApplySecret("front", authority.Issue("*.internal"))
	return s.ProgrammedGateway(Listeners(append(others, StreamListener("TLS", 443, "tls: {"+FromSecrets("front")+"}"))...)), authority
}

func TestLoadBalancerTerminatesATLSRouteBesideHTTP(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.DeployStreams("vault", "wiki")
	g, authority := terminatingGateway(s, HTTPListener("http", 80))
	s.RouteTo("shop").Await("Programmed=True")
	vault := s.ApplyTLSRoute("vault", 7)
	vault.Await("Programmed=True")
	s.Must(Equal("reply", g.Ask(authority.OverTLS("vault.internal")), StreamReply{Pod: "vault", IsTLS: false}))
	g.ExpectAnswer(GET("/shop"), "shop")

	wiki := s.ApplyTLSRoute("wiki", 7)
	wiki.Await("Programmed=False/Suspended", "TLSRoute "+s.Namespace+"/vault", "SNI")
	g.ExpectAnswer(authority.OverTLS("wiki.internal"), "vault")
	vault.Delete()
	wiki.Await("Programmed=True")

	renewed := s.NewAuthority("renewed")
	s.ApplySecret("front", renewed.Issue("*.internal"))
	g.AwaitAnswer(renewed.OverTLS("wiki.internal"), "wiki")
	g.AwaitCertificates(1)
}

func TestTerminatedTLSRouteHonoursABackendTLSPolicy(t *testing.T) {
	s := Shared(t)
	s.ApplyAuthority("ca", s.DeployStreams("vault"))
	g, authority := terminatingGateway(s)
	policy := s.ApplyTLSPolicy("vault", "vault")
	s.ApplyTLSRoute("vault", 443).Await("Programmed=True")
	policy.Await("Accepted=True")
	g.AwaitAnswer(authority.OverTLS("vault.internal"), "vault")
	s.Must(Equal("that the Pod sees TLS", g.Ask(authority.OverTLS("vault.internal")).IsTLS, true))
}

func TestPortCanChangeBetweenHTTPSAndTLS(t *testing.T) {
	s := Shared(t)
	s.DeployStreams("vault")
	g, authority := s.HTTPSGateway()
	s.ApplySecret("front", authority.Issue("vault.internal"))
	route := s.ApplyTLSRoute("vault", 7)

	s.ProgrammedGateway(Listeners(StreamListener("TLS", 443, "tls: {"+FromSecrets("front")+"}")))
	route.Await("Programmed=True")
	g.ExpectAnswer(authority.OverTLS("vault.internal"), "vault")

	s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("shop"))))
	g.AwaitAnswer(authority.GET(ShopHost, "/shop"), "shop")
}
