package control_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/vcn"
)

func wantInCoreAPI(t *testing.T, client control.Client, path, part string) {
	t.Helper()
	_, answer, err := client.CallCoreAPI(http.MethodGet, path, nil)
	if err != nil || !strings.Contains(string(answer), part) {
		t.Errorf("GET %s: got %s and the error %v, want %q", path, answer, err, part)
	}
}

func TestSubnetsAndTheirAddresses(t *testing.T) {
	client, _ := newClient(t)
	wantError(t, client.SetSubnet(control.SubnetID, oci.Subnet{BackendPorts: []vcn.Ports{{Min: 81, Max: 80}}}), "backendPorts")
	wantError(t, client.SetReservedIP("ocid1.publicip.oc1..absent", oci.ReservedIPSettings{Missing: true}), "no reserved IP")
	wantError(t, client.SetServiceLimits(control.CompartmentID, map[string]int{"lb-count": 1}), "lb-flexible-count")
	wantError(t, client.SetSubnet("name", oci.Subnet{}), "must be an OCID")
	wantError(t, client.SetSubnet(control.SubnetID, oci.Subnet{SecurityList: &oci.SecurityList{Ingress: []core.IngressSecurityRule{
		{Protocol: new("6"), SourceType: "NETWORK_SECURITY_GROUP", Source: new("ocid1.networksecuritygroup.oc1..a")},
	}}}), "cannot name a group")
	wantError(t, client.SetSubnet(control.SubnetID, oci.Subnet{WithoutIPv6: true}), "")
	wantInCoreAPI(t, client, "/subnets/"+control.SubnetID, `"ipv6CidrBlock":null`)

	reserved, err := client.ReservePrivateIP(control.SubnetID)
	wantError(t, err, "")
	wantInCoreAPI(t, client, "/privateIps/"+reserved.ID, `"ipAddress":"`+reserved.Address)
}

func TestSecurityGroupsAreListedWithTheirRules(t *testing.T) {
	client, _ := newClient(t)
	_, err := client.AddSecurityGroup(oci.UserGroup{Rules: []core.AddSecurityRuleDetails{{}}})
	wantError(t, err, "direction must be")
	id, err := client.AddSecurityGroup(oci.UserGroup{
		Members: []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")},
		Rules:   []core.AddSecurityRuleDetails{{Direction: "INGRESS", Protocol: new("all"), SourceType: "CIDR_BLOCK", Source: new("10.0.10.0/24")}},
	})
	wantError(t, err, "")
	groups, err := client.SecurityGroups()
	wantError(t, err, "")
	if got := fmt.Sprintln(len(groups), *groups[0].Id == id, groups[0].Members, *groups[0].Rules[0].Source); got != "1 true [10.244.0.0/16] 10.0.10.0/24\n" {
		t.Errorf("got %s", got)
	}
}
