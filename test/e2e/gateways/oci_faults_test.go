package gateways

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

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
			s := Shared(t)
			s.Deploy("shop")
			g := s.ProgrammedGateway()
			for _, collection := range []string{"/backendSets", "/routingPolicies", "/listeners"} {
				fault.Path, fault.Count = g.Path(collection), 1
				s.BreakOCI(fault)
			}
			s.RouteTo("shop").Await("Programmed=True")
			g.ExpectAnswer(GET("/shop"), "shop")
			g.Await("Programmed=True")
			s.Must(Equal("backend sets", len(g.LoadBalancer().BackendSets), 2))
			s.Must(Expect(len(injectedFailures(g)) >= 2, "the faults were not met: %v", Summary(g.Writes())))
		})
	}
}

func injectedFailures(g *Gateway) []oci.Write {
	return Filter(g.Writes(), func(write oci.Write) bool { return write.Injected })
}

func TestThrottlingIsMetWithBackoff(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	s.BreakOCI(oci.Fault{Path: g.Path("/backendSets"), Status: http.StatusTooManyRequests, Duration: "20s"})
	s.Scale("shop", 2)
	g.UnderLoad(GET("/shop"), []string{"shop"}, func() { g.AwaitBackends("shop") })

	// Doubling from a second makes five attempts in that time; the rest is room for jitter.
	attempts := len(injectedFailures(g))
	s.Must(Expect(attempts >= 1 && attempts <= 8, "%d attempts were throttled", attempts))
}

func TestOCIsRefusalShowsInStatusAndAnEvent(t *testing.T) {
	s := Shared(t)
	g := s.MarkedGateway(oci.Fault{Status: http.StatusBadRequest, Code: "LimitExceeded", Message: "no more load balancers"})
	programmed := g.Await("Programmed=False", "LimitExceeded", "no more load balancers")
	requestID := regexp.MustCompile(`/[0-9A-Z]{16,}`)
	s.Must(Expect(requestID.MatchString(programmed.Message), "no request id in %q", programmed.Message))
	g.Await("Accepted=True")

	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(List(s.Fixture, kube.Events, ""), func(event *corev1.Event) bool {
			return string(event.InvolvedObject.UID) == g.UID && event.Type == corev1.EventTypeWarning &&
				strings.Contains(event.Message, "no more load balancers")
		}), "the Gateway has no warning with OCI's message")
	})

	s.ApplyConfig("marked", Location)
	g.Await("Programmed=True")
}

func TestFailedWorkRequestHurtsOnlyItsRoute(t *testing.T) {
	s := Shared(t)
	s.Deploy("doomed", "shop")
	g := s.ProgrammedGateway()
	s.BreakOCI(oci.Fault{Path: g.Path("/backendSets"), Body: "doomed", FailWorkRequest: true, Message: "the set fell over"})
	s.RouteTo("doomed").Await("Programmed=False", "the set fell over")

	s.RouteTo("shop").Await("Programmed=True")
	g.ExpectAnswer(GET("/shop"), "shop")
	g.Await("Programmed=True")
}

func TestFailedWorkRequestIsRetried(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	s.BreakOCI(oci.Fault{Path: g.Path("/routingPolicies"), FailWorkRequest: true, Count: 2})
	s.ApplyRoute("shop", Rules(Rule(Prefix("/moved"), "shop"))).Await("Programmed=True")
	g.ExpectAnswer(GET("/moved"), "shop")
	g.Await("Programmed=True")
}

func TestFailedCreationIsTriedThreeTimes(t *testing.T) {
	s := Shared(t)
	g := s.MarkedGateway(oci.Fault{FailWorkRequest: true, Message: "the subnet is full"})
	threeAttempts := func() error { return Equal("attempts", len(g.Creations()), 3) }
	s.Eventually(threeAttempts)
	s.Eventually(func() error { return Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0) })
	g.Await("Programmed=False", "the subnet is full")
	s.Consistently(10*time.Second, threeAttempts)

	s.ApplyConfig("marked", Location)
	g.Await("Programmed=True")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 1))
}

func TestLostAnswerToACreationMakesNoSecond(t *testing.T) {
	s := Shared(t)
	g := s.MarkedGateway(oci.Fault{Cut: "after", Count: 2})
	g.Await("Programmed=True")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 1))
}

func TestGatewayDeletedDuringCreationLeaksNothing(t *testing.T) {
	s := Exclusive(t)
	s.Must(s.Sandbox.SetWriteTime(2 * time.Second))
	g := s.ApplyGateway("web")
	g.AwaitCreationBegun()
	s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime))
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0))
}
