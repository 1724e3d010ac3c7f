package support

import (
	"fmt"
	"math"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Gateway is a Gateway under test.
type Gateway struct {
	Conditions
	*Scenario
	Name, UID string
	Address   string
}

func (g *Gateway) Object() *gatewayv1.Gateway {
	g.Helper()
	return Get(g.Fixture, kube.Gateways, g.Name)
}

// Host remembers the first address, which must never change, and is needed after the Gateway is gone.
func (g *Gateway) Host() string {
	g.Helper()
	if g.Address == "" {
		g.Eventually(func() error { return Expect(len(g.Object().Status.Addresses) > 0, "Gateway %s has no address", g.Name) })
		g.Address = g.Object().Status.Addresses[0].Value
	}
	return g.Address
}

func (g *Gateway) Send(r Request) Response {
	g.Helper()
	reply, err := r.SendTo(g.Host())
	g.Must(err)
	return reply
}

func (g *Gateway) Answers(r Question, want string) error {
	return Equal(fmt.Sprintf("answer to %v", r), r.AnswerFrom(g.Host()), want)
}

// ExpectAnswer does not wait: it belongs after a condition that promises the answer.
func (g *Gateway) ExpectAnswer(r Question, want string) {
	g.Helper()
	if err := g.Answers(r, want); err != nil {
		g.Error(err)
	}
}

func (g *Gateway) AwaitAnswer(r Question, want string) {
	g.Helper()
	g.Eventually(func() error { return g.Answers(r, want) })
}

// RepliesTo sends the request often enough to go round a small backend set twice.
func (g *Gateway) RepliesTo(r Request) map[echo.Reply]bool {
	g.Helper()
	replies := map[echo.Reply]bool{}
	for range 12 {
		replies[g.Send(r).Reply] = true
	}
	return replies
}

// Exchange is a request and the answer that it must get.
type Exchange = struct {
	Request Request
	Answer  string
}

// ExpectAnswers waits for the routes to be Programmed, which promises that they are being served.
func (g *Gateway) ExpectAnswers(routes []Conditions, exchanges []Exchange) {
	g.Helper()
	for _, route := range routes {
		route.Await("Programmed=True")
	}
	for _, each := range exchanges {
		g.ExpectAnswer(each.Request, each.Answer)
	}
}

// ExpectShares sends one whole cycle of the only set in use, and wants each answer within a point of its percentage.
func (g *Gateway) ExpectShares(r Request, want map[string]float64) {
	g.Helper()
	sets, filled, cycle := g.LoadBalancer().BackendSets, 0, 0
	for _, set := range sets {
		filled += min(1, len(set.Backends))
		for _, backend := range set.Backends {
			cycle += *backend.Weight
		}
	}
	g.Must(Expect(filled == 1, "of the sets %v, %d have backends", Names(sets), filled))
	got := map[string]float64{}
	for range cycle {
		got[r.AnswerFrom(g.Host())] += 100 / float64(cycle)
	}
	g.Must(Equal("answers", Names(got), Names(want)))
	for answer := range want {
		g.Must(Expect(math.Abs(got[answer]-want[answer]) <= 1.001, "of %d requests the shares are %v, want %v", cycle, got, want))
	}
}
