package oci_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthapi "google.golang.org/grpc/health/grpc_health_v1"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/opposite"
)

// moment is how long a test waits for an answer that should not come.
const moment = 200 * time.Millisecond

// editSingly adds, changes and removes another backend of the set "default", one call for each.
func (c *cloud) editSingly(other sdk.BackendDetails) {
	ctx, set, name := c.t.Context(), new("default"), new(nameOf(other))
	must(c.client.CreateBackend(ctx, sdk.CreateBackendRequest{LoadBalancerId: c.id, BackendSetName: set, CreateBackendDetails: sdk.CreateBackendDetails(other)}))
	must(c.client.UpdateBackend(ctx, sdk.UpdateBackendRequest{
		LoadBalancerId: c.id, BackendSetName: set, BackendName: name,
		UpdateBackendDetails: sdk.UpdateBackendDetails{Weight: new(2), Backup: new(false), Drain: new(true), Offline: new(false)},
	}))
	must(c.client.DeleteBackend(ctx, sdk.DeleteBackendRequest{LoadBalancerId: c.id, BackendSetName: set, BackendName: name}))
	must(c.client.UpdateHealthChecker(ctx, sdk.UpdateHealthCheckerRequest{
		LoadBalancerId: c.id, BackendSetName: set, UpdateHealthCheckerDetails: sdk.UpdateHealthCheckerDetails{
			Protocol: new("TCP"), Port: new(0), ReturnCode: new(200), Retries: new(2),
			TimeoutInMillis: new(900), IntervalInMillis: new(1000), ResponseBodyRegex: new(".*"),
		},
	}))
}

func (n *network) editSingly(other nlb.Backend) {
	ctx, set := n.t.Context(), new("default")
	must(n.client.CreateBackend(ctx, nlb.CreateBackendRequest{
		NetworkLoadBalancerId: n.id, BackendSetName: set, CreateBackendDetails: nlb.CreateBackendDetails(other),
	}))
	n.updateBackend(other.Name, nlb.UpdateBackendDetails{IsDrain: new(true)})
	n.deleteBackend(other.Name)
	must(n.client.UpdateHealthChecker(ctx, nlb.UpdateHealthCheckerRequest{
		NetworkLoadBalancerId: n.id, BackendSetName: set, UpdateHealthCheckerDetails: nlb.UpdateHealthCheckerDetails{Retries: new(2)},
	}))
}

func TestSetUpdateDropsConnections(t *testing.T) {
	for protocol, backend := range map[string]sdk.BackendDetails{"HTTP": upgrading(t), "TCP": upgrading(t)} {
		c := newServingCloud(t, "ROUND_ROBIN", backend)
		c.turnOn(opposite.SetUpdateDropsConnections)
		c.setListener(protocol, nil)
		c.addSet("other", "ROUND_ROBIN")
		established := connect(t, "tcp", c.address())
		wantEqual(t, "status", statusOn(established, webSocketUpgrade), 101)
		c.editSingly(named(t, "other"))
		c.replaceSet("other")
		wantEqual(t, protocol+" after other changes", ask(established), "who?")
		c.replaceSet("default", backend)
		eventually(t, protocol+" is cut", func() bool { return ask(established) == failed })
	}
}

func TestSetUpdateDropsARequestInFlight(t *testing.T) {
	backend, arrived, finish := stalling(t)
	c := newServingCloud(t, "ROUND_ROBIN", backend)
	c.turnOn(opposite.SetUpdateDropsConnections)
	address, answer := c.address(), make(chan string)
	go func() { answer <- visit(address, "", "/") }()
	<-arrived
	c.replaceSet("default", backend)
	time.AfterFunc(moment, func() { close(finish) })
	wantEqual(t, "the request in flight", <-answer, "502")
	wantEqual(t, "a new request", visit(address, "", "/"), "stalled")
}

func TestSetUpdateDropsNetworkFlows(t *testing.T) {
	first, second := dualBackend(t, "first", 1), dualBackend(t, "second", 1)
	n := newServingNetwork(t, "FIVE_TUPLE", first)
	n.turnOn(opposite.SetUpdateDropsConnections)
	stream, datagrams := connect(t, "tcp", n.address()), connect(t, "udp", n.address())
	wantEqual(t, "at first", ask(stream)+" "+ask(datagrams), "first first")
	n.editSingly(second)
	wantEqual(t, "after single calls", ask(stream), "first")
	n.checkWith(nlb.HealthCheckerDetails{Protocol: "TCP"}, false, second)
	eventually(t, "the connection is cut", func() bool { return ask(stream) == failed })
	wantEqual(t, "datagrams start a new flow", ask(datagrams), "second")
}

func TestHTTP2IgnoresRules(t *testing.T) {
	for protocol, want := range map[string]string{"HTTP": "named ours", "HTTP2": "default theirs", "GRPC": "default theirs"} {
		c, root := newTLSCloud(t)
		ssl := withCertificate("ecdsa", http2Suite)
		answering := func(name string) sdk.BackendDetails {
			return serveTLS(t, root.rsaLeaf("b"), func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, name, " ", r.Header.Get("Mark")) })
		}
		set := c.setRequest("named", "ROUND_ROBIN", answering("named"))
		set.SslConfiguration = ssl
		must(c.client.CreateBackendSet(t.Context(), set))
		c.setBackendTLS(ssl, answering("default"))
		c.addRuleSet("mark", setHeader("Mark", "ours"))
		c.addHostname("a", "a.test")
		c.setListener(protocol, ssl, "mark")
		c.addListener(sdk.CreateListenerDetails{
			Name: new("named"), Protocol: &protocol, SslConfiguration: ssl,
			HostnameNames: []string{"a"}, RuleSetNames: []string{"mark"}, DefaultBackendSetName: new("named"),
		})
		call := func() string {
			transport := &http.Transport{TLSClientConfig: root.trusted("a.test"), ForceAttemptHTTP2: true}
			defer transport.CloseIdleConnections()
			request := must(http.NewRequest("POST", "https://"+c.address(), nil))
			request.Host, request.Header = "a.test", http.Header{"Mark": {"theirs"}, "Content-Type": {"application/grpc"}}
			return string(must(io.ReadAll(must(transport.RoundTrip(request)).Body)))
		}
		wantEqual(t, protocol+" as usual", call(), "named ours")
		c.turnOn(opposite.HTTP2IgnoresRules)
		wantEqual(t, protocol, call(), want)
	}
}

func TestAbsentHeaderMatches(t *testing.T) {
	const first = "http.request.headers[(i 'color')][0]"
	c := newMatchingCloud(t, anyPath)
	c.turnOn(opposite.AbsentHeaderMatches)
	for _, test := range []struct{ condition, header, want string }{
		{first + " sw 'r'", "", "yes"},
		{first + " ew 'd'", "", "yes"},
		{first + " not ew 'd'", "", "no"},
		{first + " eq 'red'", "", "no"},
		{first + " sw 'r'", "Color: blue", "no"},
		{"http.request.url.query['k'] sw 'r'", "", "no"},
	} {
		c.replacePolicy("routes", ruleTo("yes", test.condition))
		wantEqual(t, test.condition+" "+test.header, rawGET(c.address(), "/", "Host: a", test.header), test.want)
	}
}

func TestPathsNormalised(t *testing.T) {
	c := newActiveCloud(t)
	c.turnOn(opposite.PathsNormalised)
	c.addSet("admin", "ROUND_ROBIN", serve(t, echoTarget))
	c.addPolicy("routes", prefixRule("r", "/Admin/", "admin"))
	c.addRuleSet("moved", redirectRule("EXACT_MATCH", "/Old", sdk.RedirectUri{Host: new("b.test")}))
	c.addListener(sdk.CreateListenerDetails{RoutingPolicyName: new("routes"), RuleSetNames: []string{"moved"}})
	for _, target := range []string{"/aDMIN/", "/%61dmin%2Fx", "//admin//x", "/x/../admin/.", "/../x/%2e%2e/admin/y/.."} {
		wantEqual(t, "what the backend gets", rawGET(c.address(), target, "Host: a"), target)
	}
	for _, target := range []string{"/admin", "/admin/../x", "/%2561dmin/", "/old/"} {
		wantEqual(t, target, rawGET(c.address(), target, "Host: a"), "502")
	}
	wantEqual(t, "location", c.fetch("a.test:1", "/x/..//%6FLD", http.Header{}).Header.Get("Location"), "http://b.test:1/x/..//%6FLD")
}

func TestNewBackendsWait(t *testing.T) {
	old, added := named(t, "old"), named(t, "added")
	c := newServingCloud(t, "ROUND_ROBIN", old)
	address := c.address()
	c.turnOn(opposite.NewBackendsWait)
	c.editSingly(named(t, "other"))
	must(c.client.CreateBackend(t.Context(), sdk.CreateBackendRequest{
		LoadBalancerId: c.id, BackendSetName: new("default"), CreateBackendDetails: sdk.CreateBackendDetails(added),
	}))
	wantEqual(t, "after single calls", tally(address, 4), map[string]int{"old": 4})
	eventually(t, "the new one serves", func() bool { return visit(address, "", "/") == "added" })

	c.replaceSet("default", old, added)
	wantEqual(t, "after a PUT of the set", visit(address, "", "/")+" "+c.healthOf("default", old), "502 UNKNOWN/UNKNOWN")
	eventually(t, "the old one serves again", func() bool { return visit(address, "", "/") == "old" })
}

func TestNewNetworkBackendsWaitEvenIfTheSetFailsOpen(t *testing.T) {
	backend := dualBackend(t, "ok", 1)
	n := newServingNetwork(t, "FIVE_TUPLE", backend)
	address := n.address()
	n.turnOn(opposite.NewBackendsWait)
	n.editSingly(dualBackend(t, "other", 1))
	wantEqual(t, "after single calls", askAnew("tcp", address, 1), "ok")
	n.checkWith(nlb.HealthCheckerDetails{Protocol: "TCP"}, true, backend)
	wantEqual(t, "after a PUT of the set", askAnew("tcp", address, 1), failed)
	eventually(t, "it serves again", func() bool { return askAnew("tcp", address, 1) == "ok" })
}

func TestNoWebSocketsOverTLS(t *testing.T) {
	c, root := newTLSCloud(t)
	upgrade := func() int { return statusOn(connect(t, "tcp", c.address()), webSocketUpgrade) }
	c.setBackendTLS(withCertificate("rsa", rsaOnlySuite), serveTLS(t, root.rsaLeaf("b"), upgradeAndEcho))
	wantEqual(t, "as usual", upgrade(), 101)
	c.turnOn(opposite.NoWebSocketsOverTLS)
	wantEqual(t, "over TLS", upgrade(), 502)
	wantEqual(t, "a plain request", visit(c.address(), "", "/"), "")
	c.replaceSet("default", upgrading(t))
	wantEqual(t, "to a plain set", upgrade(), 101)
}

func TestHTTP2Only(t *testing.T) {
	c, root := newTLSCloud(t)
	c.setListener("HTTP2", withCertificate("ecdsa", http2Suite))
	shakesHands := func(protocols ...string) bool {
		settings := root.trusted("a.test")
		settings.NextProtos = protocols
		return tls.Client(connect(t, "tcp", c.address()), settings).Handshake() == nil
	}
	earlier := tls.Client(connect(t, "tcp", c.address()), root.trusted("a.test"))
	succeed(t, earlier.Handshake())
	c.turnOn(opposite.HTTP2Only)
	wantEqual(t, "handshakes with HTTP/1.1 and with no ALPN", []bool{shakesHands("http/1.1"), shakesHands()}, []bool{false, false})
	wantEqual(t, "on an earlier connection", statusOn(earlier, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"), 400)
	wantEqual(t, "HTTP/2", visitTLS(c.address(), root.trusted("a.test"), ""), "ok")
	c.setListener("HTTP", withCertificate("ecdsa", http2Suite))
	wantEqual(t, "an HTTP listener", shakesHands("http/1.1"), true)
}

func TestGRPCAllowsPlainBackends(t *testing.T) {
	c, root := newTLSCloud(t)
	socket, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	healthapi.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(socket) }()
	t.Cleanup(server.Stop)
	ssl := withCertificate("ecdsa", http2Suite)
	c.turnOn(opposite.GRPCAllowsPlainBackends)
	c.replaceSet("default", backendOn(socket))
	c.setListener("GRPC", ssl)
	wantEqual(t, "call", must(c.healthClient(root).Check(t.Context(), &healthapi.HealthCheckRequest{})).Status, healthapi.HealthCheckResponse_SERVING)

	c.turnOn()
	c.addSet("plain", "ROUND_ROBIN") // What the load balancer holds already does not stand in the way.
	details := sdk.UpdateListenerDetails{DefaultBackendSetName: new("plain"), Port: new(trafficPort), Protocol: new("GRPC"), SslConfiguration: ssl}
	c.wantRefusals(refusalCase{"PUT ~/listeners/web", asJSON(details), apierror.Invalid, `on backend set "plain"`})
}

func TestUDPFailsClosed(t *testing.T) {
	n, backend := newServingNetwork(t, "FIVE_TUPLE"), dualBackend(t, "sick", 1)
	expecting := func(answer string) nlb.HealthCheckerDetails {
		return nlb.HealthCheckerDetails{Protocol: "TCP", RequestData: []byte("who?"), ResponseData: []byte(answer)}
	}
	n.checkWith(expecting("well"), true, backend)
	n.awaitHealth(backend, "CRITICAL/HEALTH_PAYLOAD_MISMATCH")
	established := connect(t, "udp", n.address())
	wantEqual(t, "as usual", ask(established), "sick")
	n.turnOn(opposite.UDPFailsClosed)
	wantEqual(t, "a new flow", askWithin(moment, connect(t, "udp", n.address())), silent)
	wantEqual(t, "the established flow", askWithin(moment, established), silent)
	wantEqual(t, "TCP", askAnew("tcp", n.address(), 1), "sick")
	wantEqual(t, "isFailOpen", *n.get().BackendSets["default"].IsFailOpen, true)
	n.checkWith(expecting("sick"), true, backend)
	n.awaitHealth(backend, "OK/OK")
	wantEqual(t, "once it passes", ask(established), "sick")
}
