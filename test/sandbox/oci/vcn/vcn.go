// Package vcn is what load balancers need of a virtual cloud network: subnets, an interface in one,
// and the security rules that decide which traffic that interface sends and receives.
package vcn

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"sync"
)

const (
	subnetBits     = 24
	ipv6SubnetBits = 64
)

// Network gives each subnet its blocks when it is first named. It is safe for concurrent use.
type Network struct {
	mutex            sync.Mutex
	block, ipv6Block netip.Prefix
	subnets          map[string]*subnet
	hostSubnets      map[string]*subnet // Of Pods and Nodes.
	groups           map[string]Group
	joined           map[Interface][]string // The groups that each interface is in.
	sockets          map[*guardedSocket]bool
	closed           []ClosedPort
}

type subnet struct {
	Settings
	block, ipv6Block netip.Prefix
	interfaces       int
}

// Settings are what decides a subnet's traffic.
type Settings struct {
	// List is nil for a subnet of load balancers that admits everything, and for one of hosts that follows BackendPorts.
	List *SecurityList
	// BackendPorts are those that backends admit from this subnet. Nil stands for all if there is no List, and else for none.
	BackendPorts []Ports
	// Missing cuts off the hosts of a subnet from load balancers.
	Missing bool
}

// New takes an IPv4 /16 and an IPv6 /48 whose addresses are all local.
func New(block, ipv6Block netip.Prefix) *Network {
	return &Network{
		block: block, ipv6Block: ipv6Block,
		subnets: map[string]*subnet{}, hostSubnets: map[string]*subnet{},
		groups: map[string]Group{}, joined: map[Interface][]string{}, sockets: map[*guardedSocket]bool{},
	}
}

// AddHostSubnet makes a subnet of backends. It has no IPv6.
func (n *Network) AddHostSubnet(id string, block netip.Prefix) {
	n.change(func() { n.hostSubnets[id] = &subnet{block: block} })
}

// Blocks returns the IPv4 blocks that hold every subnet.
func (n *Network) Blocks() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	blocks := []string{n.block.String()}
	for _, home := range n.hostSubnets {
		if !home.Missing {
			blocks = append(blocks, home.block.String())
		}
	}
	slices.Sort(blocks)
	return blocks
}

// BlocksOf returns a subnet's addresses.
func (n *Network) BlocksOf(subnetID string) (ipv4, ipv6 netip.Prefix) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	found := n.subnet(subnetID)
	return found.block, found.ipv6Block
}

func (n *Network) subnet(id string) *subnet {
	if home, holdsHosts := n.hostSubnets[id]; holdsHosts {
		return home
	}
	if n.subnets[id] == nil {
		ipv4, ipv6 := n.block.Addr().As4(), n.ipv6Block.Addr().As16()
		ipv4[2] = byte(len(n.subnets))
		binary.BigEndian.PutUint16(ipv6[6:], uint16(len(n.subnets)))
		n.subnets[id] = &subnet{
			block:     netip.PrefixFrom(netip.AddrFrom4(ipv4), subnetBits),
			ipv6Block: netip.PrefixFrom(netip.AddrFrom16(ipv6), ipv6SubnetBits),
		}
	}
	return n.subnets[id]
}

// Attach gives a load balancer an interface. A full subnet gives its IPv4 addresses out again.
func (n *Network) Attach(subnetID string) Interface {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	home := n.subnet(subnetID)
	ipv4, ipv6 := home.block.Addr().As4(), home.ipv6Block.Addr().As16()
	// OCI keeps the first two addresses of a subnet, and the last.
	ipv4[3] = byte(2 + home.interfaces%253)
	binary.BigEndian.PutUint32(ipv6[12:], uint32(2+home.interfaces))
	home.interfaces++
	return Interface{netip.AddrFrom4(ipv4), netip.AddrFrom16(ipv6), n, subnetID}
}
