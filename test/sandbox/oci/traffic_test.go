package oci_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

// trafficPort can be fixed, because each load balancer has an address to itself.
const trafficPort = 18477

func serve(t *testing.T, handler http.HandlerFunc) sdk.BackendDetails {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return sdk.BackendDetails{IpAddress: new("127.0.0.1"), Port: new(server.Listener.Addr().(*net.TCPAddr).Port)}
}

// named is a backend that answers with its name.
func named(t *testing.T, name string) sdk.BackendDetails {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) })
}

// stalling is a backend that reports each request, and answers "stalled" once it is told to.
func stalling(t *testing.T) (backend sdk.BackendDetails, arrived, finish chan struct{}) {
	arrived, finish = make(chan struct{}, 100), make(chan struct{})
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		select {
		case <-finish:
			fmt.Fprint(w, "stalled")
		case <-r.Context().Done():
		}
	}), arrived, finish
}

// unreachable is a backend on a port that has just been closed.
func unreachable() sdk.BackendDetails {
	socket := must(net.Listen("tcp", "127.77.0.1:0"))
	defer socket.Close()
	return sdk.BackendDetails{IpAddress: new("127.77.0.1"), Port: new(socket.Addr().(*net.TCPAddr).Port)}
}

// newServingCloud has a listener whose default set holds the backends.
func newServingCloud(t *testing.T, policy string, backends ...sdk.BackendDetails) *cloud {
	c := newCloud(t)
	details := basicLoadBalancer()
	details.BackendSets = map[string]sdk.BackendSetDetails{"default": {Policy: &policy, HealthChecker: tcpCheck, Backends: backends}}
	details.Listeners = map[string]sdk.ListenerDetails{
		"web": {DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: new("HTTP")},
	}
	c.id = c.create(details)
	return c
}

func (c *cloud) address() string {
	return net.JoinHostPort(*c.get().IpAddresses[0].IpAddress, strconv.Itoa(trafficPort))
}

// visit returns the body of a 200, or else the status.
func visit(address, host, path string) string {
	request := must(http.NewRequest("GET", "http://"+address+path, nil))
	request.Host = host
	status, body := send(request)
	if status != http.StatusOK {
		return strconv.Itoa(status)
	}
	return body
}

func tally(address string, requests int) map[string]int {
	answers := map[string]int{}
	for range requests {
		answers[visit(address, "", "/")]++
	}
	return answers
}

func isListening(address string) bool {
	connection, err := net.Dial("tcp", address)
	return err == nil && connection.Close() == nil
}

// exchange sends the request byte for byte, and leaves the connection open.
func exchange(t *testing.T, address, request string) net.Conn {
	connection := must(net.Dial("tcp", address))
	t.Cleanup(func() { connection.Close() })
	must(io.WriteString(connection, request))
	must(io.ReadAll(must(http.ReadResponse(bufio.NewReader(connection), nil)).Body))
	return connection
}

func TestFirstMatchingRuleWins(t *testing.T) {
	c := newActiveCloud(t)
	c.addSet("a", "ROUND_ROBIN", named(t, "a"))
	c.addSet("b", "ROUND_ROBIN", named(t, "b"))
	c.addSet("empty", "ROUND_ROBIN")
	c.replaceSet("default", named(t, "default"))
	c.addPolicy("routes", prefixRule("r1", "/a/none", "empty"), prefixRule("r2", "/a", "a"), prefixRule("r3", "/a/b", "b"))
	c.addListener(sdk.CreateListenerDetails{RoutingPolicyName: new("routes")})
	address := c.address()
	for path, want := range map[string]string{"/a/b": "a", "/a/none": "502", "/%61": "default", "/x?/a": "default"} {
		wantEqual(t, path, visit(address, "", path), want)
	}

	c.hold()
	c.replacePolicy("routes", prefixRule("r3", "/a/b", "b"))
	wantEqual(t, "while the change is in progress", visit(address, "", "/a/b"), "a")
	c.release()
	wantEqual(t, "after the change", visit(address, "", "/a/b"), "b")
}

func TestVirtualHostnames(t *testing.T) {
	c := newActiveCloud(t)
	for i, hostname := range []string{"www.*", "www.example.*", "*.com", "*.example.com", "api.example.com"} {
		name := fmt.Sprint("z", 9-i) // The oldest is the last by name.
		c.addHostname(name, hostname)
		c.addSet(name, "ROUND_ROBIN", named(t, hostname))
		c.addListener(sdk.CreateListenerDetails{Name: &name, HostnameNames: []string{name}, DefaultBackendSetName: &name})
	}
	address := c.address()
	for host, want := range map[string]string{
		"API.example.com:18477": "api.example.com",
		"www.example.com":       "*.example.com",
		"a.b.example.com":       "*.example.com",
		"example.com":           "*.com",
		"www.example.org":       "www.example.*",
		"unknown.org":           "www.*",
	} {
		wantEqual(t, host, visit(address, host, "/"), want)
	}
	c.addListener(sdk.CreateListenerDetails{})
	wantEqual(t, "unknown host, with a listener that has no hostname", visit(address, "unknown.org", "/"), "502")
}

func TestBalancing(t *testing.T) {
	a, b := named(t, "a"), named(t, "b")
	heavy, drained, offline, backup := b, b, b, b
	heavy.Weight, drained.Drain, offline.Offline, backup.Backup = new(3), new(true), new(true), new(true)
	type backends = []sdk.BackendDetails
	for name, test := range map[string]struct {
		policy   string
		backends backends
		want     map[string]int
	}{
		"equal":             {"ROUND_ROBIN", backends{a, b}, map[string]int{"a": 4, "b": 4}},
		"weighted":          {"ROUND_ROBIN", backends{a, heavy}, map[string]int{"a": 2, "b": 6}},
		"drained":           {"ROUND_ROBIN", backends{a, drained}, map[string]int{"a": 8}},
		"offline":           {"IP_HASH", backends{a, offline}, map[string]int{"a": 8}},
		"backup unneeded":   {"ROUND_ROBIN", backends{a, backup}, map[string]int{"a": 8}},
		"empty":             {"LEAST_CONNECTIONS", nil, map[string]int{"502": 8}},
		"all drained":       {"ROUND_ROBIN", backends{drained}, map[string]int{"502": 8}},
		"not yet unhealthy": {"ROUND_ROBIN", backends{a, unreachable()}, map[string]int{"a": 4, "502": 4}},
	} {
		wantEqual(t, name, tally(newServingCloud(t, test.policy, test.backends...).address(), 8), test.want)
	}
	wantEqual(t, "backends that one client meets by hash", len(tally(newServingCloud(t, "IP_HASH", a, heavy).address(), 8)), 1)
}

func TestLeastConnectionsAvoidsTheBusyBackend(t *testing.T) {
	busy, arrived, finish := stalling(t)
	c := newServingCloud(t, "LEAST_CONNECTIONS", busy)
	address, answer := c.address(), make(chan string)
	go func() { answer <- visit(address, "", "/") }()
	<-arrived
	must(c.client.CreateBackend(t.Context(), sdk.CreateBackendRequest{
		LoadBalancerId: c.id, BackendSetName: new("default"), CreateBackendDetails: sdk.CreateBackendDetails(named(t, "idle")),
	}))
	wantEqual(t, "answer", visit(address, "", "/"), "idle")
	close(finish)
	<-answer
}

func TestRequestReachesTheBackendAsSent(t *testing.T) {
	received := make(chan *http.Request, 1)
	address := newServingCloud(t, "ROUND_ROBIN", serve(t, func(_ http.ResponseWriter, r *http.Request) { received <- r })).address()
	for _, target := range []string{"/a/../b%2fc%41|d?x=%zz;y", "//double//slash", "/empty?"} {
		connection := exchange(t, address, "GET "+target+" HTTP/1.1\r\nHost: Shop.test:99\r\n"+
			"X-Forwarded-For: 127.0.0.7\r\nX-Forwarded-Proto: https\r\nColor: red\r\nColor: blue\r\n\r\n")
		client := connection.LocalAddr().(*net.TCPAddr).IP.String()
		got := <-received
		wantEqual(t, "target", got.RequestURI, target)
		wantEqual(t, "host", got.Host, "Shop.test:99")
		wantEqual(t, "headers", got.Header, http.Header{
			"Color":             {"red", "blue"},
			"X-Forwarded-For":   {"127.0.0.7, " + client},
			"X-Forwarded-Host":  {"Shop.test:18477"},
			"X-Forwarded-Port":  {"18477"},
			"X-Forwarded-Proto": {"http"},
			"X-Real-Ip":         {client},
		})
	}
}

func TestRequestInFlightOutlivesItsBackendAndItsListener(t *testing.T) {
	old, arrived, finish := stalling(t)
	c := newServingCloud(t, "ROUND_ROBIN", old)
	address, answer := c.address(), make(chan string)
	go func() { answer <- visit(address, "", "/") }()
	<-arrived

	c.replaceSet("default", named(t, "new"))
	wantEqual(t, "a new request", visit(address, "", "/"), "new")
	must(c.client.DeleteListener(t.Context(), sdk.DeleteListenerRequest{LoadBalancerId: c.id, ListenerName: new("web")}))
	wantEqual(t, "listening with no listener", isListening(address), false)
	c.addListener(sdk.CreateListenerDetails{})
	wantEqual(t, "a request to the reopened port", visit(address, "", "/"), "new")

	close(finish)
	wantEqual(t, "the request in flight", <-answer, "stalled")
}

func TestNoRequestFailsDuringChanges(t *testing.T) {
	a, b := named(t, "ok"), named(t, "ok")
	c := newServingCloud(t, "ROUND_ROBIN", a)
	address, answers := c.address(), make(chan map[string]int, 1)
	go func() { answers <- tally(address, 200) }()
	for ; len(answers) == 0; a, b = b, a {
		c.replaceSet("default", b)
	}
	wantEqual(t, "answers", <-answers, map[string]int{"ok": 200})
}

func TestChangeClosesIdleConnections(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN", named(t, "a"))
	connection := exchange(t, c.address(), "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
	eventually(t, "the connection is closed", func() bool {
		c.replaceSet("default")
		succeed(t, connection.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
		return errorOf(connection.Read(make([]byte, 1))) == io.EOF
	})
}

func TestSilentBackendTimesOut(t *testing.T) {
	silent, _, _ := stalling(t)
	c := newActiveCloud(t)
	c.replaceSet("default", silent)
	c.addListener(sdk.CreateListenerDetails{ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(1))}})
	wantEqual(t, "answer", visit(c.address(), "", "/"), "504")
}

func TestReplyThatStallsIsCut(t *testing.T) {
	c := newActiveCloud(t)
	c.replaceSet("default", serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "begun")
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
		case <-time.After(patience):
		}
	}))
	c.addListener(sdk.CreateListenerDetails{ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(1))}})
	response := must(newConnectionEachTime.Get("http://" + c.address()))
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	wantEqual(t, "reply", fmt.Sprint(string(body), ", ", err), "begun, unexpected EOF")
}

func TestPortThatCannotOpenFailsTheWorkRequest(t *testing.T) {
	c := newActiveCloud(t)
	squatter := must(net.Listen("tcp", c.address()))
	defer squatter.Close()
	wantEqual(t, "error", c.workRequest(c.addListener(sdk.CreateListenerDetails{})).ErrorDetails[0].ErrorCode, "INTERNAL_ERROR")
	wantEqual(t, "listeners", len(c.get().Listeners), 0)
}

func TestDeleteAndCloseStopListening(t *testing.T) {
	deleted, closed := newServingCloud(t, "ROUND_ROBIN"), newServingCloud(t, "ROUND_ROBIN")
	addresses := []string{deleted.address(), closed.address()}
	succeed(t, deleted.delete())
	closed.Close()
	for _, address := range addresses {
		wantEqual(t, "listening on "+address, isListening(address), false)
	}
	wantRefusal(t, errorOf(closed.tryAddSet("late")), 503, "ServiceUnavailable")
}

func TestHeavyWeightsSpreadOverAFewHundredRequests(t *testing.T) {
	backends := []sdk.BackendDetails{named(t, "canary")}
	backends[0].Weight = new(100)
	for range 10 {
		stable := named(t, "stable")
		stable.Weight = new(90)
		backends = append(backends, stable)
	}
	if got := tally(newServingCloud(t, "ROUND_ROBIN", backends...).address(), 200)["canary"]; got < 19 || got > 21 {
		t.Errorf("a tenth of the weight got %d of 200 requests", got)
	}
}
