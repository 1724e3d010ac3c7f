package tls

import (
	"slices"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestBackendIsVerifiedAndItsAuthorityCanRotate(t *testing.T) {
	s := Shared(t)
	g, root := s.GatewayToSecureApp()
	policy, next := s.ApplyTLSPolicy("shop", "shop"), s.NewAuthority("next")
	policy.Await("Accepted=True/Accepted")
	policy.Await("ResolvedRefs=True/ResolvedRefs")
	g.AwaitBackendTLS(GET("/shop"), "TLSv1.3")
	g.ExpectAnswer(GET("/plain"), "shop")

	writes := g.WritesDuring(func() {
		g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
			old := g.Certificates()[0]
			s.ApplyAuthority("ca", next, root)
			s.Eventually(func() error { return Expect(!slices.Contains(g.Certificates(), old), "%s is still there", old) })
		})
	})
	s.Must(Equal("writes", Summary(writes), []string{"POST certificates", "PUT backendSets", "DELETE certificates"}))

	s.ApplyAuthority("ca", next)
	g.AwaitAnswer(GET("/shop"), BadGateway)

	Delete(s.Fixture, kube.TLSPolicies, "shop")
	g.AwaitCertificates(0)
	g.ExpectNoWriteWasRefused()
}

func TestPolicyOptionsReachTheBackend(t *testing.T) {
	s := Shared(t)
	g, _ := s.GatewayToSecureApp()
	s.ApplyTLSPolicy("shop", "shop", Options(NoHostnameCheck, OCIOption+"tls-protocols: TLSv1.2"))
	g.AwaitBackendTLS(GET("/shop"), "TLSv1.2")
	// The app's chain has an intermediate.
	s.ApplyTLSPolicy("shop", "shop", Options(NoHostnameCheck, OCIOption+"verify-depth: '1'"))
	g.AwaitAnswer(GET("/shop"), BadGateway)
}

func TestInvalidPolicyNeverFallsBackToPlaintext(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	s.ApplyAuthority("ca", s.NewAuthority("root"))
	s.ApplyConfigMap("garbage", "{ca.crt: not a certificate}")
	// The app speaks plain HTTP, so it would answer a load balancer that fell back.
	policy := s.ApplyTLSPolicy("shop", "shop", Targeting("shop"), Options())
	route := s.RouteTo("shop")
	policy.Await("Accepted=False/Invalid", "backend-hostname-validation")
	g.AwaitAnswer(GET("/shop"), BadGateway)

	g.UnderLoad(GET("/shop"), []string{BadGateway}, func() {
		for _, test := range []struct{ field, condition, named string }{
			{Trusting("ConfigMap", "absent"), "ResolvedRefs=False/InvalidCACertificateRef", "absent"},
			{Trusting("ConfigMap", "garbage"), "Accepted=False/NoValidCACertificate", "caCertificateRefs"},
			{Trusting("Service", "shop"), "ResolvedRefs=False/InvalidKind", "Service"},
			{Trusting("ConfigMap", "ca", "subjectAltNames: [{type: Hostname, hostname: a.internal}]"), "Accepted=False/Invalid", "subjectAltNames"},
			{"validation: {hostname: a.internal, wellKnownCACertificates: System}", "Accepted=False/Invalid", "wellKnownCACertificates"},
			{Options(NoHostnameCheck, OCIOption+"verify-depth: deep"), "Accepted=False/Invalid", "verify-depth"},
			{Targeting("shop", "sectionName: misspelt"), "Accepted=False/TargetNotFound", "misspelt"},
		} {
			s.ApplyTLSPolicy("shop", "shop", Targeting("shop")).Await("Accepted=True")
			route.Await("Programmed=False/BackendsUnhealthy")
			s.ApplyTLSPolicy("shop", "shop", Targeting("shop"), test.field).Await(test.condition, test.named)
			route.Await("ResolvedRefs=False/InvalidBackendTLSPolicy")
		}
		g.AwaitCertificates(0)
	})

	Delete(s.Fixture, kube.TLSPolicies, "shop")
	g.AwaitAnswer(GET("/shop"), "shop")
}

func TestOldestPolicyWinsAndAPortBeatsAService(t *testing.T) {
	s := Shared(t)
	g, _ := s.GatewayToSecureApp()
	g.Await("Programmed=True") // With a backend that fails its checks, it would get no address.
	s.ApplyAuthority("wrong", s.NewAuthority("wrong"))
	whole := s.ApplyTLSPolicy("whole", "shop", Targeting("shop"), Trusting("ConfigMap", "wrong"))
	older := s.ApplyTLSPolicy("z-older", "shop")
	LetASecondPass()
	newer := s.ApplyTLSPolicy("a-newer", "shop", Options(NoHostnameCheck, OCIOption+"tls-protocols: TLSv1.2"))
	newer.Await("Accepted=False/Conflicted")
	older.Await("Accepted=True")
	whole.Await("Accepted=True")
	g.AwaitBackendTLS(GET("/shop"), "TLSv1.3")
	g.AwaitAnswer(GET("/plain"), BadGateway)

	Delete(s.Fixture, kube.TLSPolicies, "z-older")
	newer.Await("Accepted=True")
	g.AwaitBackendTLS(GET("/shop"), "TLSv1.2")

	awaitAncestors := func(count int) {
		s.Eventually(func() error {
			return Equal("ancestors", len(Get(s.Fixture, kube.TLSPolicies, "a-newer").Status.Ancestors), count)
		})
	}
	s.ApplyGateway("second")
	s.ApplyRoute("second", "parentRefs: [{name: second}]", Rules(SecureRule(Prefix("/"), "shop")))
	s.TLSPolicy("a-newer", "second").Await("Accepted=True")
	awaitAncestors(2)
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	awaitAncestors(1)
	g.AwaitCertificates(0)
	Delete(s.Fixture, kube.Gateways, "second")
	awaitAncestors(0)
}

func TestSplitSendsNoPlaintextToASecuredService(t *testing.T) {
	s := Shared(t)
	s.Deploy("plain", "secured")
	s.ApplyAuthority("ca", s.NewAuthority("root"))
	s.ApplyTLSPolicy("secured", "secured", Targeting("secured"))
	g := s.ProgrammedGateway()
	s.ApplyRoute("shop", Rules(Split("/", "plain: 70", "secured: 30"))).Await("Programmed=False/BackendNotResolved", "30.0%")
	g.AwaitAnswer(GET("/"), "plain")
	g.ExpectShares(GET("/"), map[string]float64{"plain": 100})
}
