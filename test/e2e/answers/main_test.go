// Package answers tests that a request gets one answer, whether OCI or the fallback proxy serves its rule.
package answers

import (
	"os"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "1s")
	RunSuite(m, 20*time.Millisecond, "--replicas", "1", "--fallback")
}

// twins are two Gateways that differ only in their placement, and share their routes.
type twins struct {
	*Scenario
	direct, proxy *Gateway
	routes        []string
}

// openTwins takes further fields of the Gateways' specs.
func openTwins(s *Scenario, fields ...string) *twins {
	s.Helper()
	s.ApplyConfig("direct", "placement: Direct")
	s.ApplyConfig("proxy", "placement: Proxy")
	return &twins{
		Scenario: s,
		direct:   s.ApplyGateway("direct", append(fields, WithConfig("direct"))...),
		proxy:    s.ApplyGateway("proxy", append(fields, WithConfig("proxy"))...),
	}
}

func (w *twins) both() []*Gateway { return []*Gateway{w.direct, w.proxy} }

// route defaults to every listener of both.
func (w *twins) route(name string, fields ...string) {
	w.Helper()
	w.ApplyRoute(name, append([]string{"parentRefs: [{name: direct}, {name: proxy}]"}, fields...)...)
	w.routes = append(w.routes, name)
}

// awaitRest waits until nothing is left to change, so that no request need be sent twice to get its answer.
func (w *twins) awaitRest() {
	w.Helper()
	for parent, g := range w.both() {
		g.Await("Programmed=True")
		g.AwaitProxyOn()
		for _, name := range w.routes {
			w.Eventually(func() error { return hasVerdict(w.RouteParent(name, parent)) })
		}
	}
	for _, g := range w.both() {
		g.AwaitIdle()
	}
}

// hasVerdict allows for routes that are refused, or whose backends are broken.
func hasVerdict(route Conditions) error {
	if route.Has("Accepted=False") == nil || route.Has("Programmed=False") == nil && route.Has("Programmed=False/Pending") != nil {
		return nil
	}
	return route.Has("Programmed=True")
}

func (w *twins) expect(r Request, want string) {
	w.Helper()
	for _, g := range w.both() {
		if err := g.Answers(r.Raw(), want); err != nil {
			w.Errorf("Gateway %s: %v", g.Name, err)
		}
	}
}

// expectEachWay is for a request that must go straight from OCI on the one, and through the proxy on the other.
func (w *twins) expectEachWay(r Request, app string) {
	w.Helper()
	w.Must(Equal("answers", []string{Traced{Request: r}.AnswerFrom(w.direct.Host()), Traced{Request: r}.AnswerFrom(w.proxy.Host())},
		[]string{ViaOCI(app), ViaProxy(app)}))
}
