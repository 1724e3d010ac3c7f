package e2e

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestHostsOnOnePortEachHaveTheirCertificate(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	root := s.newAuthority("root")
	// The client trusts the root alone, so the intermediates must be sent.
	shop, blog, wild := root.intermediate().intermediate().issueRSA(shopHost), root.issue(blogHost), root.issue("*.example.com")
	s.applySecret("shop", shop)
	s.applySecret("blog", blog)
	s.applySecret("wild", wild)
	g := s.programmedGateway(listeners(
		httpsListener("wild", "*.example.com", fromSecrets("wild")),
		httpsListener("shop", shopHost, fromSecrets("shop")),
		httpsListener("blog", blogHost, fromSecrets("blog")),
	))
	g.expectAnswers([]conditions{s.routeTo("shop", onListener("shop")), s.routeTo("blog", `parentRefs: [{name: web, sectionName: blog}, {name: web, sectionName: wild}]`)}, []exchange{
		{root.get(shopHost, "/shop"), "shop"},
		{root.get(shopHost, "/shop").withVersion(tls.VersionTLS12), "shop"},
		{root.get(blogHost, "/blog").withVersion(tls.VersionTLS12), "blog"},
		{root.get(blogHost, "/blog").withVersion(tls.VersionTLS13), "blog"},
		{root.get(blogHost, "/blog").withVersion(tls.VersionTLS11), handshakeRefused},
		{root.get("news.example.com", "/blog"), "blog"},
		{root.get(shopHost, "/blog"), badGateway},
		{root.get(blogHost, "/shop"), badGateway},
	})
	for host, want := range map[string]certificate{shopHost: shop, blogHost: blog, "news.example.com": wild} {
		s.Must(g.presents(root.get(host, "/"), want))
	}
	s.Must(Equal("X-Forwarded-Proto", g.send(root.get(shopHost, "/shop")).SeenHeaders.Get("X-Forwarded-Proto"), "https"))

	g.underLoad(root.get(shopHost, "/shop"), []string{"shop"}, func() {
		s.programmedGateway(listeners(httpsListener("shop", shopHost, fromSecrets("shop"))))
		g.awaitCertificates(1)
	})
	g.expectNoWriteWasRefused()
}

func TestOneListenerCanHaveSeveralCertificates(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root := s.newAuthority("root")
	first, second := root.issue(shopHost), root.issue(shopHost, blogHost, "*.example.org")
	s.applySecret("first", first)
	s.applySecret("second", second)
	g := s.programmedGateway(listeners(httpsListener("https", "", fromSecrets("first", "second"))))
	s.routeTo("shop").await("Programmed=True")
	for host, want := range map[string]certificate{shopHost: first, blogHost: second, "www.example.org": second} {
		s.Must(g.presents(root.get(host, "/"), want))
		g.expectAnswer(root.get(host, "/shop"), "shop")
	}
}

func TestRenewalFailsNoHandshake(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	visit, renewed := root.get(shopHost, "/shop"), root.issueRSA(shopHost)
	old := g.certificates()
	writes := g.writesDuring(func() {
		g.underLoad(visit, []string{"shop"}, func() {
			Patch(s.Fixture, kube.Secrets, "shop", "metadata: {labels: {touched: once}, annotations: {touched: once}}")
			g.awaitIdle()
			s.applySecret("shop", renewed)
			g.awaitPresents(visit, renewed)
			g.awaitCertificates(1)
		})
	})
	s.Must(Equal("writes", summary(writes), []string{"POST certificates", "PUT listeners", "DELETE certificates"}))
	s.Must(Contains(writes[2].Path, old...))
}

func TestRenewingEitherCertificateOfAPortSparesBothHosts(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root := s.newAuthority("root")
	s.applySecret("shop", root.issue(shopHost))
	s.applySecret("blog", root.issue(blogHost))
	g := s.programmedGateway(listeners(httpsListener("shop", shopHost, fromSecrets("shop")), httpsListener("blog", blogHost, fromSecrets("blog"))))
	s.routeTo("shop").await("Programmed=True")
	g.underLoad(root.get(shopHost, "/shop"), []string{"shop"}, func() {
		g.underLoad(root.get(blogHost, "/shop"), []string{"shop"}, func() {
			for secret, host := range map[string]string{"shop": shopHost, "blog": blogHost} {
				renewed := root.issue(host)
				s.applySecret(secret, renewed)
				g.awaitPresents(root.get(host, "/"), renewed)
			}
			g.awaitCertificates(2)
		})
	})
	g.expectNoWriteWasRefused()
}

func TestSecretInAnotherNamespaceNeedsAGrant(t *testing.T) {
	s := shared(t)
	vault, root := s.neighbour(), s.newAuthority("root")
	s.Deploy("shop")
	vault.applySecret("shop", root.issue(shopHost))
	grant := func(secret string) {
		vault.applySpec(gatewayAPI, "ReferenceGrant", "gateways",
			fmt.Sprintf("from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: %s}]", s.Namespace),
			fmt.Sprintf(`to: [{group: "", kind: Secret, name: %s}]`, secret))
	}
	grant("another")
	g := s.applyGateway("web", listeners(httpListener("http", 80),
		httpsListener("https", "", fmt.Sprintf("certificateRefs: [{name: shop, namespace: %s}]", vault.Namespace))))
	s.routeTo("shop")
	awaitRefused := func() {
		s.Helper()
		g.listener("https").await("ResolvedRefs=False/RefNotPermitted")
		g.listener("https").await("Programmed=False")
		g.awaitAnswer(root.get(shopHost, "/shop"), closed)
		g.awaitCertificates(0)
		g.awaitAnswer(get("/shop"), "shop")
	}
	awaitRefused()

	grant("shop")
	g.listener("https").await("Programmed=True")
	g.awaitAnswer(root.get(shopHost, "/shop"), "shop")

	Delete(vault.Fixture, kube.ReferenceGrants, "gateways")
	awaitRefused()
}

// spoiltSecrets gives each as its chain and its key.
func spoiltSecrets(root certificate) map[string][2]string {
	good, expired := root.issue(shopHost), root.issueExpired(shopHost)
	return map[string][2]string{
		"garbage":    {"not a certificate", "not a key"},
		"empty":      {"", ""},
		"truncated":  {good.chainPEM()[:200], good.keyPEM()},
		"expired":    {expired.chainPEM(), expired.keyPEM()},
		"mismatched": {good.chainPEM(), expired.keyPEM()},
		"swapped":    {good.keyPEM(), good.chainPEM()},
	}
}

func TestBadSecretHurtsOnlyItsListener(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root := s.newAuthority("root")
	s.applySecret("shop", root.issue(shopHost))
	spoilt := spoiltSecrets(root)
	for name, texts := range spoilt {
		s.applySecretText(name, texts[0], texts[1])
	}
	bad, each := append(names(spoilt), "absent"), []string{httpsListener("good", shopHost, fromSecrets("shop"))}
	for _, name := range bad {
		each = append(each, httpsListener(name, name+".example.com", fromSecrets(name)))
	}
	g := s.applyGateway("web", listeners(each...))
	s.routeTo("shop")
	for _, name := range bad {
		g.listener(name).await("ResolvedRefs=False/InvalidCertificateRef", name)
		g.listener(name).await("Programmed=False")
	}
	g.awaitAnswer(root.get(shopHost, "/shop"), "shop")
	g.awaitCertificates(1)

	s.applySecret("absent", root.issue("absent.example.com"))
	g.listener("absent").await("Programmed=True")
	g.awaitAnswer(root.get("absent.example.com", "/shop"), "shop")
	g.expectNoWriteWasRefused()
}

func TestSpoilingASecretLeavesTheOldCertificateServing(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	writes := g.writesDuring(func() {
		g.underLoad(root.get(shopHost, "/shop"), []string{"shop"}, func() {
			s.applySecret("shop", root.issueExpired(shopHost))
			g.listener("https").await("ResolvedRefs=False/InvalidCertificateRef", "expired")
			Delete(s.Fixture, kube.Secrets, "shop")
			g.listener("https").await("ResolvedRefs=False/InvalidCertificateRef", "not exist")
		})
	})
	s.Must(Equal("writes", summary(writes), nil))

	mended := root.issue(shopHost)
	s.applySecret("shop", mended)
	g.listener("https").await("ResolvedRefs=True")
	g.awaitPresents(root.get(shopHost, "/shop"), mended)
}

func TestCertificateCanComeFromTheCertificatesService(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	visit, managed := root.get(shopHost, "/shop"), root.issue(shopHost)
	id, err := s.Sandbox.AddCertificate(managed.chainPEM(), managed.keyPEM())
	s.Must(err)
	g.underLoad(visit, []string{"shop"}, func() {
		s.programmedGateway(listeners(httpsListener("https", "", options(ociOption+"certificate-ocid: "+id))))
		g.awaitPresents(visit, managed)
		g.awaitCertificates(0)

		s.applyGateway("web", listeners(httpsListener("https", "", options(ociOption+"certificate-ocid: ocid1.certificate.oc1..absent"))))
		g.await("Programmed=False/CloudError", "absent")
	})
}

func TestPrivateKeysAreShownNowhere(t *testing.T) {
	s, c := withOwnController(t)
	c.set("log-level", "debug")
	c.start()
	s.Deploy("shop")
	root := s.newAuthority("root")
	good, spoilt := root.issueRSA(shopHost), spoiltSecrets(root)
	s.applySecret("good", good)
	each, bad := []string{httpsListener("good", "", fromSecrets("good"))}, []string{"mismatched", "swapped"}
	for _, name := range bad {
		s.applySecretText(name, spoilt[name][0], spoilt[name][1])
		each = append(each, httpsListener(name, name+".example.com", fromSecrets(name)))
	}
	for _, key := range []string{good.keyPEM(), spoilt["mismatched"][1], spoilt["swapped"][0]} {
		c.secrets = append(c.secrets, key, inBase64Lines(key))
	}
	g := s.applyGateway("web", listeners(each...))
	s.routeTo("shop")
	g.awaitAnswer(root.get(shopHost, "/shop"), "shop")
	for _, name := range bad {
		g.listener(name).await("ResolvedRefs=False")
	}

	// A refused upload is the likeliest way for a key to reach a message.
	renewed := root.issue(shopHost)
	c.secrets = append(c.secrets, renewed.keyPEM(), inBase64Lines(renewed.keyPEM()))
	s.breakOCI(oci.Fault{Path: g.path("/certificates"), Method: http.MethodPost, Status: http.StatusBadRequest, Message: "no room"})
	s.applySecret("good", renewed)
	g.await("Programmed=False/CloudError", "no room")
	g.expectAnswer(root.get(shopHost, "/shop"), "shop")
	c.expectSecretsKept()
}

// inBase64Lines is the text as a Secret's data has it, cut up so that a part of it would be noticed.
func inBase64Lines(text string) string {
	encoded := []byte(base64.StdEncoding.EncodeToString([]byte(text)))
	return string(bytes.Join(slices.Collect(slices.Chunk(encoded, 64)), []byte("\n")))
}
