package support

import (
	"fmt"
	"net/netip"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/iam"
	"troupe/test/sandbox/oci/vcn"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here set up the tenancy, rightly or wrongly, as its administrator would.

// Allow lets a caller do only what the policy statements allow.
func (s *Scenario) Allow(caller string, statements ...string) {
	s.Helper()
	s.Must(s.Sandbox.SetAccess(caller, iam.Access{Statements: statements}))
}

// SetOwnCompartment returns OwnCompartment.
func (s *Scenario) SetOwnCompartment(settings iam.Compartment) string {
	s.Helper()
	s.Must(s.Sandbox.SetCompartment(s.OwnCompartment(), settings))
	return s.OwnCompartment()
}

// SetOwnLimit gives OwnCompartment one quota, such as oci.LoadBalancerCount, in place of any other.
func (s *Scenario) SetOwnLimit(name string, value int) {
	s.Helper()
	s.Must(s.Sandbox.SetServiceLimits(s.OwnCompartment(), map[string]int{name: value}))
}

// OwnSubnet sets up one that no other test uses, and returns its OCID.
func (s *Scenario) OwnSubnet(settings oci.Subnet) string {
	s.Helper()
	id := "ocid1.subnet.oc1.." + s.Namespace
	s.Must(s.Sandbox.SetSubnet(id, settings))
	return id
}

// IngressFrom returns the rules of a security list that admit the ports, or with none everything, from a CIDR block.
func IngressFrom(block string, ports ...vcn.Ports) []core.IngressSecurityRule {
	rules, _ := config.RulesOfList(listAdmitting(core.SecurityRuleDirectionIngress, block, ports))
	return rules
}

// EgressTo is the same in the other direction.
func EgressTo(block string, ports ...vcn.Ports) []core.EgressSecurityRule {
	_, rules := config.RulesOfList(listAdmitting(core.SecurityRuleDirectionEgress, block, ports))
	return rules
}

func listAdmitting(direction core.SecurityRuleDirectionEnum, block string, ports []vcn.Ports) *vcn.SecurityList {
	if len(ports) == 0 {
		ports = vcn.AllPorts
	}
	return &vcn.SecurityList{Rules: vcn.Admit(direction, netip.MustParsePrefix(block), ports)}
}

// UseFlannel makes the cluster one with the flannel plugin until an exclusive test ends: the Nodes say so, and
// the Pods' addresses are not in the VCN, so no load balancer reaches them.
func (s *Scenario) UseFlannel() {
	s.Helper()
	s.setNetworkPlugin(false, "vxlan")
	s.Cleanup(func() { s.setNetworkPlugin(true, "null") })
}

func (s *Scenario) setNetworkPlugin(isVCNNative bool, flannelBackend string) {
	s.Helper()
	s.Must(s.Sandbox.SetSubnet(control.PodSubnetID, oci.Subnet{Missing: !isVCNNative}))
	for _, name := range node.Names {
		Patch(s.Fixture, kube.Nodes, name, fmt.Sprintf(`metadata: {labels: {%s: "%t"}, annotations: {flannel.alpha.coreos.com/backend-type: %s}}`,
			node.VCNNativeLabel, isVCNNative, flannelBackend))
	}
}
