package e2e

import (
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestPassthroughShowsThePodsOwnCertificate(t *testing.T) {
	s := shared(t)
	pods := s.deployStreams("vault", "wiki")
	g := s.networkGateway(streamListener("TLS", 443, passthrough, `hostname: "*.internal"`))
	vault := s.applyTLSRoute("vault", 443)
	vault.await("Programmed=True", "SNI")
	s.Must(Equal("reply", g.ask(pods.overTLS("vault.internal")), streamReply{Pod: "vault", IsTLS: true}))

	s.applyTLSRoute("wiki", 443, "hostnames: [wiki.example.com]").await("Accepted=False/NoMatchingListenerHostname")
	wiki := s.applyTLSRoute("wiki", 443)
	wiki.await("Programmed=False/Suspended", "TLSRoute "+s.Namespace+"/vault", "SNI")
	g.expectAnswer(pods.overTLS("wiki.internal"), wrongCertificate)

	vault.delete()
	wiki.await("Programmed=True")
	g.expectAnswer(pods.overTLS("wiki.internal"), "wiki")
}

func TestSecondTLSListenerOnAPortIsRefused(t *testing.T) {
	s := shared(t)
	s.applySecret("front", s.newAuthority("root").issue("*.internal"))
	for name, kind := range map[string]struct{ class, tls string }{
		"edge":  {networkClass, passthrough},
		"front": {"gatewayClassName: " + s.class, "tls: {" + fromSecrets("front") + "}"},
	} {
		g := s.applyGateway(name, kind.class, listeners(streamListener("TLS", 443, kind.tls, "hostname: vault.internal"),
			"{name: second, protocol: TLS, port: 443, hostname: wiki.internal, "+kind.tls+"}"))
		g.listener("second").await("Accepted=False", "SNI")
		g.listener("tls").await("Programmed=True")
	}
}

// terminatingGateway is a load balancer that ends TLS for *.internal on port 443, with a certificate from the returned authority.
func (s *scenario) terminatingGateway(others ...string) (*gateway, certificate) {
	s.Helper()
	authority := s.newAuthority("root")
	s.applySecret("front", authority.issue("*.internal"))
	return s.programmedGateway(listeners(append(others, streamListener("TLS", 443, "tls: {"+fromSecrets("front")+"}"))...)), authority
}

func TestLoadBalancerTerminatesATLSRouteBesideHTTP(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.deployStreams("vault", "wiki")
	g, authority := s.terminatingGateway(httpListener("http", 80))
	s.routeTo("shop").await("Programmed=True")
	vault := s.applyTLSRoute("vault", 7)
	vault.await("Programmed=True")
	s.Must(Equal("reply", g.ask(authority.overTLS("vault.internal")), streamReply{Pod: "vault", IsTLS: false}))
	g.expectAnswer(get("/shop"), "shop")

	wiki := s.applyTLSRoute("wiki", 7)
	wiki.await("Programmed=False/Suspended", "TLSRoute "+s.Namespace+"/vault", "SNI")
	g.expectAnswer(authority.overTLS("wiki.internal"), "vault")
	vault.delete()
	wiki.await("Programmed=True")

	renewed := s.newAuthority("renewed")
	s.applySecret("front", renewed.issue("*.internal"))
	g.awaitAnswer(renewed.overTLS("wiki.internal"), "wiki")
	g.awaitCertificates(1)
}

func TestTerminatedTLSRouteHonoursABackendTLSPolicy(t *testing.T) {
	s := shared(t)
	s.applyAuthority("ca", s.deployStreams("vault"))
	g, authority := s.terminatingGateway()
	policy := s.applyTLSPolicy("vault", "vault")
	s.applyTLSRoute("vault", 443).await("Programmed=True")
	policy.await("Accepted=True")
	g.awaitAnswer(authority.overTLS("vault.internal"), "vault")
	s.Must(Equal("that the Pod sees TLS", g.ask(authority.overTLS("vault.internal")).IsTLS, true))
}

func TestPortCanChangeBetweenHTTPSAndTLS(t *testing.T) {
	s := shared(t)
	s.deployStreams("vault")
	g, authority := s.httpsGateway()
	s.applySecret("front", authority.issue("vault.internal"))
	route := s.applyTLSRoute("vault", 7)

	s.programmedGateway(listeners(streamListener("TLS", 443, "tls: {"+fromSecrets("front")+"}")))
	route.await("Programmed=True")
	g.expectAnswer(authority.overTLS("vault.internal"), "vault")

	s.programmedGateway(listeners(httpsListener("https", "", fromSecrets("shop"))))
	g.awaitAnswer(authority.get(shopHost, "/shop"), "shop")
}
