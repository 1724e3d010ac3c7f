package e2e

import (
	"crypto/tls"
	"fmt"
	"slices"
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestVersionsAndCiphersChangeOnAPortWithSeveralCertificates(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root := s.newAuthority("root")
	s.applySecret("shop", root.issueRSA(shopHost))
	s.applySecret("blog", root.issueRSA(blogHost))
	s.routeTo("shop")
	const cbc, gcm = tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
	var g *gateway
	for _, step := range []struct{ options, withCBC, withGCM, withTLS13 string }{
		{"", handshakeRefused, "shop", "shop"},
		{ociOption + "tls-protocols: TLSv1.3", handshakeRefused, handshakeRefused, "shop"},
		{ociOption + "tls-protocols: TLSv1.2, " + ociOption + "cipher-suite-name: oci-wider-compatible-ssl-cipher-suite-v1", "shop", "shop", handshakeRefused},
	} {
		g = s.programmedGateway(listeners(
			httpsListener("shop", shopHost, fromSecrets("shop"), options(step.options)),
			httpsListener("blog", blogHost, fromSecrets("blog"), options(step.options)),
		))
		for listener, host := range map[string]string{"shop": shopHost, "blog": blogHost} {
			g.listener(listener).await("Programmed=True")
			visit := root.get(host, "/shop")
			g.expectAnswers([]conditions{s.route("shop")}, []exchange{
				{visit.withVersion(tls.VersionTLS12, cbc), step.withCBC},
				{visit.withVersion(tls.VersionTLS12, gcm), step.withGCM},
				{visit.withVersion(tls.VersionTLS13), step.withTLS13},
			})
		}
	}
	g.expectNoWriteWasRefused()
}

func TestBadListenerOptionIsRefusedByName(t *testing.T) {
	s := shared(t)
	root := s.newAuthority("root")
	s.applySecret("shop", root.issue(shopHost))
	bad := []struct{ key, value string }{
		{ociOption + "tls-protocols", "SSLv3"},
		{ociOption + "tls-protocol", "TLSv1.2"},
		{ociOption + "certificate-ocid", "mine"},
		{ociOption + "cipher-suite-name", "oci-misspelt-suite-v1"},
		{ourOption + "protocol", "QUIC"},
	}
	each := []string{
		httpsListener("first", shopHost, fromSecrets("shop"), options("example.com/theirs: ignored", ociOption+"tls-protocols: TLSv1.3")),
		httpsListener("inherits", "a.example.com", fromSecrets("shop")),
		httpsListener("differs", "b.example.com", fromSecrets("shop"), options(ociOption+"tls-protocols: TLSv1.2")),
	}
	for i, option := range bad {
		each = append(each, httpsListenerOn(8000+i, fmt.Sprint("bad", i), "", fromSecrets("shop"), options(option.key+": "+option.value)))
	}
	g := s.applyGateway("web", listeners(each...))
	for i, option := range bad {
		g.listener(fmt.Sprint("bad", i)).await("Accepted=False/UnsupportedValue", option.key)
	}
	g.listener("differs").await("Accepted=False/PortUnavailable")
	g.listener("differs").await("Conflicted=True/ProtocolConflict")
	g.listener("inherits").await("Programmed=True")
	g.listener("first").await("Programmed=True")
	g.expectAnswer(root.get(shopHost, "/"), badGateway)
	g.expectAnswer(root.get(shopHost, "/").withVersion(tls.VersionTLS12), handshakeRefused)
	s.Must(Equal("ports", slices.Compact(ports(g.loadBalancer())), []int{443}))
	g.expectNoWriteWasRefused()
}

func TestHTTP2IsChosenByOption(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	visit := root.get(shopHost, "/shop")
	s.Must(Equal("protocol", g.send(visit).received.Proto, "HTTP/1.1"))

	g.underLoad(visit, []string{"shop"}, func() {
		s.programmedGateway(listeners(httpsListener("https", "", fromSecrets("shop"), options(ourOption+"protocol: HTTP2"))))
		s.Must(Equal("protocol", g.send(visit).received.Proto, "HTTP/2.0"))
	})
	g.expectAnswers([]conditions{s.routeTo("shop", "hostnames: ["+shopHost+"]")}, []exchange{{visit, "shop"}})
}

func TestClientCertificatesAreChecked(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root, staff, partners := s.newAuthority("root"), s.newAuthority("staff"), s.newAuthority("partners")
	s.applySecret("shop", root.issue(shopHost))
	s.applyAuthority("staff", staff)
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: partners}, stringData: {ca.crt: %q}}", partners.pem())
	g := s.programmedGateway(
		listeners(httpsListener("staff", "", fromSecrets("shop")), httpsListenerOn(8443, "partners", "", fromSecrets("shop")), httpsListenerOn(9443, "open", "", fromSecrets("shop"))),
		fmt.Sprintf("tls: {frontend: {default: {validation: {%s}}, perPort: [{port: 8443, tls: {validation: {%s}}}, {port: 9443, tls: {}}]}}",
			authorityRefs("ConfigMap", "staff"), authorityRefs("Secret", "partners")))
	visit, employee, partner := root.get(shopHost, "/shop"), staff.issue("employee"), partners.intermediate().issue("partner")
	g.expectAnswers([]conditions{s.routeTo("shop")}, []exchange{
		{visit.presenting(employee), "shop"},
		{visit.presenting(partner).onPort(8443), "shop"},
		{visit.onPort(9443), "shop"},
	})
	// With TLS 1.3 the refusal comes after the client's handshake, and races with its request.
	visit = visit.withVersion(tls.VersionTLS12)
	g.expectAnswers(nil, []exchange{
		{visit, handshakeRefused},
		{visit.presenting(partner), handshakeRefused},
		{visit.presenting(root.issue("stranger")), handshakeRefused},
		{visit.presenting(employee).onPort(8443), handshakeRefused},
	})

	s.applyAuthority("staff", partners)
	g.awaitAnswer(visit.presenting(employee), handshakeRefused)
	g.expectAnswer(visit.presenting(partner), "shop")

	g.underLoad(visit, []string{handshakeRefused, dropped, closed}, func() {
		Delete(s.Fixture, kube.ConfigMaps, "staff")
		g.listener("staff").await("ResolvedRefs=False/InvalidCACertificateRef")
		g.awaitAnswer(visit.presenting(partner), closed)
	})
	g.expectAnswer(visit.presenting(partner).onPort(8443), "shop")
}

func TestGatewayTLSThatOCICannotHonourIsRefusedByName(t *testing.T) {
	s := shared(t)
	root := s.newAuthority("root")
	s.applySecret("shop", root.issue(shopHost))
	s.applyAuthority("ca", root)
	secret, validation := listeners(httpsListener("https", "", fromSecrets("shop"))), "tls: {frontend: {default: {validation: {%s, mode: %s}}}}"
	fallback := s.applyGateway("fallback", secret, fmt.Sprintf(validation, authorityRefs("ConfigMap", "ca"), "AllowInsecureFallback"))
	managed := s.applyGateway("managed", listeners(httpsListener("https", "", options(ociOption+"certificate-ocid: ocid1.certificate.oc1..a"))),
		fmt.Sprintf(validation, authorityRefs("ConfigMap", "ca"), "AllowValidOnly"))
	backend := s.applyGateway("backend", secret, "tls: {backend: {clientCertificateRef: {name: shop}}}")
	fallback.listener("https").await("Accepted=False", "AllowInsecureFallback")
	managed.listener("https").await("Accepted=False", "certificate-ocid")
	backend.await("Accepted=False", "tls.backend")
}
