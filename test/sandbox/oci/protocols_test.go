package oci_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthapi "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"troupe/test/sandbox/oci/apierror"
)

func TestHTTP2IsOfferedOnlyByItsListener(t *testing.T) {
	c, root := newTLSCloud(t)
	c.setListener("HTTP", withCertificate("ecdsa", http2Suite))
	response, _ := getOverTLS(c.address(), root.trusted("a.test"), "")
	wantEqual(t, "protocol of an HTTP listener", response.Proto, "HTTP/1.1")

	c.setListener("HTTP2", withCertificate("ecdsa", http2Suite))
	response, _ = getOverTLS(c.address(), root.trusted("a.test"), "")
	wantEqual(t, "protocol of an HTTP2 listener", response.Proto, "HTTP/2.0")
	older := must(tls.Dial("tcp", c.address(), root.trusted("a.test")))
	defer older.Close()
	wantEqual(t, "answer to a client without ALPN", statusOn(older, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"), 200)
}

func statusOn(connection net.Conn, request string) int {
	must(io.WriteString(connection, request))
	return must(http.ReadResponse(bufio.NewReader(connection), nil)).StatusCode
}

func TestHTTP2ListenersShareAPolicyAndSeeTheAuthorityAsHost(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addSet("shop", "ROUND_ROBIN", serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, " ", r.Host) }))
	rule := prefixRule("shop", "", "shop")
	rule.Condition = new("http.request.headers[(i 'host')][0] sw 'shop.'")
	c.addPolicy("routes", rule)
	must(c.client.DeleteListener(t.Context(), sdk.DeleteListenerRequest{LoadBalancerId: c.id, ListenerName: new("web")}))
	for _, name := range []string{"a", "b"} {
		c.addHostname(name, "*."+name)
		c.addListener(sdk.CreateListenerDetails{
			Name: &name, HostnameNames: []string{name}, RoutingPolicyName: new("routes"),
			Protocol: new("HTTP2"), SslConfiguration: withCertificate("ecdsa", http2Suite),
		})
	}
	for host, want := range map[string]string{"shop.a": "HTTP/1.1 shop.a", "shop.b:8": "HTTP/1.1 shop.b:8", "blog.b": "ok"} {
		wantEqual(t, host, visitTLS(c.address(), root.trusted("a.test"), host), want)
	}
}

// upgrading is a backend that agrees to any upgrade, and then echoes.
func upgrading(t *testing.T) sdk.BackendDetails { return serve(t, upgradeAndEcho) }

func upgradeAndEcho(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		return
	}
	connection, _, _ := http.NewResponseController(w).Hijack()
	defer connection.Close()
	fmt.Fprintf(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", r.Header.Get("Upgrade"))
	_, _ = io.Copy(connection, connection)
}

func TestWebSocketsPassAndCleartextHTTP2DoesNot(t *testing.T) {
	c, root := newTLSCloud(t)
	c.replaceSet("default", upgrading(t))
	upgradeTo := func(protocol string) string {
		return "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: " + protocol + "\r\n\r\n"
	}
	wantEcho := func(connection net.Conn) {
		defer connection.Close()
		wantEqual(t, "status of a WebSocket upgrade", statusOn(connection, upgradeTo("websocket")), 101)
		must(io.WriteString(connection, "ping\n"))
		wantEqual(t, "echo", must(bufio.NewReader(connection).ReadString('\n')), "ping\n")
	}
	for request, want := range map[string]int{upgradeTo("h2c"): 200, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n": 400} {
		connection := must(net.Dial("tcp", c.address()))
		wantEqual(t, request, statusOn(connection, request), want)
		connection.Close()
	}
	wantEcho(must(net.Dial("tcp", c.address())))
	c.setListener("HTTP2", withCertificate("ecdsa", http2Suite))
	wantEcho(must(tls.Dial("tcp", c.address(), root.trusted("a.test"))))
}

// newGRPCCloud has a GRPC listener before a server of the standard health service.
func newGRPCCloud(t *testing.T) (c *cloud, root *party, service *health.Server) {
	c, root = newTLSCloud(t)
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer(grpc.Creds(credentials.NewServerTLSFromCert(&root.ecdsaLeaf("pod").keyPairs()[0])))
	service = health.NewServer()
	healthapi.RegisterHealthServer(server, service)
	go func() { _ = server.Serve(socket) }()
	t.Cleanup(server.Stop)
	c.addAuthorities("ca", root.pem())
	c.setBackendTLS(&sdk.SslConfigurationDetails{CertificateName: new("ca"), CipherSuiteName: new(http2Suite)}, backendOn(socket))
	c.setListener("GRPC", withCertificate("ecdsa", http2Suite))
	return c, root, service
}

func (c *cloud) healthClient(root *party) healthapi.HealthClient {
	connection := must(grpc.NewClient(c.address(), grpc.WithTransportCredentials(credentials.NewTLS(root.trusted("a.test"))), grpc.WithNoProxy()))
	c.t.Cleanup(func() { connection.Close() })
	return healthapi.NewHealthClient(connection)
}

func TestGRPC(t *testing.T) {
	c, root, service := newGRPCCloud(t)
	client, whole := c.healthClient(root), &healthapi.HealthCheckRequest{}
	wantEqual(t, "unary call", must(client.Check(t.Context(), whole)).Status, healthapi.HealthCheckResponse_SERVING)
	_, err := client.Check(t.Context(), &healthapi.HealthCheckRequest{Service: "absent"})
	wantEqual(t, "the backend's error", status.Code(err), codes.NotFound)

	stream := must(client.Watch(t.Context(), whole))
	wantEqual(t, "first of a stream", must(stream.Recv()).Status, healthapi.HealthCheckResponse_SERVING)
	service.Shutdown()
	wantEqual(t, "second of a stream", must(stream.Recv()).Status, healthapi.HealthCheckResponse_NOT_SERVING)

	c.setListener("HTTP2", withCertificate("ecdsa", http2Suite))
	wantEqual(t, "through an HTTP2 listener", status.Code(errorOf(client.Check(t.Context(), whole))), codes.Unavailable)
}

func TestGRPCListenerTakesNothingElse(t *testing.T) {
	c, root, _ := newGRPCCloud(t)
	c.setBackendTLS(withCertificate("ca", http2Suite), secure(t, root.ecdsaLeaf("pod")))
	wantEqual(t, "a GET", visitTLS(c.address(), root.trusted("a.test"), ""), "502")

	c.addSet("plain", "ROUND_ROBIN")
	c.addPolicy("mixed", prefixRule("all", "/", "plain"))
	c.addPolicy("secure", prefixRule("all", "/", "default"))
	ssl := withCertificate("ecdsa", http2Suite)
	c.addListener(sdk.CreateListenerDetails{
		Name: new("routed"), Port: new(trafficPort + 1), Protocol: new("GRPC"), SslConfiguration: ssl, RoutingPolicyName: new("secure"),
	})
	listener := func(more string) string {
		return strings.Replace(listenerJSON("l", 1, `,"sslConfiguration":`+asJSON(ssl)+more), "HTTP", "GRPC", 1)
	}
	toPlain := strings.NewReplacer(`"default"`, `"plain"`).Replace
	c.wantRefusals([]refusalCase{
		{"POST ~/listeners", toPlain(listener("")), apierror.Invalid, `on backend set "plain"`},
		{"POST ~/listeners", listener(`,"routingPolicyName":"mixed"`), apierror.Invalid, `on backend set "plain"`},
		{"PUT ~/routingPolicies/secure", `{"rules":[` + ruleJSON("r", anyPath, toPlain(forward)) + `]}`, apierror.Invalid, `on backend set "plain"`},
		{"PUT ~/routingPolicies/secure", `{"rules":[` + ruleJSON("r", anyPath) + `]}`, apierror.Invalid, "exactly one action"},
		{"PUT ~/backendSets/default", `{"policy":"IP_HASH","healthChecker":{"protocol":"TCP"},"backends":[]}`, apierror.Invalid, `on backend set "default"`},
	}...)
}
