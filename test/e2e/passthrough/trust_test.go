package passthrough

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	. "troupe/test/sandbox/sandboxtest"
)

// Each site has its own authority, so the other's certificate would fail the request.
func TestGatewaysWithOnePortAndHostKeepTheirOwnRoutes(t *testing.T) {
	s := Shared(t)
	public, private := openShop(s), openSite(s, "private", "admin", AtProxy)
	private.AwaitPassedThrough(80, 443)
	public.expectEveryWay("/shop", "shop")
	public.expectEveryWay("/admin", "404")
	private.expectEveryWay("/admin", "admin")
	private.expectEveryWay("/shop", "404")
}

// No OCI listener overwrites the header here, and the request does come from a trusted subnet.
func TestClientCannotUseAnotherGatewaysMark(t *testing.T) {
	s := Shared(t)
	public, private := openShop(s), openSite(s, "private", "admin", "placement: Direct")
	private.AwaitAnswer(Traced{Request: GET("/admin")}, ViaOCI("admin"))
	mark := private.Send(GET("/admin")).SeenHeaders.Get(markHeader)
	// The proxy does serve that table, to requests that come through its Gateway.
	s.ApplyConfig("private", "placement: Proxy")
	private.AwaitAnswer(Traced{Request: GET("/admin")}, ViaProxy("admin"))

	public.expectEveryWay("/admin", "404", markHeader, mark)
	for _, request := range public.everyWay("/shop", markHeader, mark) {
		public.ExpectAnswer(Traced{Request: request}, ViaProxy("shop"))
	}
}

// forgedRequest has a PROXY v2 header from 192.0.2.7:12345 to 10.1.0.2:80.
const forgedRequest = "\r\n\r\n\x00\r\nQUIT\n\x21\x11\x00\x0c" + "\xc0\x00\x02\x07" + "\x0a\x01\x00\x02" + "\x30\x39\x00\x50" +
	"GET /shop HTTP/1.1\r\nHost: " + ShopHost + "\r\nConnection: close\r\n\r\n"

// sendForged returns all that comes back before the connection is closed.
func sendForged(s *Scenario, dialer net.Dialer, address string) string {
	s.Helper()
	connection, err := dialer.Dial("tcp", address)
	s.Must(err)
	defer connection.Close()
	s.Must(connection.SetDeadline(time.Now().Add(Patience)))
	_, _ = io.WriteString(connection, forgedRequest) // The proxy may have closed it already.
	reply, err := io.ReadAll(connection)
	s.Must(Expect(!errors.Is(err, os.ErrDeadlineExceeded), "%s has kept the connection open", address))
	return string(reply)
}

func TestProxyTakesAHeaderOnlyFromTheLoadBalancersSubnet(t *testing.T) {
	s := Shared(t)
	g := openShop(s)
	pod := netip.MustParseAddr(List(s.Fixture, kube.Pods, "app=shop")[0].Status.PodIP)
	// This suite names one subnet, which therefore has the first block.
	inSubnet := net.Dialer{LocalAddr: &net.TCPAddr{IP: network.SubnetRange.Addr().Next().AsSlice()}}
	for _, address := range g.proxyAddresses(80) {
		reply := sendForged(s, inSubnet, address)
		s.Must(Expect(strings.HasPrefix(reply, "HTTP/1.1 200"), "the same bytes from the subnet got %q", reply))

		fromPod, err := s.Sandbox.Tunnel(pod, netip.MustParseAddrPort(address))
		s.Must(err)
		s.Must(Equal("reply to a Pod", sendForged(s, net.Dialer{}, fromPod), ""))
	}
}
