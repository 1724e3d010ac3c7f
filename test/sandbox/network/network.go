// Package network wires up the sandbox's network namespace, and one more for each Pod.
// There is no default route, so nothing can leave.
package network

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"sync"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"
)

// The address plan. "Public" addresses come from ranges that the internet does not route.
var (
	PodRange      = netip.MustParsePrefix("10.244.0.0/16")
	ServiceRange  = netip.MustParsePrefix("10.96.0.0/16")
	NodeRange     = netip.MustParsePrefix("10.0.10.0/24")
	PrivateRange  = netip.MustParsePrefix("10.0.20.0/24")
	PublicRange   = netip.MustParsePrefix("203.0.113.0/24")
	SubnetRange   = netip.MustParsePrefix("10.1.0.0/16")
	ReservedRange = netip.MustParsePrefix("198.51.100.0/28")
	// SparePublicRange serves load balancers once PublicRange has run out.
	SparePublicRange = netip.MustParsePrefix("100.64.0.0/20")
	// StandInRange is for backends that are not Pods: one socket can answer for them all.
	StandInRange = netip.MustParsePrefix("198.18.0.0/15")
	// BridgeAddress is the bridge's own, and the Pods' gateway.
	BridgeAddress = PodRange.Addr().Next()

	localRanges = []netip.Prefix{PublicRange, SparePublicRange, PrivateRange, ReservedRange, SubnetRange, StandInRange, NodeRange}
)

// Network is the bridge that joins Pods to the sandbox's namespace.
type Network struct {
	bridge *netlink.Bridge

	mutex       sync.Mutex
	lastAddress netip.Addr
	pods        sync.Map // Each *PodNetwork that there is now, by its address.
}

// SetUp configures the current network namespace, which must be a fresh one.
func SetUp() (*Network, error) {
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return nil, err
	}
	// On loopback a whole prefix becomes local, so a load balancer or a Node can listen on any address in it.
	if err := bringUp(loopback, localRanges...); err != nil {
		return nil, err
	}
	if err := setUpIPv6(loopback); err != nil {
		log.Printf("IPv6 addresses will carry no traffic: %v", err) // All else works on a kernel that lacks it.
	}
	attributes := netlink.NewLinkAttrs()
	attributes.Name = "pods"
	// Otherwise a bridge borrows a port's MAC address, and changes it when that Pod goes.
	attributes.HardwareAddr = net.HardwareAddr{0x02, 0, 0, 0, 0, 0x01}
	bridge := &netlink.Bridge{LinkAttrs: attributes}
	if err := netlink.LinkAdd(bridge); err != nil {
		return nil, fmt.Errorf("adding a bridge: %w", err)
	}
	return &Network{bridge: bridge, lastAddress: BridgeAddress}, bringUp(bridge, onPodRange(BridgeAddress))
}

// PodNetwork is one Pod's network namespace.
type PodNetwork struct {
	Address    netip.Addr
	namespace  netns.NsHandle
	network    *Network // Nil if it is not plugged in.
	isIsolated bool
	loopback   map[string]net.Listener // By address.
}

// AddPod makes a namespace with a new address on the bridge.
func (n *Network) AddPod() (*PodNetwork, error) {
	address, err := n.nextAddress()
	if err != nil {
		return nil, err
	}
	pod := &PodNetwork{Address: address, loopback: map[string]net.Listener{}}
	if err := onSpareThread(func() (err error) { pod.namespace, err = netns.New(); return err }); err != nil {
		return nil, fmt.Errorf("making a network namespace: %w", err)
	}
	if err := n.plugIn(pod); err != nil {
		pod.Close()
		return nil, fmt.Errorf("connecting %s to the bridge: %w", address, err)
	}
	pod.network = n
	n.pods.Store(address, pod)
	return pod, nil
}

// HasHost reports whether anything holds the address: a Pod, a Node, a load balancer or the sandbox itself.
func (n *Network) HasHost(address netip.Addr) bool {
	_, isPod := n.pods.Load(address)
	return isPod || address == BridgeAddress || address.IsLoopback() || IPv6StandInRange.Contains(address) ||
		slices.ContainsFunc(localRanges, func(local netip.Prefix) bool { return local.Contains(address) })
}

// NewUnplugged makes a namespace that has only a loopback link.
func NewUnplugged() (*PodNetwork, error) {
	pod := &PodNetwork{}
	return pod, onSpareThread(func() (err error) {
		if pod.namespace, err = netns.New(); err != nil {
			return fmt.Errorf("making a network namespace: %w", err)
		}
		return bringUp(linkNamed("lo"))
	})
}

// nextAddress never repeats itself, so a stale backend cannot reach a newer Pod by luck.
func (n *Network) nextAddress() (netip.Addr, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.lastAddress = n.lastAddress.Next()
	if !PodRange.Contains(n.lastAddress.Next()) {
		return netip.Addr{}, errors.New("no Pod addresses are left")
	}
	return n.lastAddress, nil
}

func (n *Network) plugIn(pod *PodNetwork) error {
	attributes := netlink.NewLinkAttrs()
	attributes.Name = fmt.Sprintf("pod%x", pod.Address.AsSlice())
	attributes.MasterIndex = n.bridge.Index
	cable := netlink.NewVeth(attributes)
	cable.PeerName, cable.PeerNamespace = "eth0", netlink.NsFd(pod.namespace)
	if err := netlink.LinkAdd(cable); err != nil {
		return err
	}
	if err := bringUp(cable); err != nil {
		return err
	}
	return pod.Within(func() error {
		return errors.Join(
			bringUp(linkNamed("lo")),
			bringUp(linkNamed("eth0"), onPodRange(pod.Address)),
			netlink.RouteAdd(&netlink.Route{Gw: BridgeAddress.AsSlice()}),
		)
	})
}

// Within calls action inside the Pod's namespace. A process that it starts stays there.
func (p *PodNetwork) Within(action func() error) error {
	return onSpareThread(func() error {
		if err := netns.Set(p.namespace); err != nil {
			return err
		}
		return action()
	})
}

// Close lets the kernel remove the namespace and its link once its processes are gone.
func (p *PodNetwork) Close() {
	if p.network != nil {
		p.network.pods.Delete(p.Address)
	}
	for _, listener := range p.loopback {
		listener.Close()
	}
	_ = p.namespace.Close()
}

// onSpareThread calls action on a thread that ends with it. A namespace belongs to
// a thread, so no other goroutine may ever run on one that has moved.
func onSpareThread(action func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		result <- action()
	}()
	return <-result
}

// The main thread cannot end, and /proc/self speaks for it, so keep onSpareThread off it.
func init() { runtime.LockOSThread() }

func bringUp(link netlink.Link, addresses ...netip.Prefix) error {
	for _, address := range addresses {
		if err := netlink.AddrAdd(link, &netlink.Addr{IPNet: blockOf(address.Addr(), address.Bits())}); err != nil {
			return fmt.Errorf("adding %s to %s: %w", address, link.Attrs().Name, err)
		}
	}
	return netlink.LinkSetUp(link)
}

func linkNamed(name string) netlink.Link {
	return &netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: name}}
}

func onPodRange(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, PodRange.Bits()) }
