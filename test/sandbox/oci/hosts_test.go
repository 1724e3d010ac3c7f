package oci_test

import (
	"cmp"
	"net/netip"
	"slices"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/core"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/vcn"
)

const homeCompartment = "ocid1.compartment.oc1..default"

var backendAddress = netip.MustParseAddr("127.0.0.1")

// hosts holds the tests' backends.
var hosts = oci.HostSubnet{
	ID: "ocid1.subnet.oc1..hosts", Block: netip.MustParsePrefix("127.0.0.0/24"),
	Addresses: func() []netip.Addr { return []netip.Addr{backendAddress, backendAddress.Next()} },
}

func (c *cloud) subnetsIn(compartmentID string) (ids []string) {
	ids, _ = pagesOf(func(page *string) (ids []string, next *string) {
		got := must(c.core().ListSubnets(c.t.Context(), core.ListSubnetsRequest{CompartmentId: &compartmentID, VcnId: new(oci.VCNID), Page: page}))
		for _, found := range got.Items {
			ids = append(ids, *found.Id)
		}
		return ids, got.OpcNextPage
	})
	return ids
}

func (c *cloud) hostsAt(address *string) []core.PrivateIp {
	found, _ := pagesOf(func(page *string) ([]core.PrivateIp, *string) {
		got := must(c.core().ListPrivateIps(c.t.Context(), core.ListPrivateIpsRequest{SubnetId: &hosts.ID, IpAddress: address, Page: page}))
		return got.Items, got.OpcNextPage
	})
	return found
}

func TestHostIsFoundWithItsGroups(t *testing.T) {
	c := newCloud(t)
	succeed(t, c.SetSubnet(subnet, oci.Subnet{CompartmentID: compartment}))
	wantEqual(t, "subnets", [][]string{c.subnetsIn(homeCompartment), c.subnetsIn(compartment)}, [][]string{{hosts.ID}, {subnet}})
	wantEqual(t, "block", c.blockOf(hosts.ID), hosts.Block)
	network := must(c.core().GetVcn(t.Context(), core.GetVcnRequest{VcnId: new(oci.VCNID)}))
	wantEqual(t, "VCN", append(network.CidrBlocks, *network.CompartmentId), []string{"127.0.0.0/24", "127.78.0.0/16", homeCompartment})
	wantEqual(t, "all, and at a free address", []int{len(c.hostsAt(nil)), len(c.hostsAt(new("127.0.0.9")))}, []int{2, 0})

	group := c.addBackendGroup("127.0.0.1/32")
	c.addBackendGroup("127.0.0.2/32")
	found := c.hostsAt(new("127.0.0.1"))[0]
	wantEqual(t, "by OCID", c.privateIP(*found.Id), found)
	wantEqual(t, "groups", must(c.core().GetVnic(t.Context(), core.GetVnicRequest{VnicId: found.VnicId})).NsgIds, []string{group})

	succeed(t, c.SetSubnet(hosts.ID, oci.Subnet{Missing: true}))
	wantEqual(t, "subnets", c.subnetsIn(homeCompartment), nil)
	wantNotFound(t, errorOf(c.core().GetVnic(t.Context(), core.GetVnicRequest{VnicId: found.VnicId})))
}

// listsAdmit works out from a subnet's security lists, as a client would, whether TCP passes out to a peer or in from it.
func (c *cloud) listsAdmit(subnetID string, isEgress bool, peer netip.Addr, port int) bool {
	admits := func(protocol, block string, options *core.TcpOptions) bool {
		return (protocol == "all" || protocol == "6") && netip.MustParsePrefix(block).Contains(peer) &&
			(options == nil || *options.DestinationPortRange.Min <= port && port <= *options.DestinationPortRange.Max)
	}
	return slices.ContainsFunc(c.getSubnet(subnetID).SecurityListIds, func(id string) bool {
		list := must(c.core().GetSecurityList(c.t.Context(), core.GetSecurityListRequest{SecurityListId: &id}))
		if isEgress {
			return slices.ContainsFunc(list.EgressSecurityRules, func(r core.EgressSecurityRule) bool { return admits(*r.Protocol, *r.Destination, r.TcpOptions) })
		}
		return slices.ContainsFunc(list.IngressSecurityRules, func(r core.IngressSecurityRule) bool { return admits(*r.Protocol, *r.Source, r.TcpOptions) })
	})
}

func listAdmitting(ingress, egress []vcn.Ports) *oci.SecurityList {
	everyone, list := netip.MustParsePrefix("0.0.0.0/0"), &oci.SecurityList{}
	list.Ingress, list.Egress = config.RulesOfList(&vcn.SecurityList{Rules: slices.Concat(vcn.Admit("INGRESS", everyone, ingress), vcn.Admit("EGRESS", everyone, egress))})
	return list
}

func TestSecurityListsShowWhatTrafficMeets(t *testing.T) {
	backend := named(t, "backend")
	port := *backend.Port
	all, only, others := vcn.AllPorts, []vcn.Ports{{Min: port, Max: port}}, vcn.AllPortsBut(port)
	for name, test := range map[string]struct {
		own, hosts      oci.Subnet
		closed          int
		egress, ingress bool
	}{
		"by default":             {egress: true, ingress: true},
		"closed at the backend":  {own: oci.Subnet{BackendPorts: others}, egress: true},
		"closed by hosts' list":  {hosts: oci.Subnet{SecurityList: listAdmitting(others, nil)}, egress: true},
		"opened by hosts' list":  {own: oci.Subnet{SecurityList: listAdmitting(all, all)}, hosts: oci.Subnet{SecurityList: listAdmitting(only, nil)}, egress: true, ingress: true},
		"with a list":            {own: oci.Subnet{SecurityList: listAdmitting(all, all)}, egress: true},
		"opened on both sides":   {own: oci.Subnet{SecurityList: listAdmitting(all, only), BackendPorts: only}, egress: true, ingress: true},
		"with no egress":         {own: oci.Subnet{SecurityList: listAdmitting(all, others), BackendPorts: all}, ingress: true},
		"by a fault":             {closed: port, ingress: true},
		"by a fault, in a range": {own: oci.Subnet{SecurityList: listAdmitting(all, only), BackendPorts: all}, closed: port, ingress: true},
		"by a fault elsewhere":   {closed: port - 1, egress: true, ingress: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newServingCloud(t, "ROUND_ROBIN")
			succeed(t, cmp.Or(c.SetSubnet(subnet, test.own), c.SetSubnet(hosts.ID, test.hosts)))
			if test.closed != 0 {
				c.ClosePort(vcn.ClosedPort{Port: uint16(test.closed)})
			}
			wantEqual(t, "egress", c.listsAdmit(subnet, true, backendAddress, port), test.egress)
			wantEqual(t, "ingress", c.listsAdmit(hosts.ID, false, c.blockOf(subnet).Addr().Next().Next(), port), test.ingress)
			c.checkWith(quickCheck(""), backend)
			c.awaitHealth(backend, map[bool]string{true: "OK/OK", false: "CRITICAL/TIMED_OUT"}[test.egress && test.ingress])
		})
	}
}

func TestHostsOutsideTheVCNAreNotReached(t *testing.T) {
	c, backend := newServingCloud(t, "ROUND_ROBIN"), named(t, "backend")
	succeed(t, c.SetSubnet(hosts.ID, oci.Subnet{Missing: true}))
	c.checkWith(quickCheck(""), backend)
	c.awaitHealth(backend, "CRITICAL/TIMED_OUT")
}

func TestMissingSubnet(t *testing.T) {
	n := newNetwork(t)
	succeed(t, n.SetSubnet(subnet, oci.Subnet{Missing: true}))
	wantNotFound(t, errorOf(n.tryGetSubnet(subnet)))
	wantNotFound(t, errorOf(n.cloud.tryCreate(basicLoadBalancer())))
	wantNotFound(t, errorOf(n.tryCreate(basicNetwork())))
}

func TestPublicLoadBalancerNeedsTwoAvailabilityDomains(t *testing.T) {
	const second = "ocid1.subnet.oc1..second"
	c, details := newCloud(t), basicLoadBalancer()
	succeed(t, c.SetSubnet(subnet, oci.Subnet{AvailabilityDomain: "AD-1"}))
	wantEqual(t, "domains", []*string{c.getSubnet(subnet).AvailabilityDomain, c.getSubnet(second).AvailabilityDomain}, []*string{new("AD-1"), nil})
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "InvalidParameter")
	details.IsPrivate = new(true)
	c.create(details)
	details.IsPrivate, details.SubnetIds = nil, []string{subnet, second}
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "InvalidParameter")
	succeed(t, c.SetSubnet(second, oci.Subnet{AvailabilityDomain: "AD-2"}))
	c.create(details)
}

func (c *cloud) publicIP(id string) (core.GetPublicIpResponse, error) {
	return c.core().GetPublicIp(c.t.Context(), core.GetPublicIpRequest{PublicIpId: &id})
}

func TestReservedIPThatCannotBeHad(t *testing.T) {
	c, details := newCloud(t), basicLoadBalancer()
	public, private := c.ReservedIPs()[0].ID, must(c.ReservePrivateIP(subnet)).ID
	set := func(settings oci.ReservedIPSettings) {
		succeed(t, cmp.Or(c.SetReservedIP(public, settings), c.SetReservedIP(private, settings)))
	}
	states := func() []string {
		return []string{string(must(c.publicIP(public)).LifecycleState), string(c.privateIP(private).IpState)}
	}
	details.ReservedIps = []sdk.ReservedIp{{Id: &public}}
	wantEqual(t, "free", states(), []string{"AVAILABLE", "AVAILABLE"})
	set(oci.ReservedIPSettings{AssignedElsewhere: true})
	wantEqual(t, "assigned", states(), []string{"ASSIGNED", "ASSIGNED"})
	wantRefusal(t, errorOf(c.tryCreate(details)), 409, "Conflict")
	set(oci.ReservedIPSettings{Missing: true})
	wantNotFound(t, errorOf(c.publicIP(public)))
	wantNotFound(t, errorOf(c.core().GetPrivateIp(t.Context(), core.GetPrivateIpRequest{PrivateIpId: &private})))
	wantNotFound(t, errorOf(c.tryCreate(details)))
	set(oci.ReservedIPSettings{})
	c.create(details)
}
