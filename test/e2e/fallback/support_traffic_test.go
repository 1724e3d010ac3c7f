package fallback

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"

	. "troupe/test/e2e/support"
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
	if isMarked {
		return byOCI(AppOf(pod))
	}
	return byProxy(AppOf(pod))
}

// request has an answer that tells which way it went.
type request struct{ Request }

// get allows for the proxy's own timeouts and retries.
func get(target string, headers ...string) request {
	r := request{GET(target, headers...)}
	r.Timeout = Patience / 3
	return r
}

func post(target string) request {
	r := get(target)
	r.Method = http.MethodPost
	return r
}

func (r request) over(client *tls.Config) request { return request{r.Over(client)} }

func (r request) AnswerFrom(address string) string {
	switch reply, err := r.SendTo(address); {
	case err != nil:
		return err.Error()
	case reply.Status != http.StatusOK:
		return strings.TrimSpace(fmt.Sprint(reply.Status, " ", reply.Received.Header.Get("Location")))
	default:
		return answerOf(reply.Pod, reply.SeenHeaders.Get(listenerHeader) != "")
	}
}

// send requires that an app answers.
func (g gateway) send(r request) Response {
	g.Helper()
	reply := g.Send(r.Request)
	g.Must(Equal(fmt.Sprint("status of ", r), reply.Status, http.StatusOK))
	return reply
}

// answers asks often enough to meet each Pod of the proxy.
func (g gateway) answers(q Question, want string) error {
	for range 2 * proxyReplicas {
		if err := g.Answers(q, want); err != nil {
			return err
		}
	}
	return nil
}

// expect does not wait: it belongs after a condition that promises the answer.
func (g gateway) expect(q Question, want string) {
	g.Helper()
	if err := g.answers(q, want); err != nil {
		g.Error(err)
	}
}

// awaitAnswer wants it many times in a row, since the proxy's Pods take turns, and each loads a change in its own time.
func (g gateway) awaitAnswer(q Question, want string) {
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
