package oci_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/core"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/vcn"
)

func (c *cloud) tryGetSubnet(id string) (core.GetSubnetResponse, error) {
	return c.core().GetSubnet(c.t.Context(), core.GetSubnetRequest{SubnetId: &id})
}

func (c *cloud) getSubnet(id string) core.Subnet { return must(c.tryGetSubnet(id)).Subnet }

func (c *cloud) blockOf(subnetID string) netip.Prefix {
	return netip.MustParsePrefix(*c.getSubnet(subnetID).CidrBlock)
}

func TestSubnetAndItsSecurityList(t *testing.T) {
	c := newCloud(t)
	describe := func() string {
		found := c.getSubnet(subnet)
		list := must(c.core().GetSecurityList(t.Context(), core.GetSecurityListRequest{SecurityListId: &found.SecurityListIds[0]}))
		text := fmt.Sprintln(*found.VcnId == oci.VCNID, *found.CompartmentId == compartment, *found.ProhibitPublicIpOnVnic, found.Ipv6CidrBlocks)
		for _, rule := range list.IngressSecurityRules {
			text += fmt.Sprintln(*rule.Protocol, rule.SourceType, *rule.Source)
		}
		return text + fmt.Sprint(len(list.EgressSecurityRules))
	}
	wantEqual(t, "by default", describe(), "true false false [2001:db8:1::/64]\nall CIDR_BLOCK 0.0.0.0/0\nall CIDR_BLOCK ::/0\n2")
	succeed(t, c.SetSubnet(subnet, oci.Subnet{
		CompartmentID: compartment, WithoutIPv6: true, ProhibitPublicIPOnVNIC: true,
		SecurityList: &oci.SecurityList{Ingress: []core.IngressSecurityRule{{Protocol: new("6"), Source: new("10.0.0.0/8")}}},
	}))
	wantEqual(t, "once set", describe(), "true true true []\n6 CIDR_BLOCK 10.0.0.0/8\n0")
	details := basicLoadBalancer()
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "InvalidParameter")
	details.IsPrivate = new(true)
	c.create(details)
}

// newCloudWithPeerEcho has a backend that answers with the address that it was reached from.
func newCloudWithPeerEcho(t *testing.T) (c *cloud, backendPort uint16) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Peer", r.RemoteAddr) }))
	t.Cleanup(backend.Close)
	at := netip.MustParseAddrPort(backend.Listener.Addr().String())
	c = newActiveCloud(t)
	c.replaceSet("default", sdk.BackendDetails{IpAddress: new(at.Addr().String()), Port: new(int(at.Port()))})
	return c, at.Port()
}

func TestBackendsAreReachedFromTheSubnet(t *testing.T) {
	c, _ := newCloudWithPeerEcho(t)
	c.addListener(sdk.CreateListenerDetails{})
	peer := netip.MustParseAddrPort(c.fetch("", "/", http.Header{}).Header.Get("Peer")).Addr()
	wantEqual(t, "in its subnet", c.blockOf(subnet).Contains(peer), true)
	wantEqual(t, "in another", c.blockOf("ocid1.subnet.oc1..other").Contains(peer), false)
}

func TestClosedPortIsNotReached(t *testing.T) {
	c, port := newCloudWithPeerEcho(t)
	c.addListener(sdk.CreateListenerDetails{})
	c.ClosePort(vcn.ClosedPort{Port: port, SubnetID: subnet})
	wantEqual(t, "closed", c.fetch("", "/", http.Header{}).StatusCode, http.StatusBadGateway)
	c.ClearFaults()
	c.ClosePort(vcn.ClosedPort{Port: port, SubnetID: "ocid1.subnet.oc1..other"})
	wantEqual(t, "closed to another subnet", c.fetch("", "/", http.Header{}).StatusCode, http.StatusOK)
}

func TestAllowRulesDenyAllOthers(t *testing.T) {
	allow := func(block string) sdk.Rule {
		return sdk.AllowRule{Conditions: []sdk.RuleCondition{sdk.SourceIpAddressCondition{AttributeValue: &block}}}
	}
	c, _ := newCloudWithPeerEcho(t)
	c.addRuleSet("office", allow("192.0.2.0/24"))
	c.addListener(sdk.CreateListenerDetails{RuleSetNames: []string{"office"}})
	wantEqual(t, "from outside", c.fetch("", "/", http.Header{}).StatusCode, http.StatusForbidden)
	c.replaceRuleSet("office", allow("192.0.2.0/24"), allow("127.0.0.0/8"))
	wantEqual(t, "from inside", c.fetch("", "/", http.Header{}).StatusCode, http.StatusOK)
}
