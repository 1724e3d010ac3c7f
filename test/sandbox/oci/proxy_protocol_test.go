package oci_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const version2Length = 28

// sendProxyHeaders makes "web" a TCP listener that leads to the set.
func (c *cloud) sendProxyHeaders(version int, set string, ssl *sdk.SslConfigurationDetails) {
	must(c.client.UpdateListener(c.t.Context(), sdk.UpdateListenerRequest{
		LoadBalancerId: c.id, ListenerName: new("web"), UpdateListenerDetails: sdk.UpdateListenerDetails{
			DefaultBackendSetName: &set, Port: new(trafficPort), Protocol: new("TCP"), SslConfiguration: ssl,
			ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(300)), BackendTcpProxyProtocolVersion: &version},
		},
	}))
}

// mirror is a backend that sends back whatever it gets. It reports where its first connection came from.
func mirror(t *testing.T) (sdk.BackendDetails, chan netip.Addr) {
	socket, peers := must(net.Listen("tcp", "127.0.0.1:0")), make(chan netip.Addr, 1)
	t.Cleanup(func() { socket.Close() })
	go func() {
		for connection, err := socket.Accept(); err == nil; connection, err = socket.Accept() {
			if len(peers) == 0 {
				peers <- netip.MustParseAddrPort(connection.RemoteAddr().String()).Addr()
			}
			go func() {
				defer connection.Close()
				_, _ = io.Copy(connection, connection)
			}()
		}
	}()
	return backendOn(socket), peers
}

// mirrored returns all that a mirror has got from the connection, on which "hello" is sent.
func mirrored(t *testing.T, connection net.Conn) string {
	succeed(t, connection.SetDeadline(time.Now().Add(patience)))
	must(io.WriteString(connection, "hello"))
	succeed(t, connection.(interface{ CloseWrite() error }).CloseWrite())
	return string(must(io.ReadAll(connection)))
}

// afterHeader takes a version 2 header off each connection, and drops one that has none.
type afterHeader struct{ net.Listener }

func (s afterHeader) Accept() (net.Conn, error) {
	for {
		connection, err := s.Listener.Accept()
		if err != nil {
			return nil, err
		}
		header := make([]byte, version2Length)
		if errorOf(io.ReadFull(connection, header)) == nil && strings.Contains(string(header), "QUIT") {
			return connection, nil
		}
		connection.Close()
	}
}

// behindHeader answers HTTP with its name, over TLS if it has a certificate.
func behindHeader(t *testing.T, name string, leaf *party) sdk.BackendDetails {
	var socket net.Listener = afterHeader{must(net.Listen("tcp", "127.0.0.1:0"))}
	if leaf != nil {
		socket = tls.NewListener(socket, &tls.Config{Certificates: leaf.keyPairs()})
	}
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) })}
	go func() { _ = server.Serve(socket) }()
	t.Cleanup(func() { server.Close() })
	return backendOn(socket)
}

func TestProxyHeaderNamesTheClientAndTheInnerAddress(t *testing.T) {
	backend, peers := mirror(t)
	c := newServingCloud(t, "ROUND_ROBIN", backend)
	inner := <-peers
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 9)}}
	for version, headerFor := range map[int]func(port int) string{
		1: func(port int) string { return fmt.Sprintf("PROXY TCP4 127.0.0.9 %s %d 18477\r\n", inner, port) },
		2: func(port int) string {
			return "\x0d\x0a\x0d\x0a\x00\x0d\x0a\x51\x55\x49\x54\x0a\x21\x11\x00\x0c\x7f\x00\x00\x09" +
				string(inner.AsSlice()) + string([]byte{byte(port >> 8), byte(port), 0x48, 0x2d})
		},
	} {
		c.sendProxyHeaders(version, "default", nil)
		wantEqual(t, "the version read back", c.get().Listeners["web"].ConnectionConfiguration.BackendTcpProxyProtocolVersion, &version)
		client := must(dialer.Dial("tcp", c.address()))
		wantEqual(t, fmt.Sprint("version ", version), mirrored(t, client), headerFor(client.LocalAddr().(*net.TCPAddr).Port)+"hello")
		client.Close()
	}
	c.setListener("TCP", nil)
	wantEqual(t, "after a PUT that leaves it out", mirrored(t, connect(t, "tcp", c.address())), "hello")
}

func TestProxyHeaderDoesNotWaitForTheClient(t *testing.T) {
	backend, _ := mirror(t)
	c := newServingCloud(t, "ROUND_ROBIN", backend)
	c.sendProxyHeaders(2, "default", nil)
	client := connect(t, "tcp", c.address())
	succeed(t, client.SetDeadline(time.Now().Add(patience)))
	succeed(t, errorOf(io.ReadFull(client, make([]byte, version2Length))))
}

func TestProxyHeaderComesBeforeTLSToTheBackend(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addAuthorities("ca", root.pem())
	c.putSet(sdk.UpdateBackendSetDetails{
		SslConfiguration: &sdk.SslConfigurationDetails{CertificateName: new("ca")},
		HealthChecker:    &sdk.HealthCheckerDetails{Protocol: new("TCP"), IsForcePlainText: new(true)},
	}, behindHeader(t, "secured", root.rsaLeaf("b.test")))
	c.sendProxyHeaders(2, "default", withCertificate("rsa", rsaOnlySuite))
	wantEqual(t, "answer", visitTLS(c.address(), root.trusted("a.test"), ""), "secured")
}

func TestHealthChecksSendNoProxyHeader(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN")
	c.sendProxyHeaders(2, "default", nil)
	plain, expecting := named(t, "plain"), behindHeader(t, "expecting", nil)
	c.checkWith(quickCheck("/"), plain, expecting)
	c.awaitHealth(plain, "OK/OK")
	eventually(t, "the backend that wants a header fails", func() bool { return strings.HasPrefix(c.healthOf("default", expecting), "CRITICAL") })
}

func TestProxyProtocolRefusals(t *testing.T) {
	const listeners = "POST ~/listeners"
	with := func(protocol, fields string) string {
		return strings.Replace(listenerJSON("l", 1, `,"connectionConfiguration":{"idleTimeout":60,`+fields+`}`), "HTTP", protocol, 1)
	}
	const version, options = `"backendTcpProxyProtocolVersion":`, `"backendTcpProxyProtocolOptions":["PP2_TYPE_AUTHORITY"]`
	newActiveCloud(t).wantRefusals([]refusalCase{
		{listeners, with("HTTP", version+"2"), apierror.Invalid, "only a TCP listener"},
		{listeners, with("TCP", version+"0"), apierror.Invalid, "between 1 and 2"},
		{listeners, with("TCP", version+"3"), apierror.Invalid, "between 1 and 2"},
		{listeners, with("TCP", version+"2,"+options), apierror.NotImplemented, "PROXY protocol options"},
	}...)
	n := newServingNetwork(t, "FIVE_TUPLE")
	must(n.tryAddSet("spare"))
	for _, protocol := range []string{"UDP", "TCP_AND_UDP"} {
		n.wantRefusals(refusalCase{listeners, networkListenerJSON(protocol, 1, "spare", `,"isPpv2Enabled":true`), apierror.Invalid, "only a TCP listener"})
	}
}

func TestSwitchBetweenHTTPAndTCPFailsNoNewConnection(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			c, root := newTLSCloud(t)
			address := c.address()
			var ssl *sdk.SslConfigurationDetails
			var leaf *party
			ask := func() string { return visit(address, "", "/") }
			if scheme == "https" {
				ssl, leaf = withCertificate("ecdsa", modernSuite), root.ecdsaLeaf("a.test")
				ask = func() string { return visitTLS(address, root.trusted("a.test"), "") }
			}
			c.addSet("passed", "ROUND_ROBIN", behindHeader(t, "passed", leaf))
			c.setListener("HTTP", ssl)
			answers := make(chan map[string]bool, 1)
			go func() { answers <- distinctAnswers(ask) }()
			for len(answers) == 0 {
				c.sendProxyHeaders(2, "passed", nil)
				c.setListener("HTTP", ssl)
			}
			wantEqual(t, "answers", <-answers, map[string]bool{"ok": true, "passed": true})
		})
	}
}

func distinctAnswers(ask func() string) map[string]bool {
	answers := map[string]bool{}
	for range 300 {
		answers[ask()] = true
	}
	return answers
}

func TestHTTPConnectionGetsOnlyItsFirstAnswerOnceThePortIsTCP(t *testing.T) {
	c, root := newTLSCloud(t)
	c.setListener("HTTP", withCertificate("ecdsa", modernSuite))
	early := must(tls.Dial("tcp", c.address(), root.trusted("a.test")))
	defer early.Close()
	succeed(t, early.SetDeadline(time.Now().Add(patience)))
	c.setListener("TCP", nil)
	ask := func() string {
		_, _ = io.WriteString(early, "GET / HTTP/1.1\r\nHost: a\r\n\r\n") // The read fails too.
		response, err := http.ReadResponse(bufio.NewReader(early), nil)
		if err != nil {
			return failed
		}
		return string(must(io.ReadAll(response.Body)))
	}
	wantEqual(t, "answers", []string{ask(), ask()}, []string{"ok", failed})
}
