package oci_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/vcn"
)

func (c *cloud) blockOf(subnetID string) netip.Prefix {
	request := must(http.NewRequest("GET", c.client.Host+"/20160918/subnets/"+subnetID, nil))
	request.Header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	succeed(c.t, c.client.Signer.Sign(request))
	_, body := send(request)
	var found struct{ CidrBlock netip.Prefix }
	succeed(c.t, json.Unmarshal([]byte(body), &found))
	return found.CidrBlock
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
