package tls

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestHostsOnOnePortEachHaveTheirCertificate(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	root := s.NewAuthority("root")
	// The client trusts the root alone, so the intermediates must be sent.
	shop, blog, wild := root.Intermediate().Intermediate().IssueRSA(ShopHost), root.Issue(BlogHost), root.Issue("*.example.com")
	s.ApplySecret("shop", shop)
	s.ApplySecret("blog", blog)
	s.ApplySecret("wild", wild)
	g := s.ProgrammedGateway(Listeners(
		HTTPSListener("wild", "*.example.com", FromSecrets("wild")),
		HTTPSListener("shop", ShopHost, FromSecrets("shop")),
		HTTPSListener("blog", BlogHost, FromSecrets("blog")),
	))
	g.ExpectAnswers([]Conditions{s.RouteTo("shop", OnListener("shop")), s.RouteTo("blog", `parentRefs: [{name: web, sectionName: blog}, {name: web, sectionName: wild}]`)}, []Exchange{
		{root.GET(ShopHost, "/shop"), "shop"},
		{root.GET(ShopHost, "/shop").WithVersion(tls.VersionTLS12), "shop"},
		{root.GET(BlogHost, "/blog").WithVersion(tls.VersionTLS12), "blog"},
		{root.GET(BlogHost, "/blog").WithVersion(tls.VersionTLS13), "blog"},
		{root.GET(BlogHost, "/blog").WithVersion(tls.VersionTLS11), HandshakeRefused},
		{root.GET("news.example.com", "/blog"), "blog"},
		{root.GET(ShopHost, "/blog"), BadGateway},
		{root.GET(BlogHost, "/shop"), BadGateway},
	})
	for host, want := range map[string]Certificate{ShopHost: shop, BlogHost: blog, "news.example.com": wild} {
		s.Must(g.Presents(root.GET(host, "/"), want))
	}
	s.Must(Equal("X-Forwarded-Proto", g.Send(root.GET(ShopHost, "/shop")).SeenHeaders.Get("X-Forwarded-Proto"), "https"))

	g.UnderLoad(root.GET(ShopHost, "/shop"), []string{"shop"}, func() {
		s.ProgrammedGateway(Listeners(HTTPSListener("shop", ShopHost, FromSecrets("shop"))))
		g.AwaitCertificates(1)
	})
	g.ExpectNoWriteWasRefused()
}

func TestOneListenerCanHaveSeveralCertificates(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root := s.NewAuthority("root")
	first, second := root.Issue(ShopHost), root.Issue(ShopHost, BlogHost, "*.example.org")
	s.ApplySecret("first", first)
	s.ApplySecret("second", second)
	g := s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("first", "second"))))
	s.RouteTo("shop").Await("Programmed=True")
	for host, want := range map[string]Certificate{ShopHost: first, BlogHost: second, "www.example.org": second} {
		s.Must(g.Presents(root.GET(host, "/"), want))
		g.ExpectAnswer(root.GET(host, "/shop"), "shop")
	}
}

func TestRenewalFailsNoHandshake(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	visit, renewed := root.GET(ShopHost, "/shop"), root.IssueRSA(ShopHost)
	old := g.Certificates()
	writes := g.WritesDuring(func() {
		g.UnderLoad(visit, []string{"shop"}, func() {
			Patch(s.Fixture, kube.Secrets, "shop", "metadata: {labels: {touched: once}, annotations: {touched: once}}")
			g.AwaitIdle()
			s.ApplySecret("shop", renewed)
			g.AwaitPresents(visit, renewed)
			g.AwaitCertificates(1)
		})
	})
	s.Must(Equal("writes", Summary(writes), []string{"POST certificates", "PUT listeners", "DELETE certificates"}))
	s.Must(Contains(writes[2].Path, old...))
}

func TestRenewingEitherCertificateOfAPortSparesBothHosts(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplySecret("blog", root.Issue(BlogHost))
	g := s.ProgrammedGateway(Listeners(HTTPSListener("shop", ShopHost, FromSecrets("shop")), HTTPSListener("blog", BlogHost, FromSecrets("blog"))))
	s.RouteTo("shop").Await("Programmed=True")
	g.UnderLoad(root.GET(ShopHost, "/shop"), []string{"shop"}, func() {
		g.UnderLoad(root.GET(BlogHost, "/shop"), []string{"shop"}, func() {
			for secret, host := range map[string]string{"shop": ShopHost, "blog": BlogHost} {
				renewed := root.Issue(host)
				s.ApplySecret(secret, renewed)
				g.AwaitPresents(root.GET(host, "/"), renewed)
			}
			g.AwaitCertificates(2)
		})
	})
	g.ExpectNoWriteWasRefused()
}

func TestSecretInAnotherNamespaceNeedsAGrant(t *testing.T) {
	s := Shared(t)
	vault, root := s.Neighbour(), s.NewAuthority("root")
	s.Deploy("shop")
	vault.ApplySecret("shop", root.Issue(ShopHost))
	grant := func(secret string) {
		vault.ApplySpec(GatewayAPI, "ReferenceGrant", "gateways",
			fmt.Sprintf("from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: %s}]", s.Namespace),
			fmt.Sprintf(`to: [{group: "", kind: Secret, name: %s}]`, secret))
	}
	grant("another")
	g := s.ApplyGateway("web", Listeners(HTTPListener("http", 80),
		HTTPSListener("https", "", fmt.Sprintf("certificateRefs: [{name: shop, namespace: %s}]", vault.Namespace))))
	s.RouteTo("shop")
	awaitRefused := func() {
		s.Helper()
		g.Listener("https").Await("ResolvedRefs=False/RefNotPermitted")
		g.Listener("https").Await("Programmed=False")
		g.AwaitAnswer(root.GET(ShopHost, "/shop"), Closed)
		g.AwaitCertificates(0)
		g.AwaitAnswer(GET("/shop"), "shop")
	}
	awaitRefused()

	grant("shop")
	g.Listener("https").Await("Programmed=True")
	g.AwaitAnswer(root.GET(ShopHost, "/shop"), "shop")

	Delete(vault.Fixture, kube.ReferenceGrants, "gateways")
	awaitRefused()
}

// spoiltSecrets gives each as its chain and its key.
func spoiltSecrets(root Certificate) map[string][2]string {
	good, expired := root.Issue(ShopHost), root.IssueExpired(ShopHost)
	return map[string][2]string{
		"garbage":    {"not a certificate", "not a key"},
		"empty":      {"", ""},
		"truncated":  {good.ChainPEM()[:200], good.KeyPEM()},
		"expired":    {expired.ChainPEM(), expired.KeyPEM()},
		"mismatched": {good.ChainPEM(), expired.KeyPEM()},
		"swapped":    {good.KeyPEM(), good.ChainPEM()},
	}
}

func TestBadSecretHurtsOnlyItsListener(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	spoilt := spoiltSecrets(root)
	for name, texts := range spoilt {
		s.ApplySecretText(name, texts[0], texts[1])
	}
	bad, each := append(Names(spoilt), "absent"), []string{HTTPSListener("good", ShopHost, FromSecrets("shop"))}
	for _, name := range bad {
		each = append(each, HTTPSListener(name, name+".example.com", FromSecrets(name)))
	}
	g := s.ApplyGateway("web", Listeners(each...))
	s.RouteTo("shop")
	for _, name := range bad {
		g.Listener(name).Await("ResolvedRefs=False/InvalidCertificateRef", name)
		g.Listener(name).Await("Programmed=False")
	}
	g.AwaitAnswer(root.GET(ShopHost, "/shop"), "shop")
	g.AwaitCertificates(1)

	s.ApplySecret("absent", root.Issue("absent.example.com"))
	g.Listener("absent").Await("Programmed=True")
	g.AwaitAnswer(root.GET("absent.example.com", "/shop"), "shop")
	g.ExpectNoWriteWasRefused()
}

func TestSpoilingASecretLeavesTheOldCertificateServing(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	writes := g.WritesDuring(func() {
		g.UnderLoad(root.GET(ShopHost, "/shop"), []string{"shop"}, func() {
			s.ApplySecret("shop", root.IssueExpired(ShopHost))
			g.Listener("https").Await("ResolvedRefs=False/InvalidCertificateRef", "expired")
			Delete(s.Fixture, kube.Secrets, "shop")
			g.Listener("https").Await("ResolvedRefs=False/InvalidCertificateRef", "not exist")
		})
	})
	s.Must(Equal("writes", Summary(writes), nil))

	mended := root.Issue(ShopHost)
	s.ApplySecret("shop", mended)
	g.Listener("https").Await("ResolvedRefs=True")
	g.AwaitPresents(root.GET(ShopHost, "/shop"), mended)
}

func TestCertificateCanComeFromTheCertificatesService(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	visit, managed := root.GET(ShopHost, "/shop"), root.Issue(ShopHost)
	id, err := s.Sandbox.AddCertificate(managed.ChainPEM(), managed.KeyPEM())
	s.Must(err)
	g.UnderLoad(visit, []string{"shop"}, func() {
		s.ProgrammedGateway(Listeners(HTTPSListener("https", "", Options(OCIOption+"certificate-ocid: "+id))))
		g.AwaitPresents(visit, managed)
		g.AwaitCertificates(0)

		s.ApplyGateway("web", Listeners(HTTPSListener("https", "", Options(OCIOption+"certificate-ocid: ocid1.certificate.oc1..absent"))))
		g.Await("Programmed=False/CloudError", "absent")
	})
}

func TestPrivateKeysAreShownNowhere(t *testing.T) {
	s, c := WithOwnController(t)
	c.Set("log-level", "debug")
	c.Start()
	s.Deploy("shop")
	root := s.NewAuthority("root")
	good, spoilt := root.IssueRSA(ShopHost), spoiltSecrets(root)
	s.ApplySecret("good", good)
	each, bad := []string{HTTPSListener("good", "", FromSecrets("good"))}, []string{"mismatched", "swapped"}
	for _, name := range bad {
		s.ApplySecretText(name, spoilt[name][0], spoilt[name][1])
		each = append(each, HTTPSListener(name, name+".example.com", FromSecrets(name)))
	}
	for _, key := range []string{good.KeyPEM(), spoilt["mismatched"][1], spoilt["swapped"][0]} {
		c.Secrets = append(c.Secrets, key, inBase64Lines(key))
	}
	g := s.ApplyGateway("web", Listeners(each...))
	s.RouteTo("shop")
	g.AwaitAnswer(root.GET(ShopHost, "/shop"), "shop")
	for _, name := range bad {
		g.Listener(name).Await("ResolvedRefs=False")
	}

	// A refused upload is the likeliest way for a key to reach a message.
	renewed := root.Issue(ShopHost)
	c.Secrets = append(c.Secrets, renewed.KeyPEM(), inBase64Lines(renewed.KeyPEM()))
	s.BreakOCI(oci.Fault{Path: g.Path("/certificates"), Method: http.MethodPost, Status: http.StatusBadRequest, Message: "no room"})
	s.ApplySecret("good", renewed)
	g.Await("Programmed=False/CloudError", "no room")
	g.ExpectAnswer(root.GET(ShopHost, "/shop"), "shop")
	c.ExpectSecretsKept()
}

// inBase64Lines is the text as a Secret's data has it, cut up so that a part of it would be noticed.
func inBase64Lines(text string) string {
	encoded := []byte(base64.StdEncoding.EncodeToString([]byte(text)))
	return string(bytes.Join(slices.Collect(slices.Chunk(encoded, 64)), []byte("\n")))
}
