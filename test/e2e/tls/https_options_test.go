package tls

import (
	"crypto/tls"
	"fmt"
	"slices"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestVersionsAndCiphersChangeOnAPortWithSeveralCertificates(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.IssueRSA(ShopHost))
	s.ApplySecret("blog", root.IssueRSA(BlogHost))
	s.RouteTo("shop")
	const cbc, gcm = tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
	var g *Gateway
	for _, step := range []struct{ options, withCBC, withGCM, withTLS13 string }{
		{"", HandshakeRefused, "shop", "shop"},
		{OCIOption + "tls-protocols: TLSv1.3", HandshakeRefused, HandshakeRefused, "shop"},
		{OCIOption + "tls-protocols: TLSv1.2, " + OCIOption + "cipher-suite-name: oci-wider-compatible-ssl-cipher-suite-v1", "shop", "shop", HandshakeRefused},
	} {
		g = s.ProgrammedGateway(Listeners(
			HTTPSListener("shop", ShopHost, FromSecrets("shop"), Options(step.options)),
			HTTPSListener("blog", BlogHost, FromSecrets("blog"), Options(step.options)),
		))
		for listener, host := range map[string]string{"shop": ShopHost, "blog": BlogHost} {
			g.Listener(listener).Await("Programmed=True")
			visit := root.GET(host, "/shop")
			g.ExpectAnswers([]Conditions{s.Route("shop")}, []Exchange{
				{visit.WithVersion(tls.VersionTLS12, cbc), step.withCBC},
				{visit.WithVersion(tls.VersionTLS12, gcm), step.withGCM},
				{visit.WithVersion(tls.VersionTLS13), step.withTLS13},
			})
		}
	}
	g.ExpectNoWriteWasRefused()
}

func TestBadListenerOptionIsRefusedByName(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	bad := []struct{ key, value string }{
		{OCIOption + "tls-protocols", "SSLv3"},
		{OCIOption + "tls-protocol", "TLSv1.2"},
		{OCIOption + "certificate-ocid", "mine"},
		{OurOption + "protocol", "QUIC"},
	}
	each := []string{
		HTTPSListener("first", ShopHost, FromSecrets("shop"), Options("example.com/theirs: ignored", OCIOption+"tls-protocols: TLSv1.3")),
		HTTPSListener("inherits", "a.example.com", FromSecrets("shop")),
		HTTPSListener("differs", "b.example.com", FromSecrets("shop"), Options(OCIOption+"tls-protocols: TLSv1.2")),
	}
	for i, option := range bad {
		each = append(each, HTTPSListenerOn(8000+i, fmt.Sprint("bad", i), "", FromSecrets("shop"), Options(option.key+": "+option.value)))
	}
	g := s.ApplyGateway("web", Listeners(each...))
	for i, option := range bad {
		g.Listener(fmt.Sprint("bad", i)).Await("Accepted=False/UnsupportedValue", option.key)
	}
	g.Listener("differs").Await("Accepted=False/PortUnavailable")
	g.Listener("differs").Await("Conflicted=True/ProtocolConflict")
	g.Listener("inherits").Await("Programmed=True")
	g.Listener("first").Await("Programmed=True")
	g.ExpectAnswer(root.GET(ShopHost, "/"), BadGateway)
	g.ExpectAnswer(root.GET(ShopHost, "/").WithVersion(tls.VersionTLS12), HandshakeRefused)
	s.Must(Equal("ports", slices.Compact(Ports(g.LoadBalancer())), []int{443}))
	g.ExpectNoWriteWasRefused()
}

func TestHTTP2IsChosenByOption(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	visit := root.GET(ShopHost, "/shop")
	s.Must(Equal("protocol", g.Send(visit).Received.Proto, "HTTP/1.1"))

	g.UnderLoad(visit, []string{"shop"}, func() {
		s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("shop"), Options(OurOption+"protocol: HTTP2"))))
		s.Must(Equal("protocol", g.Send(visit).Received.Proto, "HTTP/2.0"))
	})
	g.ExpectAnswers([]Conditions{s.RouteTo("shop", "hostnames: ["+ShopHost+"]")}, []Exchange{{visit, "shop"}})
}

func TestClientCertificatesAreChecked(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root, staff, partners := s.NewAuthority("root"), s.NewAuthority("staff"), s.NewAuthority("partners")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplyAuthority("staff", staff)
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: partners}, stringData: {ca.crt: %q}}", partners.PEM())
	g := s.ProgrammedGateway(
		Listeners(HTTPSListener("staff", "", FromSecrets("shop")), HTTPSListenerOn(8443, "partners", "", FromSecrets("shop")), HTTPSListenerOn(9443, "open", "", FromSecrets("shop"))),
		fmt.Sprintf("tls: {frontend: {default: {validation: {%s}}, perPort: [{port: 8443, tls: {validation: {%s}}}, {port: 9443, tls: {}}]}}",
			AuthorityRefs("ConfigMap", "staff"), AuthorityRefs("Secret", "partners")))
	visit, employee, partner := root.GET(ShopHost, "/shop"), staff.Issue("employee"), partners.Intermediate().Issue("partner")
	g.ExpectAnswers([]Conditions{s.RouteTo("shop")}, []Exchange{
		{visit.Presenting(employee), "shop"},
		{visit.Presenting(partner).OnPort(8443), "shop"},
		{visit.OnPort(9443), "shop"},
	})
	// With TLS 1.3 the refusal comes after the client's handshake, and races with its request.
	visit = visit.WithVersion(tls.VersionTLS12)
	g.ExpectAnswers(nil, []Exchange{
		{visit, HandshakeRefused},
		{visit.Presenting(partner), HandshakeRefused},
		{visit.Presenting(root.Issue("stranger")), HandshakeRefused},
		{visit.Presenting(employee).OnPort(8443), HandshakeRefused},
	})

	s.ApplyAuthority("staff", partners)
	g.AwaitAnswer(visit.Presenting(employee), HandshakeRefused)
	g.ExpectAnswer(visit.Presenting(partner), "shop")

	g.UnderLoad(visit, []string{HandshakeRefused, Dropped, Closed}, func() {
		Delete(s.Fixture, kube.ConfigMaps, "staff")
		g.Listener("staff").Await("ResolvedRefs=False/InvalidCACertificateRef")
		g.AwaitAnswer(visit.Presenting(partner), Closed)
	})
	g.ExpectAnswer(visit.Presenting(partner).OnPort(8443), "shop")
}

func TestGatewayTLSThatOCICannotHonourIsRefusedByName(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplyAuthority("ca", root)
	secret, validation := Listeners(HTTPSListener("https", "", FromSecrets("shop"))), "tls: {frontend: {default: {validation: {%s, mode: %s}}}}"
	fallback := s.ApplyGateway("fallback", secret, fmt.Sprintf(validation, AuthorityRefs("ConfigMap", "ca"), "AllowInsecureFallback"))
	managed := s.ApplyGateway("managed", Listeners(HTTPSListener("https", "", Options(OCIOption+"certificate-ocid: ocid1.certificate.oc1..a"))),
		fmt.Sprintf(validation, AuthorityRefs("ConfigMap", "ca"), "AllowValidOnly"))
	backend := s.ApplyGateway("backend", secret, "tls: {backend: {clientCertificateRef: {name: shop}}}")
	fallback.Listener("https").Await("Accepted=False", "AllowInsecureFallback")
	managed.Listener("https").Await("Accepted=False", "certificate-ocid")
	backend.Await("Accepted=False", "tls.backend")
}

func TestUnknownCipherSuiteIsRefusedInOCIsWords(t *testing.T) {
	s := Shared(t)
	s.ApplySecret("shop", s.NewAuthority("root").Issue(ShopHost))
	g := s.ApplyGateway("web", Listeners(HTTPSListener("https", ShopHost, FromSecrets("shop"), Options(OCIOption+"cipher-suite-name: oci-misspelt"))))
	g.Await("Programmed=False/CloudError", `cipher suite "oci-misspelt" does not exist`)
}
