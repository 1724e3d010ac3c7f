package vcn

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/core"
)

// This file makes the security lists that reads show. Traffic is held to the same rules.

// Ports is a range of them, of both TCP and UDP.
type Ports struct {
	Min int `json:"min"`
	Max int `json:"max"`
}

// AllPorts is every port.
var AllPorts = []Ports{{1, lastPort}}

// AllPortsBut leaves out one port.
func AllPortsBut(port int) []Ports { return AllPorts[0].without(port) }

func (p Ports) without(port int) []Ports {
	return slices.DeleteFunc([]Ports{{p.Min, min(p.Max, port-1)}, {max(p.Min, port+1), p.Max}}, func(part Ports) bool { return part.Min > part.Max })
}

// IsValid reports whether the range holds a port, and nothing but ports.
func (p Ports) IsValid() bool { return 1 <= p.Min && p.Min <= p.Max && p.Max <= lastPort }

// Admit returns the rules that admit the ports from or to a block. With AllPorts, they admit every protocol.
func Admit(direction core.SecurityRuleDirectionEnum, peer netip.Prefix, ports []Ports) (rules []core.SecurityRule) {
	rule := core.SecurityRule{Direction: direction, Protocol: new("all"), IsStateless: new(false)}
	if direction == ingress {
		rule.SourceType, rule.Source = core.SecurityRuleSourceTypeCidrBlock, new(peer.String())
	} else {
		rule.DestinationType, rule.Destination = core.SecurityRuleDestinationTypeCidrBlock, new(peer.String())
	}
	if slices.Equal(ports, AllPorts) {
		return []core.SecurityRule{rule}
	}
	for _, part := range ports {
		rules = append(rules, narrowed(rule, "tcp", part), narrowed(rule, "udp", part))
	}
	return rules
}

// narrowed takes a rule that covers the transport.
func narrowed(rule core.SecurityRule, transport string, to Ports) core.SecurityRule {
	source, _ := PortsOf(rule)
	destination := &core.PortRange{Min: &to.Min, Max: &to.Max}
	if rule.Protocol = new(protocolNumbers[transport]); transport == "tcp" {
		rule.TcpOptions = &core.TcpOptions{SourcePortRange: source, DestinationPortRange: destination}
	} else {
		rule.UdpOptions = &core.UdpOptions{SourcePortRange: source, DestinationPortRange: destination}
	}
	return rule
}

func admitEveryone(direction core.SecurityRuleDirectionEnum) []core.SecurityRule {
	return slices.Concat(Admit(direction, everyone[0], AllPorts), Admit(direction, everyone[1], AllPorts))
}

var admitEverything = slices.Concat(admitEveryone(ingress), admitEveryone(egress))

func (s *subnet) rules() []core.SecurityRule {
	if s.List == nil {
		return admitEverything
	}
	return s.List.Rules
}

// rulesForBackends returns what the subnets of backends admit from this one.
func (s *subnet) rulesForBackends() []core.SecurityRule {
	ports := s.BackendPorts
	if ports == nil && s.List == nil {
		ports = AllPorts
	}
	return slices.Concat(Admit(ingress, s.block, ports), Admit(ingress, s.ipv6Block, ports))
}

// ListOf returns a subnet's security list. A closed port is a gap in the egress rules of the load balancers' subnets.
func (n *Network) ListOf(subnetID string) *SecurityList {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if home, holdsHosts := n.hostSubnets[subnetID]; holdsHosts {
		return &SecurityList{n.rulesOfHosts(home, slices.Sorted(maps.Keys(n.subnets))...)}
	}
	rules := n.subnet(subnetID).rules()
	for _, closed := range n.closed {
		if closed.appliesTo(subnetID) {
			rules = withoutEgress(rules, int(closed.Port))
		}
	}
	return &SecurityList{rules}
}

// rulesOfHosts returns as much of the list of a subnet of hosts as concerns those subnets of load balancers.
func (n *Network) rulesOfHosts(home *subnet, sourceIDs ...string) (rules []core.SecurityRule) {
	if home.List != nil {
		return slices.Clone(home.List.Rules)
	}
	for _, id := range sourceIDs {
		rules = append(rules, n.subnets[id].rulesForBackends()...)
	}
	return rules
}

// ListAmongHosts returns the second list of each subnet of hosts. It admits what the emulator never filters:
// all that a host sends.
func (n *Network) ListAmongHosts() *SecurityList {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	rules := admitEveryone(egress)
	for _, id := range slices.Sorted(maps.Keys(n.hostSubnets)) {
		if home := n.hostSubnets[id]; !home.Missing {
			rules = append(rules, Admit(ingress, home.block, AllPorts)...)
		}
	}
	return &SecurityList{rules}
}

func withoutEgress(rules []core.SecurityRule, port int) (kept []core.SecurityRule) {
	for _, rule := range rules {
		transports := slices.DeleteFunc([]string{"tcp", "udp"}, func(transport string) bool { return !covers(rule, transport, port) })
		if rule.Direction != egress || len(transports) == 0 {
			kept = append(kept, rule)
			continue
		}
		whole := AllPorts[0]
		if _, destination := PortsOf(rule); destination != nil {
			whole = Ports{*destination.Min, *destination.Max}
		}
		for _, transport := range transports {
			for _, part := range whole.without(port) {
				kept = append(kept, narrowed(rule, transport, part))
			}
		}
	}
	return kept
}
