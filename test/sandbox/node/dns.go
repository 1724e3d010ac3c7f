package node

import (
	"net"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/dns"
)

func isDNSServer(spec corev1.Container) bool { return strings.Contains(spec.Image, "coredns") }

// startDNSServer stands in for CoreDNS, whatever its Corefile says: every name has the Pod's own address.
func startDNSServer(address netip.Addr) (net.PacketConn, error) {
	return dns.Start("", func(string) []netip.Addr { return []netip.Addr{address} })
}
