package rollout

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestTerminatingPodIsDrainedAndThenRemoved(t *testing.T) {
	t.Parallel()
	for _, of := range []flavour{overHTTP, overTCP} {
		t.Run(of.protocol, func(t *testing.T) {
			s := shared(t)
			s.startPods(lingering, "leaving", "staying")
			g := s.serveShop(of, "leaving", "staying")
			g.awaitDriftChecks(2)
			before := len(g.Writes())

			s.deletePod("leaving")
			g.awaitBackends(1, 1)
			s.Must(g.answersAre("staying"))
			s.kill("leaving")
			g.awaitBackends(1, 0)
			s.Must(Equal("writes", len(g.Writes())-before, 2))
		})
	}
}

// OCI sends a session to a drained backend, so it must be gone before its Pod is.
func TestSessionsLeaveATerminatingPodWhileItStillServes(t *testing.T) {
	s := shared(t)
	s.applyPolicy("sticky", "shop", "cookiePersistence: {}")
	s.startPods(lingering, "leaving")
	g := s.serveShop(overHTTP, "leaving")
	cookie, _ := g.newSession()
	s.startPods(lingering, "staying")
	g.awaitAnswers("leaving", "staying")

	s.deletePod("leaving")
	g.awaitBackends(1, 0)
	s.Must(Equal("the session's Pod", g.answer("/", "Cookie", cookie), "staying"))
}

func TestDrainGoesAheadOfPendingRouteEdits(t *testing.T) {
	s := exclusive(t)
	s.startPods(lingering, "leaving", "staying")
	others := []string{"blog", "cart", "docs"}
	s.Deploy("other")
	for _, service := range others {
		s.Expose("other", service)
		s.AwaitEndpoints(service, 1)
	}
	g := s.serveShop(overHTTP, "leaving", "staying")
	before := len(g.Writes())

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	for _, service := range others {
		s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %[1]s}
spec: {parentRefs: [{name: web}], rules: [{matches: [{path: {value: /%[1]s}}], backendRefs: [{name: %[1]s, port: 80}]}]}`, service)
	}
	s.Eventually(func() error { return Equal("writes in flight", len(g.Writes())-before, 1) })
	s.deletePod("leaving")
	s.Must(s.Sandbox.SetWriteTime(0))

	for _, route := range others {
		s.Route(route).Await("Programmed=True/Programmed")
	}
	later := g.Writes()[before+1:]
	s.Must(Expect(len(later) > 1, "no route edit was pending"))
	s.Must(Contains(fmt.Sprint(later[0].Method, " ", later[0].Path, " ", string(later[0].Body)), "PUT", *g.set().Name, `"drain": true`))
}

func TestLastPodServesWhileItTerminatesUntilAnotherIsHealthy(t *testing.T) {
	s := shared(t)
	s.startPods(lingering, "last")
	g := s.serveShop(overHTTP, "last")
	answers := g.underLoad(func() {
		Delete(s.Fixture, kube.Pods, "last")
		s.AwaitEndpoints("shop", 0)
		s.Consistently(aWhile, func() error { return g.backendsAre(1, 0) })

		s.startPods(gated, "next")
		s.awaitGate("next", "True/Healthy")
		s.Eventually(func() error { return errors.Join(g.backendsAre(1, 1), g.answersAre("next")) })
	})
	delete(answers, "last")
	delete(answers, "next")
	s.Must(Equal("failed requests", answers, nil))
}
