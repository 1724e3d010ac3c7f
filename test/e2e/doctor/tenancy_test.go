package doctor

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/core"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/iam"
	"troupe/test/sandbox/oci/vcn"
	. "troupe/test/sandbox/sandboxtest"
)

const anywhere = "0.0.0.0/0"

func (l *laptop) inSubnet(settings oci.Subnet, fields ...string) *laptop {
	l.Helper()
	l.configure(append(fields, "subnetIds: ["+l.OwnSubnet(settings)+"]")...)
	return l
}

func TestACompartmentThatIsMissingOrDeleted(t *testing.T) {
	l := withOwnClass(t)
	l.configure("compartmentId: " + l.SetOwnCompartment(iam.Compartment{Missing: true}))
	l.doctor().failsOnly("compartment").has("fail compartment", l.OwnCompartment()+" does not exist", "compartmentId")
	l.SetOwnCompartment(iam.Compartment{Deleted: true})
	l.doctor().failsOnly("compartment").has("fail compartment", "is DELETED")
}

func TestALoadBalancerToAdoptThatIsMissing(t *testing.T) {
	l := withOwnClass(t)
	l.ApplyConfig("defaults", "loadBalancerId: ocid1.loadbalancer.oc1..absent")
	l.doctor().failsOnly("load-balancers").has("fail load-balancers", "loadBalancerId", "to manage load-balancers")
	l.ApplyConfig("defaults", "loadBalancerId: "+l.CreateLoadBalancer())
	l.doctor().isAllPass()
}

func TestSubnetsThatDoNotSuit(t *testing.T) {
	l := withOwnClass(t)
	l.inSubnet(oci.Subnet{Missing: true}).doctor().failsOnly("subnets").has("fail subnets", l.Namespace+" does not exist")
	l.inSubnet(oci.Subnet{ProhibitPublicIPOnVNIC: true}).doctor().failsOnly("subnets").has("fail subnets", "is private", "isPrivate: true")
	l.inSubnet(oci.Subnet{ProhibitPublicIPOnVNIC: true}, "isPrivate: true").doctor().isAllPass()
	l.inSubnet(oci.Subnet{AvailabilityDomain: "AD-1"}).doctor().failsOnly("subnets").has("fail subnets", "regional subnet")

	group, err := l.Sandbox.AddSecurityGroup(oci.UserGroup{})
	l.Must(err)
	_, _, err = l.Sandbox.CallCoreAPI(http.MethodDelete, "/networkSecurityGroups/"+group, nil)
	l.Must(err)
	l.configure("networkSecurityGroupIds: [" + group + "]")
	l.await("subnets").has("fail subnets", "security group "+group)
}

func TestReservedAddressesThatCannotBeHad(t *testing.T) {
	l := withOwnClass(t)
	reserved := Fetch(l.Fixture, l.Sandbox.ReservedIPs)[1]
	l.configure("reservedIpIds: [" + reserved.ID + "]")
	l.doctor().isAllPass()
	l.configure("reservedIpIds: ["+reserved.ID+"]", "isPrivate: true")
	l.doctor().failsOnly("reserved-ips").has("fail reserved-ips", "is public")
	l.configure("reservedIpIds: [ocid1.publicip.oc1..absent]")
	l.doctor().failsOnly("reserved-ips").has("fail reserved-ips", "does not exist", "Reserve one")

	l.Must(l.Sandbox.SetReservedIP(reserved.ID, oci.ReservedIPSettings{AssignedElsewhere: true}))
	l.configure("reservedIpIds: [" + reserved.ID + "]")
	l.doctor().failsOnly("reserved-ips").has("fail reserved-ips", "assigned to something else")
	l.configure()
	l.ApplyGateway("web", "addresses: [{value: "+reserved.Address+"}]")
	l.doctor().failsOnly("reserved-ips").has("fail reserved-ips", "address "+reserved.Address, "assigned to something else")
}

func TestLimitsThatLeaveNoRoom(t *testing.T) {
	l := withOwnClass(t)
	inOwnCompartment := "compartmentId: " + l.OwnCompartment()
	l.configure(inOwnCompartment)
	l.SetOwnLimit(oci.LoadBalancerCount, 0)
	l.doctor().failsOnly("limits").has("fail limits", "lb-flexible-count has 0 left")

	l.SetOwnLimit(oci.BandwidthSum, 10)
	l.doctor().failsOnly("limits").has("fail limits", "has 10 left", "needs 100", "maximumBandwidthInMbps")
	l.configure(inOwnCompartment, "maximumBandwidthInMbps: 10")
	l.doctor().isAllPass()
	l.ApplyGateway("a")
	l.ApplyGateway("b")
	l.doctor().failsOnly("limits").has("fail limits", "Gateways that wait", "need 20")

	l.SetOwnLimit(oci.NetworkLoadBalancerCount, 1)
	l.doctor("--controller-name=example.com/none", "--network-controller-name", l.ControllerName).
		failsOnly("limits").has("fail limits", "max-nlb-flexible-count has 1 left")
}

func TestRulesThatKeepClientsOut(t *testing.T) {
	l := withOwnClass(t)
	admitting := func(block string, ports ...vcn.Ports) oci.Subnet {
		return oci.Subnet{BackendPorts: vcn.AllPorts, SecurityList: &oci.SecurityList{Ingress: IngressFrom(block, ports...), Egress: EgressTo(anywhere)}}
	}
	l.inSubnet(admitting(anywhere, vcn.Ports{Min: 22, Max: 22})).doctor().failsOnly().has("warn network-rules", "TCP 80, 443")
	l.ApplyGateway("web", Listeners(HTTPListener("a", 80), HTTPListener("b", 8080)))
	l.inSubnet(admitting(anywhere, vcn.Ports{Min: 80, Max: 443})).doctor().failsOnly("network-rules").
		has("fail network-rules", "no rule lets clients reach Gateway "+l.Namespace+"/web on TCP 8080", "ingress from 0.0.0.0/0, any source port, to TCP 8080")
	bySourcePort := admitting(anywhere, vcn.Ports{Min: 80, Max: 8080})
	bySourcePort.SecurityList.Ingress[0].TcpOptions = &core.TcpOptions{SourcePortRange: &core.PortRange{Min: new(80), Max: new(8080)}}
	l.inSubnet(bySourcePort).doctor().failsOnly("network-rules")
	l.inSubnet(admitting("10.0.0.0/8")).doctor().failsOnly().has("warn network-rules", "only private addresses")
	l.inSubnet(admitting("10.0.0.0/8"), "isPrivate: true").doctor().has("pass network-rules")
}

func TestRulesThatKeepAFirstGatewayFromTheProxy(t *testing.T) {
	l := withOwnClass(t)
	l.inSubnet(oci.Subnet{BackendPorts: vcn.AllPortsBut(8443)}).doctor().failsOnly("network-rules").
		has("fail network-rules", "no ingress rule", "TCP 8443", "ingress from 10.1.")
	l.inSubnet(oci.Subnet{BackendPorts: vcn.AllPortsBut(8443)}, "fallback: false").doctor().isAllPass()
	noEgress := oci.Subnet{SecurityList: &oci.SecurityList{Ingress: IngressFrom(anywhere)}, BackendPorts: vcn.AllPorts}
	l.inSubnet(noEgress).doctor().failsOnly("network-rules").has("fail network-rules", "no egress rule", "egress to 10.244.0.0/16, any source port, to TCP 8443")

	onlyTheMainPort := oci.Subnet{BackendPorts: []vcn.Ports{{Min: 8443, Max: 8443}}}
	l.inSubnet(onlyTheMainPort).doctor().failsOnly().has("warn network-rules", "TCP 20000-29999")
	l.inSubnet(onlyTheMainPort, "termination: Proxy").doctor().failsOnly("network-rules")
	l.inSubnet(onlyTheMainPort, "termination: LoadBalancer").doctor().isAllPass()
}

func TestRulesThatKeepAFirstGatewayFromTheProxysNodePort(t *testing.T) {
	l := withServedClass(t)
	Patch(l.System(), kube.Services, "troupe-fallback", "spec: {type: NodePort}")
	defer Patch(l.System(), kube.Services, "troupe-fallback", "spec: {type: ClusterIP}")
	onlyPods := oci.Subnet{BackendPorts: []vcn.Ports{{Min: 8443, Max: 8443}}}
	l.inSubnet(onlyPods, "backendMode: NodePort", "fallback: true").doctor().failsOnly("network-rules").has("fail network-rules", "on TCP 3")
}

func TestGroupsCountAsMuchAsLists(t *testing.T) {
	l := withServedClass(t)
	closed := oci.Subnet{SecurityList: &oci.SecurityList{}}
	addGroup := func(members netip.Prefix) string {
		id, err := l.Sandbox.AddSecurityGroup(oci.UserGroup{Members: []netip.Prefix{members},
			Rules: []core.AddSecurityRuleDetails{{Direction: "INGRESS", Protocol: new("1"), SourceType: "CIDR_BLOCK", Source: new("10.0.0.0/8")}}})
		l.Must(err)
		return "backendNetworkSecurityGroupIds: [" + id + "]"
	}
	l.inSubnet(closed, addGroup(network.NodeRange)).doctor().failsOnly("network-rules")
	l.inSubnet(closed, addGroup(network.PodRange)).doctor().isAllPass()

	l.ServingGateway("shop").AwaitAnswer(GET("/shop"), "shop")
	l.awaitAllPass()
}
