package oci_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"testing"
	"time"

	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
)

const (
	patience = 10 * time.Second
	silent   = "silent"
)

var transports = []string{"tcp", "udp"}

// answerWithName answers each read with the name, and a half-close with "bye".
func answerWithName(t *testing.T, socket net.Listener, name string) {
	t.Cleanup(func() { socket.Close() })
	converse := func(connection net.Conn) {
		defer connection.Close()
		for errorOf(connection.Read(make([]byte, 64))) == nil {
			fmt.Fprint(connection, name)
		}
		fmt.Fprint(connection, "bye")
	}
	go func() {
		for connection, err := socket.Accept(); err == nil; connection, err = socket.Accept() {
			go converse(connection)
		}
	}()
}

// dualBackend answers with its name over TCP and UDP. It has an address to itself, so the port is free for both.
func dualBackend(t *testing.T, name string, weight int) nlb.Backend {
	ip := fmt.Sprintf("127.79.0.%d", 1+cloudCount.Add(1)%254)
	address := net.JoinHostPort(ip, strconv.Itoa(trafficPort))
	answerWithName(t, must(net.Listen("tcp", address)), name)
	socket := must(net.ListenPacket("udp", address))
	t.Cleanup(func() { socket.Close() })
	go func() {
		buffer := make([]byte, 64)
		for _, from, err := socket.ReadFrom(buffer); err == nil; _, from, err = socket.ReadFrom(buffer) {
			_, _ = socket.WriteTo([]byte(name), from)
		}
	}()
	return nlb.Backend{Name: &name, IpAddress: &ip, Port: new(trafficPort), Weight: &weight}
}

func (n *network) address() string {
	return net.JoinHostPort(*n.get().IpAddresses[1].IpAddress, strconv.Itoa(trafficPort))
}

func connect(t *testing.T, transport, address string) net.Conn {
	connection := must(net.Dial(transport, address))
	t.Cleanup(func() { connection.Close() })
	return connection
}

// ask returns the answer, or failed, or silent.
func ask(connection net.Conn) string { return askWithin(patience, connection) }

func askWithin(wait time.Duration, connection net.Conn) string {
	_ = connection.SetDeadline(time.Now().Add(wait))
	_, _ = connection.Write([]byte("who?")) // The read fails too.
	buffer := make([]byte, 64)
	length, err := connection.Read(buffer)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return silent
	case err != nil:
		return failed
	}
	return string(buffer[:length])
}

// askAnew asks on a new flow from 127.0.0.host.
func askAnew(transport, address string, host byte) string {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
	if transport == "udp" {
		dialer.LocalAddr = &net.UDPAddr{IP: net.IPv4(127, 0, 0, host)}
	}
	connection, err := dialer.Dial(transport, address)
	if err != nil {
		return failed
	}
	defer connection.Close()
	return ask(connection)
}

func wantHalfClose(t *testing.T, connection net.Conn) {
	t.Helper()
	succeed(t, connection.(interface{ CloseWrite() error }).CloseWrite())
	succeed(t, connection.SetDeadline(time.Now().Add(patience)))
	rest, err := io.ReadAll(connection)
	wantEqual(t, "after a half-close", fmt.Sprint(string(rest), err), "bye<nil>")
}

func TestFiveTupleFollowsTheWeights(t *testing.T) {
	address := newServingNetwork(t, "FIVE_TUPLE", dualBackend(t, "light", 1), dualBackend(t, "heavy", 3)).address()
	for _, transport := range transports {
		answers := map[string]int{}
		for range 400 {
			answers[askAnew(transport, address, 1)]++
		}
		// The kernel picks the ports. 50 is over five standard deviations.
		if light := answers["light"]; light < 100-50 || light > 100+50 || answers["heavy"] != 400-light {
			t.Errorf("%s: got %v, want about 100 light and 300 heavy", transport, answers)
		}
	}
}

func TestShorterTuplesIgnoreThePort(t *testing.T) {
	for policy, ignoresProtocol := range map[nlb.NetworkLoadBalancingPolicyEnum]bool{"TWO_TUPLE": true, "THREE_TUPLE": false} {
		address := newServingNetwork(t, policy, dualBackend(t, "a", 1), dualBackend(t, "b", 1), dualBackend(t, "c", 1)).address()
		reached, protocolsAgree := map[string]bool{}, true
		for host := byte(1); host <= 40; host++ {
			first := askAnew("tcp", address, host)
			wantEqual(t, "from another port", askAnew("tcp", address, host), first)
			reached[first], protocolsAgree = true, protocolsAgree && askAnew("udp", address, host) == first
		}
		wantEqual(t, "backends reached", reached, map[string]bool{"a": true, "b": true, "c": true})
		wantEqual(t, string(policy)+" ignores the protocol", protocolsAgree, ignoresProtocol)
	}
}

func TestFlowsSurviveDrainAndRemovalButNotOffline(t *testing.T) {
	first, second, third := dualBackend(t, "first", 1), dualBackend(t, "second", 1), dualBackend(t, "third", 1)
	second.IsBackup, third.IsOffline = new(true), new(true)
	n := newServingNetwork(t, "FIVE_TUPLE", first, second, third)
	flows := func() []net.Conn { return []net.Conn{connect(t, "tcp", n.address()), connect(t, "udp", n.address())} }
	wantAnswers := func(when string, flows []net.Conn, want ...string) {
		t.Helper()
		wantEqual(t, when, []string{ask(flows[0]), ask(flows[1])}, want)
	}
	older := flows()
	wantAnswers("at first", older, "first", "first")
	n.updateBackend(first.Name, nlb.UpdateBackendDetails{IsDrain: new(true)})
	newer := flows()
	wantAnswers("new flows after a drain", newer, "second", "second")
	wantAnswers("old flows after a drain", older, "first", "first")
	n.deleteBackend(first.Name)
	n.updateBackend(third.Name, nlb.UpdateBackendDetails{})
	wantAnswers("after removal", older, "first", "first")
	wantHalfClose(t, older[0])

	n.updateBackend(second.Name, nlb.UpdateBackendDetails{IsOffline: new(true)})
	eventually(t, "the offline backend's connection is cut", func() bool { return ask(newer[0]) == failed })
	wantEqual(t, "the offline backend's datagrams", ask(newer[1]), "third")
}

func TestEmptyNetworkSetResetsAndDrops(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	wantEqual(t, "TCP", askAnew("tcp", n.address(), 1), failed)
	datagrams := connect(t, "udp", n.address())
	wantEqual(t, "UDP", askWithin(50*time.Millisecond, datagrams), silent)
	added := dualBackend(t, "added", 1)
	must(n.client.CreateBackend(t.Context(), nlb.CreateBackendRequest{
		NetworkLoadBalancerId: n.id, BackendSetName: new("default"),
		CreateBackendDetails: nlb.CreateBackendDetails{IpAddress: added.IpAddress, Port: added.Port},
	}))
	wantEqual(t, "UDP, once there is a backend", ask(datagrams), "added")
}

func TestNetworkListenerCarriesOnlyItsProtocols(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE", dualBackend(t, "ok", 1))
	answers := func(address string) []string { return []string{askAnew("tcp", address, 1), askAnew("udp", address, 1)} }
	private := net.JoinHostPort(*n.get().IpAddresses[0].IpAddress, strconv.Itoa(trafficPort))
	wantEqual(t, "on the private address", answers(private), []string{"ok", "ok"})
	succeed(t, n.updateListener(nlb.UpdateListenerDetails{Protocol: "UDP"}, nil))
	wantEqual(t, "UDP", answers(n.address()), []string{failed, "ok"})
	succeed(t, n.updateListener(nlb.UpdateListenerDetails{Protocol: "TCP"}, nil))
	wantEqual(t, "TCP", answers(n.address()), []string{"ok", failed})

	established := connect(t, "tcp", n.address())
	wantEqual(t, "before deletion", ask(established), "ok")
	n.deleteListener()
	eventually(t, "the deleted listener's connection is cut", func() bool { return ask(established) == failed })
}
