package vcn

import (
	"net/netip"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/core"
)

const (
	ingress = core.SecurityRuleDirectionIngress
	egress  = core.SecurityRuleDirectionEgress

	firstEphemeralPort = 1024
	lastPort           = 65535
)

var protocolNumbers = map[string]string{"tcp": "6", "udp": "17"}

// SecurityList is the rules of a subnet.
type SecurityList struct{ Rules []core.SecurityRule }

// Group is a network security group. The load balancers in it are those that Join it.
type Group struct {
	Rules []core.SecurityRule
	// Members are the hosts in it that are not load balancers.
	Members []netip.Prefix
}

// ClosedPort is a port that no security rule lets load balancers reach.
type ClosedPort struct {
	Port uint16 `json:"port"`
	// SubnetID is empty for the load balancers of every subnet.
	SubnetID string `json:"subnetId,omitempty"`
}

func (c ClosedPort) appliesTo(subnetID string) bool {
	return c.SubnetID == "" || c.SubnetID == subnetID
}

// SetSubnet replaces a subnet's settings.
func (n *Network) SetSubnet(id string, settings Settings) {
	n.change(func() { n.subnet(id).Settings = settings })
}

// SetGroup replaces a group's rules and members.
func (n *Network) SetGroup(id string, group Group) { n.change(func() { n.groups[id] = group }) }

// Close drops new connections to a port, until OpenAll.
func (n *Network) Close(port ClosedPort) { n.change(func() { n.closed = append(n.closed, port) }) }

// OpenAll undoes every Close.
func (n *Network) OpenAll() { n.change(func() { n.closed = nil }) }

// change returns once new connections meet the edited rules.
func (n *Network) change(edit func()) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	edit()
	for socket := range n.sockets {
		socket.refilter()
	}
}

// HasMembers reports whether a load balancer or any other host is in the group.
func (n *Network) HasMembers(groupID string) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return len(n.membersOf(groupID)) > 0
}

// GroupsOf returns the groups that a host is in.
func (n *Network) GroupsOf(address netip.Addr) []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	ids := []string{}
	for id, group := range n.groups {
		if contains(group.Members, address) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (n *Network) membersOf(groupID string) []netip.Prefix {
	members := slices.Clone(n.groups[groupID].Members)
	for i, groupIDs := range n.joined {
		if slices.Contains(groupIDs, groupID) {
			members = append(members, netip.PrefixFrom(i.Address, 32), netip.PrefixFrom(i.IPv6Address, 128))
		}
	}
	return members
}

func (n *Network) isOpen(i Interface) bool { return n.subnets[i.subnetID].List == nil }

func (n *Network) rulesOf(i Interface) []core.SecurityRule {
	rules := slices.Clone(n.subnets[i.subnetID].rules())
	for _, id := range n.joined[i] {
		rules = append(rules, n.groups[id].Rules...)
	}
	return rules
}

// subnetOfBackend takes an address outside every subnet of hosts to be in one with no settings.
func (n *Network) subnetOfBackend(address netip.Addr) *subnet {
	for _, home := range n.hostSubnets {
		if home.block.Contains(address) {
			return home
		}
	}
	return &subnet{}
}

func (n *Network) rulesOfGroupsWith(address netip.Addr) (rules []core.SecurityRule) {
	for id, group := range n.groups {
		if contains(n.membersOf(id), address) {
			rules = append(rules, group.Rules...)
		}
	}
	return rules
}

// clientsOf returns who may start a flow to a port of an interface that is not open.
func (n *Network) clientsOf(i Interface, transport string, port uint16) []netip.Prefix {
	return n.peersAdmitted(n.rulesOf(i), ingress, transport, port)
}

func (n *Network) mayReach(i Interface, transport string, backend netip.AddrPort) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	address, port, home := backend.Addr(), backend.Port(), n.subnetOfBackend(backend.Addr())
	if home.Missing || slices.ContainsFunc(n.closed, func(c ClosedPort) bool { return c.Port == port && c.appliesTo(i.subnetID) }) {
		return false
	}
	letIn := func(rules []core.SecurityRule) bool {
		return contains(n.peersAdmitted(rules, ingress, transport, port), i.sourceFor(address))
	}
	return (n.isOpen(i) || contains(n.peersAdmitted(n.rulesOf(i), egress, transport, port), address)) &&
		(letIn(n.rulesOfHosts(home, i.subnetID)) || letIn(n.rulesOfGroupsWith(address)))
}

// peersAdmitted returns the sources of the ingress rules, or the destinations of the egress rules, that cover a port.
func (n *Network) peersAdmitted(rules []core.SecurityRule, direction core.SecurityRuleDirectionEnum, transport string, port uint16) (peers []netip.Prefix) {
	for _, rule := range rules {
		if rule.Direction != direction || !covers(rule, transport, int(port)) {
			continue
		}
		switch peerType, peer := PeerOf(rule); peerType {
		case core.SecurityRuleSourceTypeCidrBlock:
			peers = append(peers, netip.MustParsePrefix(peer))
		case core.SecurityRuleSourceTypeNetworkSecurityGroup:
			peers = append(peers, n.membersOf(peer)...)
		}
	}
	return peers
}

// PeerOf returns the source of a valid ingress rule, or the destination of a valid egress rule.
func PeerOf(rule core.SecurityRule) (peerType core.SecurityRuleSourceTypeEnum, peer string) {
	if rule.Direction == ingress {
		return rule.SourceType, *rule.Source
	}
	return core.SecurityRuleSourceTypeEnum(rule.DestinationType), *rule.Destination
}

// PortsOf returns a rule's port ranges. Nil stands for every port.
func PortsOf(rule core.SecurityRule) (source, destination *core.PortRange) {
	switch {
	case rule.TcpOptions != nil:
		return rule.TcpOptions.SourcePortRange, rule.TcpOptions.DestinationPortRange
	case rule.UdpOptions != nil:
		return rule.UdpOptions.SourcePortRange, rule.UdpOptions.DestinationPortRange
	}
	return nil, nil
}

// covers wants every source port that a client might pick, so that no rule works by luck.
func covers(rule core.SecurityRule, transport string, port int) bool {
	source, destination := PortsOf(rule)
	return (*rule.Protocol == "all" || *rule.Protocol == protocolNumbers[transport]) &&
		spans(source, firstEphemeralPort, lastPort) && spans(destination, port, port)
}

func spans(ports *core.PortRange, first, last int) bool {
	return ports == nil || (*ports.Min <= first && last <= *ports.Max)
}

func contains(blocks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(blocks, func(block netip.Prefix) bool { return block.Contains(address) })
}
