package e2e

import (
	"context"
	"crypto/tls"
	"encoding/json"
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

// An answer is the name of the app that served a request, a redirect's status and location, or one of these.
const (
	// badGateway is what OCI's empty backend set says, for no match and for a rule that fails closed.
	badGateway = "502"
	closed     = "connection refused"
	// handshakeRefused is the load balancer's doing, and wrongCertificate the client's verdict.
	handshakeRefused = "handshake refused"
	wrongCertificate = "wrong certificate"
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

// question is an HTTP request, or a flow.
type question interface{ answerFrom(host string) string }

type request struct {
	port    int
	target  string
	headers []string
	// tls is nil for plain HTTP.
	tls *tls.Config
}

func (r request) String() string {
	if r.tls != nil {
		return fmt.Sprintf("https://%s:%d%s %q", r.tls.ServerName, r.port, r.target, r.headers)
	}
	return fmt.Sprintf(":%d%s %q", r.port, r.target, r.headers)
}

// get takes headers as name, value, name, value.
func get(target string, headers ...string) request {
	return request{port: 80, target: target, headers: headers}
}

func (r request) onPort(port int) request {
	r.port = port
	return r
}

func (r request) at(host string) request {
	r.headers = slices.Concat(r.headers, []string{"Host", host})
	return r
}

// response is what the client got, and what the echo server says that it saw.
type response struct {
	echo.Reply
	SeenHeaders http.Header               `json:"headers"`
	SeenTLS     *struct{ Version string } `json:"tls"`
	received    *http.Response
}

// sendTo uses a new connection, offers HTTP/2 with TLS, and follows no redirect.
func (r request) sendTo(host string) (response, error) {
	scheme := "http"
	if r.tls != nil {
		scheme = "https"
	}
	sent, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s://%s:%d%s", scheme, host, r.port, r.target), nil)
	if err != nil {
		return response{}, err
	}
	for pair := range slices.Chunk(r.headers, 2) {
		sent.Header.Add(pair[0], pair[1])
	}
	sent.Host = sent.Header.Get("Host")
	client := http.Client{
		Timeout:       5 * time.Second,
		Transport:     &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, TLSClientConfig: r.tls.Clone()},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	received, err := client.Do(sent)
	if err != nil {
		return response{}, err
	}
	defer received.Body.Close()
	reply := response{Reply: echo.Reply{Status: received.StatusCode}, received: received}
	if reply.Status == http.StatusOK {
		err = json.NewDecoder(received.Body).Decode(&reply)
	}
	return reply, err
}

func (g *gateway) send(r request) response {
	g.s.Helper()
	reply, err := r.sendTo(g.host())
	g.s.Must(err)
	return reply
}

func (r request) answerFrom(host string) string {
	reply, err := r.sendTo(host)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return closed
	case isAlert(err):
		return handshakeRefused
	case isCut(err):
		return dropped
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return wrongCertificate
	case err != nil:
		return err.Error()
	case reply.received.Header.Get("Location") != "":
		return fmt.Sprint(reply.Status, " ", reply.received.Header.Get("Location"))
	case reply.Status != http.StatusOK:
		return strconv.Itoa(reply.Status)
	}
	return appOf(reply.Pod)
}

func appOf(pod string) string {
	app, _, _ := strings.Cut(pod, "-")
	return app
}

func isAlert(err error) bool {
	return err != nil && strings.Contains(err.Error(), "remote error: tls:")
}

func (g *gateway) answers(r question, want string) error {
	return Equal(fmt.Sprintf("answer to %v", r), r.answerFrom(g.host()), want)
}

// expectAnswer does not wait: it belongs after a condition that promises the answer.
func (g *gateway) expectAnswer(r question, want string) {
	g.s.Helper()
	if err := g.answers(r, want); err != nil {
		g.s.Error(err)
	}
}

func (g *gateway) awaitAnswer(r question, want string) {
	g.s.Helper()
	g.s.Eventually(func() error { return g.answers(r, want) })
}

// repliesTo sends the request often enough to go round a small backend set twice.
func (g *gateway) repliesTo(r request) map[echo.Reply]bool {
	g.s.Helper()
	replies := map[echo.Reply]bool{}
	for range 12 {
		replies[g.send(r).Reply] = true
	}
	return replies
}

// underLoad repeats the request, on new connections, while action runs. Only the allowed apps may answer.
func (g *gateway) underLoad(r question, allowed []string, action func()) {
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
