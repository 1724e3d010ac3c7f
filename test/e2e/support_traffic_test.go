package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

// An answer is the name of the app that served a request, or one of these.
const (
	// badGateway is what OCI's empty backend set says, for no match and for a rule that fails closed.
	badGateway = "502"
	closed     = "connection refused"
)

// gateway is a Gateway under test.
type gateway struct {
	conditions
	s         *scenario
	name, uid string
	address   string
}

func (g *gateway) object() *gatewayv1.Gateway {
	g.s.Helper()
	return Get(g.s.Fixture, kube.Gateways, g.name)
}

// host remembers the first address, which must never change, and is needed after the Gateway is gone.
func (g *gateway) host() string {
	g.s.Helper()
	if g.address == "" {
		g.s.Eventually(func() error { return Expect(len(g.object().Status.Addresses) > 0, "Gateway %s has no address", g.name) })
		g.address = g.object().Status.Addresses[0].Value
	}
	return g.address
}

type request struct {
	port    int
	target  string
	headers []string
}

// get takes headers as name, value, name, value.
func get(target string, headers ...string) request { return request{80, target, headers} }

func (r request) onPort(port int) request {
	r.port = port
	return r
}

func (r request) sendTo(host string) (echo.Reply, error) {
	return echo.Get(fmt.Sprintf("http://%s:%d%s", host, r.port, r.target), r.headers...)
}

func (r request) answerFrom(host string) string {
	reply, err := r.sendTo(host)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return closed
	case err != nil:
		return err.Error()
	case reply.Status != http.StatusOK:
		return strconv.Itoa(reply.Status)
	}
	app, _, _ := strings.Cut(reply.Pod, "-")
	return app
}

func (g *gateway) answers(r request, want string) error {
	return Equal(fmt.Sprintf("answer to %v", r), r.answerFrom(g.host()), want)
}

// expectAnswer does not wait: it belongs after a condition that promises the answer.
func (g *gateway) expectAnswer(r request, want string) {
	g.s.Helper()
	if err := g.answers(r, want); err != nil {
		g.s.Error(err)
	}
}

func (g *gateway) awaitAnswer(r request, want string) {
	g.s.Helper()
	g.s.Eventually(func() error { return g.answers(r, want) })
}

// repliesTo sends the request often enough to go round a small backend set twice.
func (g *gateway) repliesTo(r request) map[echo.Reply]bool {
	g.s.Helper()
	replies := map[echo.Reply]bool{}
	for range 12 {
		reply, err := r.sendTo(g.host())
		g.s.Must(err)
		replies[reply] = true
	}
	return replies
}

// underLoad repeats the request, on new connections, while action runs. Only the allowed apps may answer.
func (g *gateway) underLoad(r request, allowed []string, action func()) {
	g.s.Helper()
	ctx, stop := context.WithTimeout(g.s.Context(), 3*Patience)
	defer stop()
	host, done := g.host(), make(chan map[string]int, 1)
	go func() {
		counts := map[string]int{}
		for running := true; running; running = poll.Sleep(ctx, 20*time.Millisecond) {
			counts[r.answerFrom(host)]++
		}
		done <- counts
	}()
	action()
	stop()
	for answer, count := range <-done {
		if !slices.Contains(allowed, answer) {
			g.s.Errorf("under load, %v was answered %d times with: %s", r, count, answer)
		}
	}
}
