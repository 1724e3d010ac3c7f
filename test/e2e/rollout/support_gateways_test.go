package rollout

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/echo"
	. "troupe/test/sandbox/sandboxtest"
)

// flavour is a class, with the protocol of a listener and the kind of route that go with it.
type flavour struct{ class, protocol, routeKind string }

var (
	overHTTP = flavour{"oci", "HTTP", "HTTPRoute"}
	overTCP  = flavour{"oci-network", "TCP", "TCPRoute"}
)

// gateway has a listener "main" on port 80, and a route of its own name to one Service.
type gateway struct{ *Gateway }

// applyGateway takes further fields of the spec.
func (s scenario) applyGateway(name string, of flavour, service string, fields ...string) {
	s.Helper()
	listener := Listeners("{name: main, protocol: " + of.protocol + ", port: 80}")
	s.ApplyGateway(name, append([]string{"gatewayClassName: " + of.class, listener}, fields...)...)
	s.ApplySpec(GatewayAPI, of.routeKind, name, "parentRefs: [{name: "+name+"}]", Rules("{backendRefs: [{name: "+service+", port: 80}]}"))
}

// gateway waits until the Gateway is programmed.
func (s scenario) gateway(name string) gateway {
	s.Helper()
	return gateway{s.AwaitGateway(name)}
}

// serveShop routes the Gateway "web" to the Service shop, and waits until exactly these Pods answer.
func (s scenario) serveShop(of flavour, pods ...string) gateway {
	s.Helper()
	s.expose("shop")
	s.applyGateway("web", of, "shop")
	g := s.gateway("web")
	g.awaitAnswers(pods...)
	return g
}

// answer is the Pod that served a request on a new connection, or else the status or "failed".
func (g gateway) answer(portAndTarget string, headers ...string) string {
	switch reply, err := echo.Get("http://"+g.Address+portAndTarget, headers...); {
	case err != nil:
		return "failed"
	case reply.Status != http.StatusOK:
		return strconv.Itoa(reply.Status)
	default:
		return reply.Pod
	}
}

// answers sends enough requests for even a hash to reach each of two Pods, but for one time in 30,000.
func (g gateway) answers() []string {
	seen := map[string]bool{}
	for range 16 {
		seen[g.answer("/")] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func (g gateway) answersAre(want ...string) error {
	return Equal("answers", g.answers(), slices.Sorted(slices.Values(want)))
}

func (g gateway) awaitAnswers(want ...string) {
	g.Helper()
	g.Eventually(func() error { return g.answersAre(want...) })
}

// rootPage is the question whose answer is the Pod that served it.
type rootPage struct{ g gateway }

func (p rootPage) AnswerFrom(string) string { return p.g.answer("/") }

// underLoad counts the answers to clients that keep sending while action runs. There are several, since one may hang.
func (g gateway) underLoad(action func()) map[string]int {
	g.Helper()
	total := map[string]int{}
	for _, counts := range g.CountAnswers(slices.Repeat([]Question{rootPage{g}}, 3), action) {
		for answer, count := range counts {
			total[answer] += count
		}
	}
	return total
}

// set is the backend set of the Service shop, or one with no name.
func (g gateway) set() loadbalancer.BackendSet {
	g.Helper()
	for name, set := range g.LoadBalancer().BackendSets {
		if strings.Contains(name, "shop") {
			return set
		}
	}
	return loadbalancer.BackendSet{}
}

// backendsAre counts the backends of a load balancer, or of a network load balancer.
func (g gateway) backendsAre(active, drained int) error {
	byDrain := map[bool]int{}
	if strings.Contains(g.LoadBalancerID(), "networkloadbalancer") {
		for _, set := range g.NetworkBalancer().BackendSets {
			for _, backend := range set.Backends {
				byDrain[*backend.IsDrain]++
			}
		}
	} else {
		for _, backend := range g.set().Backends {
			byDrain[*backend.Drain]++
		}
	}
	return Equal("active and drained backends", []int{byDrain[false], byDrain[true]}, []int{active, drained})
}

func (g gateway) awaitBackends(active, drained int) {
	g.Helper()
	g.Eventually(func() error { return g.backendsAre(active, drained) })
}

// awaitDriftChecks waits until the controller has read the load balancer that many more times.
func (g gateway) awaitDriftChecks(count int) {
	g.Helper()
	since := time.Now()
	g.Eventually(func() error {
		reads := g.LooksSince(since)
		return Expect(len(reads) >= count, "the load balancer has been read %d times", len(reads))
	})
}
