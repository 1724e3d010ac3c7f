package routing

import (
	"fmt"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRaisedLimitAdmitsTheWaitingRoute(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	compartment := "ocid1.compartment.oc1.." + s.Namespace
	s.Must(s.Sandbox.SetLimits(compartment, oci.Limits{BackendSets: 17}))
	s.ApplyConfig("own", "compartmentId: "+compartment)
	g := s.ProgrammedGateway(WithConfig("own"))
	services := Numbered("svc", 17)
	for _, service := range services {
		s.Expose("shop", service)
		s.RouteTo(service)
	}
	s.Route("svc15").Await("Accepted=False/LimitExceeded", "16")

	s.ApplyConfig("own", "compartmentId: "+compartment, "limits: {backendSets: 17}")
	g.ExpectAnswers([]Conditions{s.Route("svc15")}, []Exchange{{GET("/svc15"), "shop"}})
	s.Route("svc16").Await("Accepted=False/LimitExceeded", "17")

	writes := g.WritesDuring(func() {
		Remove(s.Fixture, kube.GatewayConfigs, "own")
		g.Await("Accepted=False/InvalidParameters")
	})
	s.Must(Equal("writes once the config is gone", Summary(writes), nil))
	g.ExpectNoWriteWasRefused()
}

func TestCertificatesPastTheListenerLimitAreRefused(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	root, sites := s.NewAuthority("root"), Numbered("site", 18)
	g := s.ApplyGateway("web", Listeners(Mapped(sites, func(site string) string {
		s.ApplySecret(site, root.Issue(site+".example.com"))
		return HTTPSListener(site, site+".example.com", FromSecrets(site))
	})...))
	s.RouteTo("shop")
	g.Listener("site17").Await("Accepted=False/PortUnavailable", "16")
	g.Listener("site14").Await("Programmed=True")
	g.AwaitAnswer(root.GET("site14.example.com", "/shop"), "shop")

	// A renewal needs no spare listener.
	renewed := root.Issue("site03.example.com")
	s.ApplySecret("site03", renewed)
	g.AwaitPresents(root.GET("site03.example.com", "/"), renewed)
	g.ExpectNoWriteWasRefused()
}

func TestRedirectsPastTheRuleLimitAreSuspended(t *testing.T) {
	s := Shared(t)
	g := s.ProgrammedGateway()
	applyTwelve := func(name string) Conditions {
		return s.ApplyRoute(name, Rules(Mapped(Numbered("/"+name, 12), func(path string) string {
			return redirect(Exact(path), "hostname: example.org")
		})...))
	}
	applyTwelve("a").Await("Programmed=True")
	applyTwelve("b").Await("Programmed=False/Suspended", "limit of 20", "rules[8]", "rules[11]")
	g.ExpectAnswer(GET("/b11"), BadGateway)
	g.ExpectAnswer(GET("/a11"), "302 http://example.org:80/a11")
	g.ExpectNoWriteWasRefused()
}

func TestBadLimitIsRefusedByName(t *testing.T) {
	s := Shared(t)
	for i, limits := range []string{"backendSets: 0", "backendSets: many", "backendSets: 10001", "backendSet: 20"} {
		name := fmt.Sprint("bad", i)
		s.ApplyConfigMap(name, fmt.Sprintf("{limits: %q}", limits))
		s.ApplyGateway(name, WithConfigMap(name)).Await("Accepted=False/InvalidParameters", "limits")
	}
	s.ApplyConfigMap("bad0", `{limits: "backendSets: 20"}`)
	s.Gateway("bad0").Await("Accepted=True")
}
