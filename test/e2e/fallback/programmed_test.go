package fallback

import (
	"errors"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRouteIsProgrammedOnlyOnceEveryPodHasLoadedIt(t *testing.T) {
	s := exclusive(t)
	g := s.dividedGateway()
	behind := s.awaitProxyPods()[0]
	s.Must(s.Sandbox.BreakKubernetes(apiproxy.Fault{Replica: behind.Name, Path: "/httproutes", Cut: apiproxy.CutBefore}))

	// The Pod that has lost its watch serves its last table.
	g.UnderLoads([]Load{Always(get("/blog"), byProxy("blog"))}, func() {
		fresh := g.applyRoute("fresh", Rule(Prefix("/fresh"), "blog", withTimeout))
		edited := g.applyRoute("blog", Rule(Prefix("/blog"), "blog", withTimeout), Rule(Prefix("/added"), "blog", withTimeout))
		arePending := func() error {
			return errors.Join(fresh.Has("Programmed=False/Pending"), edited.Has("Programmed=False/Pending"))
		}
		s.Eventually(arePending)
		s.Eventually(func() error {
			return Equal("the other Pod's answer", get("/added").AnswerFrom(g.Address), byProxy("blog"))
		})
		s.Consistently(2*time.Second, arePending)

		s.Must(s.Sandbox.ClearFaults())
		fresh.awaitOnProxy()
		g.expect(get("/fresh"), byProxy("blog"))
		edited.awaitOnProxy()
		g.expect(get("/added"), byProxy("blog"))
	})
}
