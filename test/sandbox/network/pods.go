package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"

	"github.com/vishvananda/netlink"
)

// PodAddresses lists those of the Pods that there are now.
func (n *Network) PodAddresses() (addresses []netip.Addr) {
	for address := range n.pods.Range {
		addresses = append(addresses, address.(netip.Addr))
	}
	return addresses
}

// DialFromPod connects as a process in the Pod with that address would.
func (n *Network) DialFromPod(from netip.Addr, to netip.AddrPort) (connection net.Conn, err error) {
	pod, exists := n.pods.Load(from)
	if !exists {
		return nil, fmt.Errorf("no Pod has the address %s", from)
	}
	err = pod.(*PodNetwork).Within(func() (err error) {
		connection, err = net.Dial("tcp", to.String())
		return err
	})
	return connection, err
}

// ShareLoopback makes addresses on the Pod's 127.0.0.1 lead to the same ones on the sandbox's.
func (p *PodNetwork) ShareLoopback(addresses []string) error {
	return p.Within(func() error {
		for _, address := range addresses {
			if p.loopback[address] != nil {
				continue
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			p.loopback[address] = listener
			go Forward(listener, To(address)) // Another goroutine has another thread, and so dials from outside the Pod.
		}
		return nil
	})
}

// Isolate cuts a Pod off from all other Pods, or ends that. Load balancers and Nodes still reach it.
func (p *PodNetwork) Isolate(isIsolated bool) error {
	if isIsolated == p.isIsolated {
		return nil
	}
	p.isIsolated = isIsolated
	change := netlink.RouteDel
	if isIsolated {
		change = netlink.RouteAdd
	}
	return p.Within(func() error {
		link, err := netlink.LinkByName("eth0")
		if err != nil {
			return err
		}
		// Each half is more specific than the route to the whole range, and the bridge more than either.
		upperHalf := PodRange.Addr().As4()
		upperHalf[2] = 128
		return errors.Join(
			change(&netlink.Route{Dst: blockOf(BridgeAddress, 32), LinkIndex: link.Attrs().Index, Scope: netlink.SCOPE_LINK}),
			change(&netlink.Route{Dst: blockOf(PodRange.Addr(), 17), Type: syscall.RTN_BLACKHOLE}),
			change(&netlink.Route{Dst: blockOf(netip.AddrFrom4(upperHalf), 17), Type: syscall.RTN_BLACKHOLE}),
		)
	})
}

func blockOf(address netip.Addr, bits int) *net.IPNet {
	return &net.IPNet{IP: address.AsSlice(), Mask: net.CIDRMask(bits, address.BitLen())}
}
