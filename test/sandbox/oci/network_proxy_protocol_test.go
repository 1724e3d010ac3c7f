package oci_test

import (
	"io"
	"net"
	"testing"
	"time"

	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
)

// sendProxyHeaders makes "main" a TCP listener. Nil leaves the field out.
func (n *network) sendProxyHeaders(enabled *bool) {
	succeed(n.t, n.updateListener(nlb.UpdateListenerDetails{Protocol: "TCP", IsPpv2Enabled: enabled}, nil))
}

func TestNetworkProxyHeaderNamesTheClientAndHasATLV(t *testing.T) {
	backend, peers := mirror(t)
	n := newServingNetwork(t, "FIVE_TUPLE", forNetwork("mirror", backend))
	inner := <-peers
	n.sendProxyHeaders(new(true))
	wantEqual(t, "read back", n.get().Listeners["main"].IsPpv2Enabled, new(true))

	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 9)}}
	client := must(dialer.Dial("tcp", n.address()))
	defer client.Close()
	port := client.LocalAddr().(*net.TCPAddr).Port
	want := "\x0d\x0a\x0d\x0a\x00\x0d\x0a\x51\x55\x49\x54\x0a\x21\x11\x00\x11\x7f\x00\x00\x09" +
		string(inner.AsSlice()) + string([]byte{byte(port >> 8), byte(port), 0x48, 0x2d}) + "\x04\x00\x02\x00\x00"
	header := make([]byte, len(want))
	succeed(t, client.SetDeadline(time.Now().Add(patience)))
	must(io.ReadFull(client, header))
	wantEqual(t, "before the client has spoken", string(header), want)
	wantEqual(t, "after the header", mirrored(t, client), "hello")

	n.sendProxyHeaders(nil)
	wantEqual(t, "after a PUT that leaves it out", mirrored(t, connect(t, "tcp", n.address())), "hello")
}

func TestOnlyAChangeOfTheProxyProtocolCutsFlows(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE", dualBackend(t, "ok", 1))
	for _, enabled := range []bool{false, true} {
		n.sendProxyHeaders(&enabled)
		established := connect(t, "tcp", n.address())
		wantEqual(t, "at first", ask(established)[:2], "ok")
		n.sendProxyHeaders(&enabled)
		wantEqual(t, "after a PUT that keeps it", ask(established)[:2], "ok")
		n.sendProxyHeaders(new(!enabled))
		eventually(t, "the connection is cut", func() bool { return ask(established) == failed })
	}
}

func TestNetworkHealthChecksSendNoProxyHeader(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	n.sendProxyHeaders(new(true))
	plain := forNetwork("plain", named(t, "plain"))
	n.checkWith(nlb.HealthCheckerDetails{Protocol: "HTTP", UrlPath: new("/")}, false, plain)
	n.awaitHealth(plain, "OK/OK")
}
