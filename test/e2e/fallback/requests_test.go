package fallback

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

type loggedRequest struct {
	RequestID, Client, Host, Path, Route, RuleName, Service, Pod, Why string
	Status                                                            int
}

// accessLog has the lines about this test's routes, from every Pod of the proxy.
func (s scenario) accessLog() (requests []loggedRequest) {
	s.Helper()
	for _, pod := range s.awaitProxyPods() {
		log, err := s.Sandbox.PodLog(control.Namespace, pod.Name, "proxy")
		s.Must(err)
		for line := range strings.Lines(log) {
			if strings.Contains(line, `"route":"`+s.Namespace+"/") && strings.HasSuffix(line, "\n") {
				var each loggedRequest
				s.Must(json.Unmarshal([]byte(line), &each))
				requests = append(requests, each)
			}
		}
	}
	return requests
}

func TestFailedRequestIsInTheLogTheMetricsAndTheConsole(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	shop := s.Namespace + "/shop"
	awaitCounts := func(code string, want int) {
		t.Helper()
		byRoute := fmt.Sprintf(`troupe_fallback_route_requests_total{code=%q,kind="HTTPRoute",route=%q}`, code, shop)
		byService := fmt.Sprintf(`troupe_fallback_service_requests_total{backend=%q,code=%q,port="80"}`, shop, code)
		s.Eventually(func() error {
			return errors.Join(Equal(byRoute, s.metric("status", byRoute), want), Equal(byService, s.metric("status", byService), want))
		})
	}
	g.routeTo("shop", "name: slow", "timeouts: {request: 2s}").awaitOnProxy()
	awaitCounts("5xx", 0)

	pod := g.send(get("/shop")).Pod
	s.Must(Equal("status", g.Send(get("/shop/orders?delay=8s").Request).Status, http.StatusGatewayTimeout))
	awaitCounts("2xx", 1)
	awaitCounts("5xx", 1)

	s.Eventually(func() error { return Equal("lines in the log", len(s.accessLog()), 1) })
	logged := s.accessLog()[0]
	s.Must(Expect(logged.RequestID != "" && logged.Client != "" && logged.Host != "" && logged.Why != "", "the line lacks a field: %+v", logged))
	s.Must(Equal("the line", logged, loggedRequest{
		RequestID: logged.RequestID, Client: logged.Client, Host: logged.Host, Why: logged.Why,
		Path: "/shop/orders", Route: shop, RuleName: "slow", Service: shop, Pod: pod, Status: http.StatusGatewayTimeout,
	}))

	console := s.ConsoleOf(Fetch(s.Fixture, s.Sandbox.Replicas)[0])
	shown := ReadConsole[Traffic](console, "/api/traffic/"+s.ActorID("HTTPRoute", "shop"))
	s.Must(Equal("pods, requests, errors and failures",
		[]int{shown.ProxyPods, shown.Requests, shown.Errors, len(shown.Failures)}, []int{proxyReplicas, 2, 1, 1}))
	failure := shown.Failures[0]
	s.Must(Equal("the failure", []string{failure.RequestID, failure.Pod, failure.Why}, []string{logged.RequestID, pod, logged.Why}))
	healthy := fmt.Sprintf(`troupe_fallback_route_endpoints{health="healthy",kind="HTTPRoute",route=%q}`, shop)
	s.Eventually(func() error { return Equal(healthy, s.metric("status", healthy), proxyReplicas) })
	for _, proxy := range s.awaitProxyPods() {
		page := s.statusPage(proxy, "/traffic?kind=HTTPRoute&route="+shop)
		s.Must(Expect(!strings.Contains(page, logged.Path), "the status port gives away a path: %s", page))
	}

	g.routeTo("shop", withHeader).awaitOnProxy()
	s.Must(Equal("X-Team after the edit", g.send(get("/shop")).SeenHeaders.Get("X-Team"), "shop"))
	awaitCounts("2xx", 2)
	awaitCounts("5xx", 1)
}
