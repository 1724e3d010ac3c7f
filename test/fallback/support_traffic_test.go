package fallback

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

// listenerHeader shows which way a request went: OCI sets it, and the proxy removes it.
const listenerHeader = "X-Troupe-Listener"

// An answer is a status, with any Location; an error; or the name of the app that served the request, with this if the header did not reach it.
// So while the proxy is off, and OCI sets no header, every app's answer has it.
const unmarked = " without the header"

func byOCI(app string) string   { return app }
func byProxy(app string) string { return app + unmarked }

func eitherWay(app string) []string { return []string{byOCI(app), byProxy(app)} }

func answerOf(pod string, isMarked bool) string {
	app, _, _ := strings.Cut(pod, "-")
	if isMarked {
		return byOCI(app)
	}
	return byProxy(app)
}

// question is an HTTP request, or a gRPC call.
type question interface{ answerFrom(address string) string }

type request struct {
	method, target string
	port           int
	// headers are name, value, name, value.
	headers []string
	tls     *tls.Config
	from    net.Addr
}

func get(target string, headers ...string) request {
	return request{method: http.MethodGet, target: target, port: 80, headers: headers}
}

func post(target string) request {
	return request{method: http.MethodPost, target: target, port: 80}
}

func (r request) over(client *tls.Config) request {
	r.port, r.tls = 443, client
	return r
}

func (r request) String() string {
	return fmt.Sprintf("%s :%d%s %q", r.method, r.port, r.target, r.headers)
}

// seen is what the echo server says of a request. Only the status, location and cookie are set unless it is 200.
type seen struct {
	status                 int
	location, cookie       string
	Pod, Path, Host, Proto string
	Headers                http.Header
	TLS                    struct{ ServerName string }
}

// sendTo uses a new connection.
func (r request) sendTo(address string) (seen, error) {
	scheme := "http"
	if r.tls != nil {
		scheme = "https"
	}
	sent, err := http.NewRequest(r.method, fmt.Sprintf("%s://%s:%d%s", scheme, address, r.port, r.target), nil)
	if err != nil {
		return seen{}, err
	}
	for pair := range slices.Chunk(r.headers, 2) {
		sent.Header[pair[0]] = append(sent.Header[pair[0]], pair[1])
	}
	sent.Host = sent.Header.Get("Host")
	dialer := &net.Dialer{LocalAddr: r.from}
	client := http.Client{
		Timeout:       Patience / 3,
		Transport:     &http.Transport{DisableKeepAlives: true, DialContext: dialer.DialContext, TLSClientConfig: r.tls},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(sent)
	if err != nil {
		return seen{}, err
	}
	defer response.Body.Close()
	reply := seen{status: response.StatusCode, location: response.Header.Get("Location")}
	reply.cookie, _, _ = strings.Cut(response.Header.Get("Set-Cookie"), ";")
	if reply.status == http.StatusOK {
		err = json.NewDecoder(response.Body).Decode(&reply)
	}
	return reply, err
}

func (r request) answerFrom(address string) string {
	switch reply, err := r.sendTo(address); {
	case err != nil:
		return err.Error()
	case reply.status != http.StatusOK:
		return strings.TrimSpace(fmt.Sprint(reply.status, " ", reply.location))
	default:
		return answerOf(reply.Pod, reply.Headers.Get(listenerHeader) != "")
	}
}

// send requires that an app answers.
func (g gateway) send(r request) seen {
	g.Helper()
	reply, err := r.sendTo(g.address)
	g.Must(errors.Join(err, Equal(fmt.Sprint("status of ", r), reply.status, http.StatusOK)))
	return reply
}

// answers asks often enough to meet each Pod of the proxy.
func (g gateway) answers(q question, want string) error {
	for range 2 * proxyReplicas {
		if err := Equal(fmt.Sprint("answer to ", q), q.answerFrom(g.address), want); err != nil {
			return err
		}
	}
	return nil
}

// expect does not wait: it belongs after a condition that promises the answer.
func (g gateway) expect(q question, want string) {
	g.Helper()
	if err := g.answers(q, want); err != nil {
		g.Error(err)
	}
}

// awaitAnswer wants it many times in a row, since the proxy's Pods take turns, and each loads a change in its own time.
func (g gateway) awaitAnswer(q question, want string) {
	g.Helper()
	g.Eventually(func() error {
		for range 6 * proxyReplicas {
			if err := g.answers(q, want); err != nil {
				return err
			}
		}
		return nil
	})
}

// awaitPodCount waits until that many Pods take turns to answer.
func (g gateway) awaitPodCount(r request, count int) {
	g.Helper()
	g.Eventually(func() error {
		pods := map[string]bool{}
		for range 12 {
			pods[g.send(r).Pod] = true
		}
		return Equal("Pods that answer", len(pods), count)
	})
}

// load is a question, and the answers that it may get.
type load struct {
	question
	allowed []string
}

func always(q question, allowed ...string) load { return load{q, allowed} }

// underLoad has a client repeat each question while action runs.
func (g gateway) underLoad(loads []load, action func()) {
	g.Helper()
	ctx, stop := context.WithTimeout(g.Context(), 3*Patience)
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	pause := time.Duration(len(loads)) * 15 * time.Millisecond
	for _, each := range loads {
		clients.Go(func() {
			counts, failures := map[string]int{}, 0
			for running := true; running; running = poll.Sleep(ctx, pause) {
				answer := each.answerFrom(g.address)
				counts[answer]++
				if !slices.Contains(each.allowed, answer) {
					failures++
				}
			}
			if failures > 0 {
				g.Errorf("under load, %v got %v; want only %q", each.question, counts, each.allowed)
			}
		})
	}
	action()
}
