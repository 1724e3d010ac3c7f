package e2e

import (
	"fmt"
	"testing"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRaisedLimitAdmitsTheWaitingRoute(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	compartment := "ocid1.compartment.oc1.." + s.Namespace
	s.Must(s.Sandbox.SetLimits(compartment, oci.Limits{BackendSets: 17}))
	s.applyConfig("own", "compartmentId: "+compartment)
	g := s.programmedGateway(withConfig("own"))
	services := numbered("svc", 17)
	for _, service := range services {
		s.Expose("shop", service)
		s.routeTo(service)
	}
	s.route("svc15").await("Accepted=False/LimitExceeded", "16")

	s.applyConfig("own", "compartmentId: "+compartment, "limits: {backendSets: 17}")
	g.expectAnswers([]conditions{s.route("svc15")}, []exchange{{get("/svc15"), "shop"}})
	s.route("svc16").await("Accepted=False/LimitExceeded", "17")

	writes := g.writesDuring(func() {
		Remove(s.Fixture, kube.GatewayConfigs, "own")
		g.await("Accepted=False/InvalidParameters")
	})
	s.Must(Equal("writes once the config is gone", summary(writes), nil))
	g.expectNoWriteWasRefused()
}

func TestCertificatesPastTheListenerLimitAreRefused(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	root, sites := s.newAuthority("root"), numbered("site", 18)
	g := s.applyGateway("web", listeners(mapped(sites, func(site string) string {
		s.applySecret(site, root.issue(site+".example.com"))
		return httpsListener(site, site+".example.com", fromSecrets(site))
	})...))
	s.routeTo("shop")
	g.listener("site17").await("Accepted=False/PortUnavailable", "16")
	g.listener("site14").await("Programmed=True")
	g.awaitAnswer(root.get("site14.example.com", "/shop"), "shop")

	// A renewal needs no spare listener.
	renewed := root.issue("site03.example.com")
	s.applySecret("site03", renewed)
	g.awaitPresents(root.get("site03.example.com", "/"), renewed)
	g.expectNoWriteWasRefused()
}

func TestRedirectsPastTheRuleLimitAreSuspended(t *testing.T) {
	s := shared(t)
	g := s.programmedGateway()
	applyTwelve := func(name string) conditions {
		return s.applyRoute(name, rules(mapped(numbered("/"+name, 12), func(path string) string {
			return redirect(exact(path), "hostname: example.org")
		})...))
	}
	applyTwelve("a").await("Programmed=True")
	applyTwelve("b").await("Programmed=False/Suspended", "limit of 20", "rules[8]", "rules[11]")
	g.expectAnswer(get("/b11"), badGateway)
	g.expectAnswer(get("/a11"), "302 http://example.org:80/a11")
	g.expectNoWriteWasRefused()
}

func TestBadLimitIsRefusedByName(t *testing.T) {
	s := shared(t)
	for i, limits := range []string{"backendSets: 0", "backendSets: many", "backendSets: 10001", "backendSet: 20"} {
		name := fmt.Sprint("bad", i)
		s.applyConfigMap(name, fmt.Sprintf("{limits: %q}", limits))
		s.applyGateway(name, withConfigMap(name)).await("Accepted=False/InvalidParameters", "limits")
	}
	s.applyConfigMap("bad0", `{limits: "backendSets: 20"}`)
	s.gateway("bad0").await("Accepted=True")
}
