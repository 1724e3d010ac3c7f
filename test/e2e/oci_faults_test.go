package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// markedGateway applies "web" in a compartment of its own, and aims the fault at creations there.
func (s *scenario) markedGateway(fault oci.Fault) *gateway {
	s.Helper()
	compartment := "ocid1.compartment.oc1.." + s.Namespace
	fault.Method, fault.Path, fault.Body = http.MethodPost, "/loadBalancers$", compartment
	s.breakOCI(fault)
	s.applyConfig("marked", "compartmentId: "+compartment)
	return s.applyGateway("web", withConfig("marked"))
}

func TestPassingErrorsOnAFreshChildConverge(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]oci.Fault{
		"404":          {Status: http.StatusNotFound},
		"409":          {Status: http.StatusConflict},
		"412":          {Status: http.StatusPreconditionFailed},
		"503":          {Status: http.StatusServiceUnavailable},
		"lost request": {Cut: "before"},
		"lost answer":  {Cut: "after"},
	} {
		t.Run(name, func(t *testing.T) {
			s := shared(t)
			s.Deploy("shop")
			g := s.programmedGateway()
			for _, collection := range []string{"/backendSets", "/routingPolicies", "/listeners"} {
				fault.Path, fault.Count = g.path(collection), 1
				s.breakOCI(fault)
			}
			s.routeTo("shop").await("Programmed=True")
			g.expectAnswer(get("/shop"), "shop")
			g.await("Programmed=True")
			s.Must(Equal("backend sets", len(g.loadBalancer().BackendSets), 2))
			s.Must(Expect(len(g.injectedFailures()) >= 2, "the faults were not met: %v", summary(g.writes())))
		})
	}
}

func (g *gateway) injectedFailures() []oci.Write {
	return filter(g.writes(), func(write oci.Write) bool { return write.Injected })
}

func TestThrottlingIsMetWithBackoff(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	s.breakOCI(oci.Fault{Path: g.path("/backendSets"), Status: http.StatusTooManyRequests, Duration: "20s"})
	s.Scale("shop", 2)
	g.underLoad(get("/shop"), []string{"shop"}, func() { g.awaitBackends("shop") })

	// Doubling from a second makes five attempts in that time; the rest is room for jitter.
	attempts := len(g.injectedFailures())
	s.Must(Expect(attempts >= 1 && attempts <= 8, "%d attempts were throttled", attempts))
}

func TestOCIsRefusalShowsInStatusAndAnEvent(t *testing.T) {
	s := shared(t)
	g := s.markedGateway(oci.Fault{Status: http.StatusBadRequest, Code: "LimitExceeded", Message: "no more load balancers"})
	programmed := g.await("Programmed=False", "LimitExceeded", "no more load balancers")
	requestID := regexp.MustCompile(`/[0-9A-Z]{16,}`)
	s.Must(Expect(requestID.MatchString(programmed.Message), "no request id in %q", programmed.Message))
	g.await("Accepted=True")

	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(List(s.Fixture, kube.Events, ""), func(event *corev1.Event) bool {
			return string(event.InvolvedObject.UID) == g.uid && event.Type == corev1.EventTypeWarning &&
				strings.Contains(event.Message, "no more load balancers")
		}), "the Gateway has no warning with OCI's message")
	})

	s.applyConfig("marked", location)
	g.await("Programmed=True")
}

func TestFailedWorkRequestHurtsOnlyItsRoute(t *testing.T) {
	s := shared(t)
	s.Deploy("doomed", "shop")
	g := s.programmedGateway()
	s.breakOCI(oci.Fault{Path: g.path("/backendSets"), Body: "doomed", FailWorkRequest: true, Message: "the set fell over"})
	s.routeTo("doomed").await("Programmed=False", "the set fell over")

	s.routeTo("shop").await("Programmed=True")
	g.expectAnswer(get("/shop"), "shop")
	g.await("Programmed=True")
}

func TestFailedWorkRequestIsRetried(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	s.breakOCI(oci.Fault{Path: g.path("/routingPolicies"), FailWorkRequest: true, Count: 2})
	s.applyRoute("shop", rules(rule(prefix("/moved"), "shop"))).await("Programmed=True")
	g.expectAnswer(get("/moved"), "shop")
	g.await("Programmed=True")
}

func TestFailedCreationIsTriedThreeTimes(t *testing.T) {
	s := shared(t)
	g := s.markedGateway(oci.Fault{FailWorkRequest: true, Message: "the subnet is full"})
	threeAttempts := func() error { return Equal("attempts", len(g.creations()), 3) }
	s.Eventually(threeAttempts)
	s.Eventually(func() error { return Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0) })
	g.await("Programmed=False", "the subnet is full")
	s.Consistently(10*time.Second, threeAttempts)

	s.applyConfig("marked", location)
	g.await("Programmed=True")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 1))
}

func TestLostAnswerToACreationMakesNoSecond(t *testing.T) {
	s := shared(t)
	g := s.markedGateway(oci.Fault{Cut: "after", Count: 2})
	g.await("Programmed=True")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 1))
}

func TestGatewayDeletedDuringCreationLeaksNothing(t *testing.T) {
	s := exclusive(t)
	s.Must(s.Sandbox.SetWriteTime(2 * time.Second))
	g := s.applyGateway("web")
	g.awaitCreationBegun()
	s.Must(s.Sandbox.SetWriteTime(defaultWriteTime))
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0))
}

func (g *gateway) awaitCreationBegun() {
	g.s.Helper()
	g.s.Eventually(func() error { return Equal("load balancers", len(g.s.loadBalancersTagged(g.uid)), 1) })
}
