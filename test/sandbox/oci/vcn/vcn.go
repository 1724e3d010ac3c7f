// Package vcn is what load balancers need of a virtual cloud network: subnets, an address in one
// to reach backends from, and security rules that may drop that traffic.
package vcn

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
)

const subnetBits = 24

// Network gives each subnet its block when it is first named. It is safe for concurrent use.
type Network struct {
	mutex   sync.Mutex
	block   netip.Prefix
	subnets map[string]*subnet
	closed  []ClosedPort
}

type subnet struct {
	block      netip.Prefix
	interfaces int
}

// ClosedPort is a port that no security rule lets load balancers reach.
type ClosedPort struct {
	Port uint16 `json:"port"`
	// SubnetID is empty for the load balancers of every subnet.
	SubnetID string `json:"subnetId,omitempty"`
}

// New takes a /16 whose addresses are all local.
func New(block netip.Prefix) *Network {
	return &Network{block: block, subnets: map[string]*subnet{}}
}

// BlockOf returns a subnet's addresses.
func (n *Network) BlockOf(subnetID string) netip.Prefix {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.subnet(subnetID).block
}

func (n *Network) subnet(id string) *subnet {
	if n.subnets[id] == nil {
		first := n.block.Addr().As4()
		first[2] = byte(len(n.subnets))
		n.subnets[id] = &subnet{block: netip.PrefixFrom(netip.AddrFrom4(first), subnetBits)}
	}
	return n.subnets[id]
}

// Close drops new connections to a port, until OpenAll.
func (n *Network) Close(port ClosedPort) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.closed = append(n.closed, port)
}

// OpenAll undoes every Close.
func (n *Network) OpenAll() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.closed = nil
}

func (n *Network) isClosed(subnetID string, port uint16) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Contains(n.closed, ClosedPort{Port: port}) || slices.Contains(n.closed, ClosedPort{port, subnetID})
}

// Interface is a load balancer's address in its subnet. A full subnet gives its addresses out again.
type Interface struct {
	Address  netip.Addr
	network  *Network
	subnetID string
}

// Attach gives a load balancer an interface.
func (n *Network) Attach(subnetID string) Interface {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	home := n.subnet(subnetID)
	address := home.block.Addr().As4()
	// OCI keeps the first two addresses of a subnet, and the last.
	address[3] = byte(2 + home.interfaces%253)
	home.interfaces++
	return Interface{netip.AddrFrom4(address), n, subnetID}
}

// Dial connects to a backend from the interface. To a closed port it gets no answer until ctx ends.
func (i Interface) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if target, err := netip.ParseAddrPort(address); err == nil && i.network.isClosed(i.subnetID, target.Port()) {
		<-ctx.Done()
		return nil, &net.OpError{Op: "dial", Net: network, Err: ctx.Err()}
	}
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: i.Address.AsSlice()}}
	if network == "udp" {
		dialer.LocalAddr = &net.UDPAddr{IP: i.Address.AsSlice()}
	}
	return dialer.DialContext(ctx, network, address)
}
