package oci_test

import (
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// tcpBackend answers with its name, over TLS if it has a certificate.
func tcpBackend(t *testing.T, name string, leaf *party) sdk.BackendDetails {
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	if leaf != nil {
		socket = tls.NewListener(socket, &tls.Config{Certificates: leaf.keyPairs()})
	}
	answerWithName(t, socket, name)
	return backendOn(socket)
}

func TestTCPListenerBalancesConnections(t *testing.T) {
	heavy := tcpBackend(t, "heavy", nil)
	heavy.Weight = new(3)
	c := newServingCloud(t, "ROUND_ROBIN", tcpBackend(t, "light", nil), heavy)
	c.setListener("TCP", nil)
	wantEqual(t, "idleTimeout", *c.get().Listeners["web"].ConnectionConfiguration.IdleTimeout, 300)
	address, answers := c.address(), map[string]int{}
	for range 8 {
		answers[askAnew("tcp", address, 1)]++
	}
	wantEqual(t, "answers", answers, map[string]int{"light": 2, "heavy": 6})

	established := connect(t, "tcp", address)
	before := ask(established)
	c.replaceSet("default")
	wantEqual(t, "a new connection to an empty set", askAnew("tcp", address, 1), failed)
	wantEqual(t, "the established one", ask(established), before)
	wantHalfClose(t, established)

	c.setListener("HTTP", nil)
	wantEqual(t, "the same port as HTTP", visit(address, "", "/"), "502")
}

func TestTCPListenerWithTLS(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addAuthorities("right", root.pem())
	c.addAuthorities("wrong", newRoot("wrong").pem())
	c.setListener("TCP", withCertificate("rsa", rsaOnlySuite))
	settings := root.trusted("a.test")
	settings.NextProtos = []string{"h2", "postgresql"}
	dial := func() *tls.Conn { return tls.Client(connect(t, "tcp", c.address()), settings) }

	c.replaceSet("default", tcpBackend(t, "plain", nil))
	terminated := dial()
	wantEqual(t, "terminated, with no ALPN", ask(terminated)+terminated.ConnectionState().NegotiatedProtocol, "plain")
	wantHalfClose(t, terminated)

	secured := tcpBackend(t, "secured", root.rsaLeaf("b.test"))
	c.setBackendTLS(&sdk.SslConfigurationDetails{CertificateName: new("wrong")}, secured)
	wantEqual(t, "an untrusted backend", ask(dial()), failed)
	c.setBackendTLS(&sdk.SslConfigurationDetails{CertificateName: new("right")}, secured)
	again := dial()
	wantEqual(t, "encrypted again", ask(again), "secured")
	wantHalfClose(t, again)
}

func TestIdleTCPConnectionIsReset(t *testing.T) {
	c := newActiveCloud(t)
	c.replaceSet("default", tcpBackend(t, "ok", nil))
	c.addListener(sdk.CreateListenerDetails{Protocol: new("TCP"), ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(1))}})
	idle := connect(t, "tcp", c.address())
	succeed(t, idle.SetDeadline(time.Now().Add(patience)))
	wantEqual(t, "reset", errors.Is(errorOf(idle.Read(make([]byte, 1))), syscall.ECONNRESET), true)
}

func TestTCPListenerRefusals(t *testing.T) {
	const listeners = "POST ~/listeners"
	c := newActiveCloud(t)
	c.addHostname("shop", "shop.test")
	c.addPolicy("paths", prefixRule("all", "/", "default"))
	c.addListener(sdk.CreateListenerDetails{HostnameNames: []string{"shop"}})
	tcp := func(port int, more string) string {
		return strings.Replace(listenerJSON("l", port, more), "HTTP", "TCP", 1)
	}
	c.wantRefusals([]refusalCase{
		{listeners, tcp(1, `,"hostnameNames":["shop"]`), apierror.Invalid, "a TCP listener takes no"},
		{listeners, tcp(1, `,"routingPolicyName":"paths"`), apierror.Invalid, "a TCP listener takes no"},
		{listeners, tcp(1, `,"ruleSetNames":["headers"]`), apierror.Invalid, "a TCP listener takes no"},
		{listeners, tcp(trafficPort, ""), apierror.Invalid, "alone on its port"},
	}...)
}
