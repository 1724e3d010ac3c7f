package oci_test

import (
	"slices"
	"strings"
	"testing"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	"github.com/oracle/oci-go-sdk/v65/core"
	"github.com/oracle/oci-go-sdk/v65/identity"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/oracle/oci-go-sdk/v65/logging"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
	"github.com/oracle/oci-go-sdk/v65/waf"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/iam"
)

// allow takes each grant as "VERB TYPE LOCATION". Load balancers are in the compartment test, and the network in default.
func (c *cloud) allow(grants ...string) {
	var access iam.Access
	for _, grant := range grants {
		words := strings.Fields(grant)
		location := "compartment " + words[2]
		if words[2] == "tenancy" {
			location = words[2]
		}
		access.Statements = append(access.Statements, "Allow group ops to "+words[0]+" "+words[1]+" in "+location)
	}
	succeed(c.t, c.SetAccess(caller, access))
}

// wantNeeds checks that the call is refused if any grant is left out, has a lesser verb or is for another compartment.
func (c *cloud) wantNeeds(call func() error, grants ...string) {
	c.t.Helper()
	defer c.ClearAccess(caller)
	lesser := strings.NewReplacer("manage ", "use ", "use ", "read ", "read ", "inspect ")
	for i, grant := range grants {
		for _, weaker := range []string{lesser.Replace(grant), grant + "-other"} {
			if weaker != grant {
				c.allow(slices.Replace(slices.Clone(grants), i, i+1, weaker)...)
				wantNotFound(c.t, call())
				wantEqual(c.t, "a denial in the record", c.lastCall().Denied != "", true)
			}
		}
	}
	c.allow(grants...)
	succeed(c.t, call())
}

func (c *cloud) lastCall() oci.Write {
	return slices.MaxFunc(slices.Concat(c.Reads(), c.Writes()), func(a, b oci.Write) int { return a.Time.Compare(b.Time) })
}

func wantNotFound(t *testing.T, err error) {
	t.Helper()
	wantRefusal(t, err, 404, "NotAuthorizedOrNotFound")
}

func TestPermissionsOfLoadBalancers(t *testing.T) {
	c := newActiveCloud(t)
	details := basicLoadBalancer()
	details.NetworkSecurityGroupIds = []string{c.addGroup("front")}
	details.ReservedIps = []sdk.ReservedIp{{Id: &c.ReservedIPs()[0].ID}}
	details.DefinedTags = map[string]map[string]any{"finance": {"centre": "42"}}
	c.wantNeeds(func() error { return errorOf(c.tryCreate(details)) },
		"manage load-balancers test", "use subnets default", "use vnics default", "use network-security-groups test",
		"read public-ips default", "manage floating-ips default", "use tag-namespaces tenancy")
	c.wantNeeds(func() error {
		return errorOf(c.client.ListLoadBalancers(t.Context(), sdk.ListLoadBalancersRequest{CompartmentId: new(compartment)}))
	}, "inspect load-balancers test")
	c.wantNeeds(func() error {
		return errorOf(c.client.GetLoadBalancer(t.Context(), sdk.GetLoadBalancerRequest{LoadBalancerId: c.id}))
	}, "read load-balancers test")
	work := c.addSet("a", "ROUND_ROBIN")
	c.wantNeeds(func() error {
		return errorOf(c.client.GetWorkRequest(t.Context(), sdk.GetWorkRequestRequest{WorkRequestId: work}))
	}, "read load-balancers test")
	c.wantNeeds(func() error { return errorOf(c.tryAddSet("b")) }, "use load-balancers test")
	c.wantNeeds(c.delete, "manage load-balancers test", "use virtual-network-family default")
}

func TestPermissionsOfNetworkLoadBalancers(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	request := basicNetwork()
	request.IsPrivate, request.ReservedIps = new(false), []nlb.ReservedIp{{Id: &n.ReservedIPs()[0].ID}}
	n.wantNeeds(func() error { return errorOf(n.tryCreate(request)) },
		"manage network-load-balancers test", "use subnets default", "use vnics default", "manage public-ips default", "use private-ips default")
	n.wantNeeds(func() error {
		return errorOf(n.client.GetNetworkLoadBalancer(t.Context(), nlb.GetNetworkLoadBalancerRequest{NetworkLoadBalancerId: n.id}))
	}, "read network-load-balancers test")
	n.wantNeeds(func() error { return errorOf(n.tryAddSet("b")) }, "manage network-load-balancers test")
	n.wantNeeds(n.delete, "manage network-load-balancers test", "use virtual-network-family default")
}

func TestPermissionsOfTheNetwork(t *testing.T) {
	c := newCloud(t)
	c.wantNeeds(func() error { return errorOf(c.core().CreateNetworkSecurityGroup(t.Context(), groupRequest("a"))) },
		"manage network-security-groups test", "manage vcns default")
	front, back := c.addGroup("front"), c.addBackendGroup(loopback)
	c.wantNeeds(func() error { return errorOf(c.addRules(front, to(back, "tcp", 80))) },
		"manage network-security-groups test", "inspect network-security-groups default")
	c.wantNeeds(func() error {
		return errorOf(c.core().ListNetworkSecurityGroupSecurityRules(t.Context(), core.ListNetworkSecurityGroupSecurityRulesRequest{NetworkSecurityGroupId: &back}))
	}, "use network-security-groups default")
	c.wantNeeds(func() error { return c.deleteGroup(front) }, "manage network-security-groups test", "manage vcns default")
	c.wantNeeds(func() error { return errorOf(c.tryGetSubnet(subnet)) }, "inspect subnets default")
	list := c.getSubnet(subnet).SecurityListIds[0]
	c.wantNeeds(func() error {
		return errorOf(c.core().GetSecurityList(t.Context(), core.GetSecurityListRequest{SecurityListId: &list}))
	}, "inspect security-lists default")
	reserved := c.ReservedIPs()[0].ID
	succeed(t, c.SetReservedIP(reserved, oci.ReservedIPSettings{CompartmentID: "ocid1.compartment.oc1..addresses"}))
	c.wantNeeds(func() error { return errorOf(c.publicIP(reserved)) }, "read public-ips addresses")
}

func TestPermissionsOfAttachments(t *testing.T) {
	c := newActiveCloud(t)
	f, l, bundles, root := firewallsOf(c), logsOf(c), c.caBundles(), newRoot("root")
	c.wantNeeds(func() error { return errorOf(f.attach(c.id, anyPolicy, nil)) },
		"manage web-app-firewall test", "use waf-family default", "use load-balancers test")
	c.wantNeeds(func() error { return errorOf(l.tryAdd(logRequest(logGroup, "access", c.id, "access"))) },
		"manage log-groups default", "use load-balancers test")
	c.wantNeeds(func() error { return errorOf(bundles.tryCreate(caBundleRequest("a", root.pem()))) }, "manage cabundles test")
	c.wantNeeds(func() error { return errorOf(bundles.importLeaf("a", root.rsaLeaf("a.test"))) }, "manage leaf-certificate-family test")

	leaf := root.rsaLeaf("a.test")
	id := must(c.AddCertificate(homeCompartment, leaf.pem(), leaf.keyPEM()))
	c.wantNeeds(func() error {
		return errorOf(bundles.client.GetCertificate(t.Context(), certs.GetCertificateRequest{CertificateId: &id}))
	}, "read leaf-certificates default")
	c.wantNeeds(func() error {
		return errorOf(l.client.GetLogGroup(t.Context(), logging.GetLogGroupRequest{LogGroupId: new(logGroup)}))
	}, "read log-groups default")
	c.wantNeeds(func() error {
		return errorOf(f.client.GetWebAppFirewallPolicy(t.Context(), waf.GetWebAppFirewallPolicyRequest{WebAppFirewallPolicyId: new(anyPolicy)}))
	}, "read waf-policy default")

	listener := sdk.CreateListenerDetails{
		Name: new("web"), Port: new(trafficPort), Protocol: new("HTTP"), DefaultBackendSetName: new("default"),
		SslConfiguration: &sdk.SslConfigurationDetails{
			CertificateIds:                 []string{id},
			TrustedCertificateAuthorityIds: []string{*bundles.create("b", root.pem())},
		},
	}
	c.wantNeeds(func() error {
		return errorOf(c.client.CreateListener(t.Context(), sdk.CreateListenerRequest{LoadBalancerId: c.id, CreateListenerDetails: listener}))
	}, "use load-balancers test", "read leaf-certificate-bundles default", "manage certificate-associations default",
		"read cabundles test", "manage cabundle-associations test")
}

func TestPermissionsOfIdentityAndLimits(t *testing.T) {
	c := newCloud(t)
	client := c.identity()
	c.wantNeeds(func() error { return errorOf(c.getCompartment(compartment)) }, "inspect compartments test")
	c.wantNeeds(func() error {
		return errorOf(client.ListPolicies(t.Context(), identity.ListPoliciesRequest{CompartmentId: new(iam.TenancyID)}))
	}, "inspect policies tenancy")
	c.wantNeeds(func() error {
		return errorOf(client.ListUserGroupMemberships(t.Context(), identity.ListUserGroupMembershipsRequest{CompartmentId: new(iam.TenancyID), UserId: new(callerID)}))
	}, "inspect users tenancy", "inspect groups tenancy")
	c.wantNeeds(func() error { return errorOf(c.availability("load-balancer", oci.BandwidthSum, compartment)) }, "read resource-availability test")
}

func TestAbsentCompartmentIsNotFoundByAnyService(t *testing.T) {
	n := newNetwork(t)
	for _, absent := range []iam.Compartment{{Missing: true}, {Deleted: true}} {
		succeed(t, n.SetCompartment(compartment, absent))
		for _, err := range []error{
			errorOf(n.cloud.tryCreate(basicLoadBalancer())),
			errorOf(n.cloud.client.ListLoadBalancers(t.Context(), sdk.ListLoadBalancersRequest{CompartmentId: new(compartment)})),
			errorOf(n.tryCreate(basicNetwork())),
			errorOf(n.core().ListSubnets(t.Context(), core.ListSubnetsRequest{CompartmentId: new(compartment)})),
			errorOf(n.caBundles().client.ListCaBundles(t.Context(), certs.ListCaBundlesRequest{CompartmentId: new(compartment)})),
			errorOf(n.availability("load-balancer", oci.BandwidthSum, compartment)),
		} {
			wantNotFound(t, err)
		}
	}
}
