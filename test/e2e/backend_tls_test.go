package e2e

import (
	"fmt"
	"slices"
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// gatewayToSecureApp routes /shop to the TLS port of an app whose certificate the ConfigMap "ca" vouches for.
func (s *scenario) gatewayToSecureApp() (*gateway, certificate) {
	s.Helper()
	root, g := s.newAuthority("root"), s.applyGateway("web")
	s.applyAuthority("ca", root)
	s.deploySecure(httpServer, root.intermediate(), "shop")
	s.applyRoute("shop", rules(secureRule(prefix("/shop"), "shop"), rule(prefix("/plain"), "shop")))
	return g, root
}

func (g *gateway) awaitBackendTLS(r request, version string) {
	g.s.Helper()
	g.s.Eventually(func() error {
		reply, err := r.sendTo(g.host())
		if reply.SeenTLS == nil {
			return fmt.Errorf("%v met no TLS at a backend: status %d, error %v", r, reply.Status, err)
		}
		return Equal("the backend's TLS", reply.SeenTLS.Version, version)
	})
}

func TestBackendIsVerifiedAndItsAuthorityCanRotate(t *testing.T) {
	s := shared(t)
	g, root := s.gatewayToSecureApp()
	policy, next := s.applyTLSPolicy("shop", "shop"), s.newAuthority("next")
	policy.await("Accepted=True/Accepted")
	policy.await("ResolvedRefs=True/ResolvedRefs")
	g.awaitBackendTLS(get("/shop"), "TLSv1.3")
	g.expectAnswer(get("/plain"), "shop")

	writes := g.writesDuring(func() {
		g.underLoad(get("/shop"), []string{"shop"}, func() {
			old := g.certificates()[0]
			s.applyAuthority("ca", next, root)
			s.Eventually(func() error { return Expect(!slices.Contains(g.certificates(), old), "%s is still there", old) })
		})
	})
	s.Must(Equal("writes", summary(writes), []string{"POST certificates", "PUT backendSets", "DELETE certificates"}))

	s.applyAuthority("ca", next)
	g.awaitAnswer(get("/shop"), badGateway)

	Delete(s.Fixture, kube.TLSPolicies, "shop")
	g.awaitCertificates(0)
	g.expectNoWriteWasRefused()
}

func TestPolicyOptionsReachTheBackend(t *testing.T) {
	s := shared(t)
	g, _ := s.gatewayToSecureApp()
	s.applyTLSPolicy("shop", "shop", options(noHostnameCheck, ociOption+"tls-protocols: TLSv1.2"))
	g.awaitBackendTLS(get("/shop"), "TLSv1.2")
	// The app's chain has an intermediate.
	s.applyTLSPolicy("shop", "shop", options(noHostnameCheck, ociOption+"verify-depth: '1'"))
	g.awaitAnswer(get("/shop"), badGateway)
}

func TestInvalidPolicyNeverFallsBackToPlaintext(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	s.applyAuthority("ca", s.newAuthority("root"))
	s.applyConfigMap("garbage", "{ca.crt: not a certificate}")
	// The app speaks plain HTTP, so it would answer a load balancer that fell back.
	policy := s.applyTLSPolicy("shop", "shop", targeting("shop"), options())
	route := s.routeTo("shop")
	policy.await("Accepted=False/Invalid", "backend-hostname-validation")
	g.awaitAnswer(get("/shop"), badGateway)

	g.underLoad(get("/shop"), []string{badGateway}, func() {
		for _, test := range []struct{ field, condition, named string }{
			{trusting("ConfigMap", "absent"), "ResolvedRefs=False/InvalidCACertificateRef", "absent"},
			{trusting("ConfigMap", "garbage"), "Accepted=False/NoValidCACertificate", "caCertificateRefs"},
			{trusting("Service", "shop"), "ResolvedRefs=False/InvalidKind", "Service"},
			{trusting("ConfigMap", "ca", "subjectAltNames: [{type: Hostname, hostname: a.internal}]"), "Accepted=False/Invalid", "subjectAltNames"},
			{"validation: {hostname: a.internal, wellKnownCACertificates: System}", "Accepted=False/Invalid", "wellKnownCACertificates"},
			{options(noHostnameCheck, ociOption+"verify-depth: deep"), "Accepted=False/Invalid", "verify-depth"},
			{targeting("shop", "sectionName: misspelt"), "Accepted=False/TargetNotFound", "misspelt"},
		} {
			s.applyTLSPolicy("shop", "shop", targeting("shop")).await("Accepted=True")
			route.await("Programmed=False/BackendsUnhealthy")
			s.applyTLSPolicy("shop", "shop", targeting("shop"), test.field).await(test.condition, test.named)
			route.await("ResolvedRefs=False/InvalidBackendTLSPolicy")
		}
		g.awaitCertificates(0)
	})

	Delete(s.Fixture, kube.TLSPolicies, "shop")
	g.awaitAnswer(get("/shop"), "shop")
}

func TestOldestPolicyWinsAndAPortBeatsAService(t *testing.T) {
	s := shared(t)
	g, _ := s.gatewayToSecureApp()
	g.await("Programmed=True") // With a backend that fails its checks, it would get no address.
	s.applyAuthority("wrong", s.newAuthority("wrong"))
	whole := s.applyTLSPolicy("whole", "shop", targeting("shop"), trusting("ConfigMap", "wrong"))
	older := s.applyTLSPolicy("z-older", "shop")
	letASecondPass()
	newer := s.applyTLSPolicy("a-newer", "shop", options(noHostnameCheck, ociOption+"tls-protocols: TLSv1.2"))
	newer.await("Accepted=False/Conflicted")
	older.await("Accepted=True")
	whole.await("Accepted=True")
	g.awaitBackendTLS(get("/shop"), "TLSv1.3")
	g.awaitAnswer(get("/plain"), badGateway)

	Delete(s.Fixture, kube.TLSPolicies, "z-older")
	newer.await("Accepted=True")
	g.awaitBackendTLS(get("/shop"), "TLSv1.2")

	awaitAncestors := func(count int) {
		s.Eventually(func() error {
			return Equal("ancestors", len(Get(s.Fixture, kube.TLSPolicies, "a-newer").Status.Ancestors), count)
		})
	}
	s.applyGateway("second")
	s.applyRoute("second", "parentRefs: [{name: second}]", rules(secureRule(prefix("/"), "shop")))
	s.tlsPolicy("a-newer", "second").await("Accepted=True")
	awaitAncestors(2)
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	awaitAncestors(1)
	g.awaitCertificates(0)
	Delete(s.Fixture, kube.Gateways, "second")
	awaitAncestors(0)
}

func TestSplitSendsNoPlaintextToASecuredService(t *testing.T) {
	s := shared(t)
	s.Deploy("plain", "secured")
	s.applyAuthority("ca", s.newAuthority("root"))
	s.applyTLSPolicy("secured", "secured", targeting("secured"))
	g := s.programmedGateway()
	s.applyRoute("shop", rules(split("/", "plain: 70", "secured: 30"))).await("Programmed=False/BackendNotResolved", "30.0%")
	g.awaitAnswer(get("/"), "plain")
	g.expectShares(get("/"), map[string]float64{"plain": 100})
}
