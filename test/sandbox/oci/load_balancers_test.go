package oci_test

import (
	"encoding/json"
	"net/netip"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

func TestLifecycle(t *testing.T) {
	c := newCloud(t)
	c.hold()
	c.id = c.create(basicLoadBalancer())
	wantEqual(t, "state", c.get().LifecycleState, "CREATING")
	wantEqual(t, "addresses while creating", len(c.get().IpAddresses), 0)
	wantRefusal(t, errorOf(c.tryAddSet("early")), 409, "IncorrectState")
	wantRefusal(t, c.delete(), 409, "IncorrectState")

	c.release()
	active := c.get()
	wantEqual(t, "state", active.LifecycleState, "ACTIVE")
	wantEqual(t, "isPublic", *active.IpAddresses[0].IsPublic, true)
	wantEqual(t, "default tag", active.DefinedTags["Oracle-Tags"]["CreatedBy"], caller)
	var listed sdk.LoadBalancer
	succeed(t, json.Unmarshal(c.LoadBalancers()[0], &listed))
	wantEqual(t, "LoadBalancers", listed, active.LoadBalancer)

	c.hold()
	succeed(t, c.delete())
	wantEqual(t, "state", c.get().LifecycleState, "DELETING")
	wantRefusal(t, c.delete(), 409, "IncorrectState")

	c.release()
	wantEqual(t, "state", c.get().LifecycleState, "DELETED")
	wantEqual(t, "load balancers", len(c.LoadBalancers()), 0)
	wantRefusal(t, c.delete(), 404, "NotAuthorizedOrNotFound")
	wantRefusal(t, errorOf(c.tryAddSet("late")), 404, "NotAuthorizedOrNotFound")

	c.id = c.create(basicLoadBalancer())
	if *c.get().IpAddresses[0].IpAddress == *active.IpAddresses[0].IpAddress {
		t.Error("the replacement has the same address")
	}
}

func TestCreateRefusals(t *testing.T) {
	type details = sdk.CreateLoadBalancerDetails
	c := newCloud(t)
	for name, spoil := range map[string]func(*details){
		"fixed shape":         func(d *details) { d.ShapeName = new("100Mbps") },
		"no bandwidth":        func(d *details) { d.ShapeDetails = nil },
		"bandwidth too low":   func(d *details) { d.ShapeDetails.MinimumBandwidthInMbps = new(9) },
		"bandwidth too high":  func(d *details) { d.ShapeDetails.MaximumBandwidthInMbps = new(8001) },
		"bandwidth reversed":  func(d *details) { d.ShapeDetails.MinimumBandwidthInMbps = new(101) },
		"no subnet":           func(d *details) { d.SubnetIds = []string{} },
		"not an OCID":         func(d *details) { d.NetworkSecurityGroupIds = []string{"web"} },
		"private in two":      func(d *details) { d.IsPrivate, d.SubnetIds = new(true), []string{subnet, subnet + "2"} },
		"period in a tag key": func(d *details) { d.FreeformTags = map[string]string{"example.com/owner": "x"} },
		"number as a tag":     func(d *details) { d.DefinedTags = map[string]map[string]any{"space": {"key": 1}} },
		"listener with no set": func(d *details) {
			d.Listeners = map[string]sdk.ListenerDetails{"web": {DefaultBackendSetName: new("x"), Port: new(80), Protocol: new("HTTP")}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			spoiled := basicLoadBalancer()
			spoil(&spoiled)
			wantRefusal(t, errorOf(c.tryCreate(spoiled)), 400, "InvalidParameter")
		})
	}
	wantEqual(t, "load balancers", len(c.LoadBalancers()), 0)
}

func TestUpdatesReplaceOnlyWhatTheyName(t *testing.T) {
	c := newCloud(t)
	details := basicLoadBalancer()
	details.FreeformTags = map[string]string{"old": "1"}
	details.NetworkSecurityGroupIds = []string{"ocid1.nsg.oc1..old"}
	c.id = c.create(details)
	update := func(details sdk.UpdateLoadBalancerDetails) {
		must(c.client.UpdateLoadBalancer(t.Context(), sdk.UpdateLoadBalancerRequest{LoadBalancerId: c.id, UpdateLoadBalancerDetails: details}))
	}

	update(sdk.UpdateLoadBalancerDetails{DisplayName: new("renamed")})
	wantEqual(t, "tags after a rename", c.get().FreeformTags, details.FreeformTags)
	wantEqual(t, "groups after a rename", c.get().NetworkSecurityGroupIds, details.NetworkSecurityGroupIds)

	update(sdk.UpdateLoadBalancerDetails{FreeformTags: map[string]string{"new": "2"}})
	bandwidth := &sdk.ShapeDetails{MinimumBandwidthInMbps: new(50), MaximumBandwidthInMbps: new(8000)}
	must(c.client.UpdateLoadBalancerShape(t.Context(), sdk.UpdateLoadBalancerShapeRequest{
		LoadBalancerId:                 c.id,
		UpdateLoadBalancerShapeDetails: sdk.UpdateLoadBalancerShapeDetails{ShapeName: new("Flexible"), ShapeDetails: bandwidth},
	}))
	must(c.client.UpdateNetworkSecurityGroups(t.Context(), sdk.UpdateNetworkSecurityGroupsRequest{LoadBalancerId: c.id}))

	got := c.get()
	wantEqual(t, "name", *got.DisplayName, "renamed")
	wantEqual(t, "tags", got.FreeformTags, map[string]string{"new": "2"})
	wantEqual(t, "shape", *got.ShapeName, "flexible")
	wantEqual(t, "bandwidth", got.ShapeDetails, bandwidth)
	wantEqual(t, "groups", got.NetworkSecurityGroupIds, []string{})
}

func TestDeleteProtection(t *testing.T) {
	c := newCloud(t)
	details := basicLoadBalancer()
	details.IsDeleteProtectionEnabled = new(true)
	c.id = c.create(details)
	c.addSet("default", "ROUND_ROBIN")
	c.addListener(sdk.CreateListenerDetails{})
	wantRefusal(t, c.delete(), 409, "Conflict")
	succeed(t, c.update(sdk.UpdateLoadBalancerDetails{DisplayName: new("renamed")}))
	wantRefusal(t, c.delete(), 409, "Conflict")
	succeed(t, c.update(sdk.UpdateLoadBalancerDetails{IsDeleteProtectionEnabled: new(false)}))
	succeed(t, c.delete())

	c.id = c.create(basicLoadBalancer())
	succeed(t, c.update(sdk.UpdateLoadBalancerDetails{IsDeleteProtectionEnabled: new(true)}))
	c.addSet("default", "ROUND_ROBIN", named(t, "a"))
	wantRefusal(t, c.delete(), 409, "Conflict")
	c.replaceSet("default")
	succeed(t, c.delete())
}

func TestReservedIP(t *testing.T) {
	c := newCloud(t)
	reserved := c.ReservedIPs()[1]
	details := basicLoadBalancer()
	details.ReservedIps = []sdk.ReservedIp{{Id: &reserved.ID}}
	want := []sdk.IpAddress{{IpAddress: &reserved.Address, IsPublic: new(true), ReservedIp: &details.ReservedIps[0]}}

	for range 2 { // Deleting the load balancer frees the address for the next.
		c.id = c.create(details)
		wantEqual(t, "addresses", c.get().IpAddresses, want)
		wantRefusal(t, errorOf(c.tryCreate(details)), 409, "Conflict")
		succeed(t, c.delete())
	}
	details.IsPrivate = new(true)
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "InvalidParameter")
	details.ReservedIps[0].Id = new("ocid1.publicip.oc1..absent")
	wantRefusal(t, errorOf(c.tryCreate(details)), 404, "NotAuthorizedOrNotFound")
}

func TestPrivateRangeRunsOut(t *testing.T) {
	c := newCloud(t)
	details := basicLoadBalancer()
	details.IsPrivate = new(true)
	for range 2 {
		c.id = c.create(details)
		wantEqual(t, "isPublic", *c.get().IpAddresses[0].IsPublic, false)
	}
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "LimitExceeded")
}

func TestSpareRangeServesOnlyWhileThePublicOneIsFull(t *testing.T) {
	c := newCloud(t)
	createIsSpare := func() bool {
		c.id = c.create(basicLoadBalancer())
		return netip.MustParseAddr(*c.get().IpAddresses[0].IpAddress).As4()[3] > 48
	}
	for range 14 {
		wantEqual(t, "is spare", createIsSpare(), false)
	}
	public := c.id
	wantEqual(t, "is spare", createIsSpare(), true)
	succeed(t, c.delete())
	c.id = public
	succeed(t, c.delete())
	wantEqual(t, "is spare, with one of each free", createIsSpare(), false)
}

func TestListLoadBalancers(t *testing.T) {
	c := newCloud(t)
	for _, name := range []string{"b", "c", "a"} {
		details := basicLoadBalancer()
		details.DisplayName = &name
		c.id = c.create(details)
	}
	succeed(t, c.delete())

	type request = sdk.ListLoadBalancersRequest
	for name, test := range map[string]struct {
		request request
		pages   []string
	}{
		"newest first":      {request{}, []string{"", "ac", "b"}},
		"oldest first":      {request{SortOrder: "ASC"}, []string{"", "bc", "a"}},
		"sorted by name":    {request{SortBy: "DISPLAYNAME", Limit: new(int64(1))}, []string{"", "a", "b", "c"}},
		"one name":          {request{DisplayName: new("b")}, []string{"", "b"}},
		"one state":         {request{LifecycleState: "ACTIVE"}, []string{"", "cb"}},
		"other compartment": {request{CompartmentId: new(compartment + "2")}, []string{""}},
	} {
		if test.request.CompartmentId == nil {
			test.request.CompartmentId = new(compartment)
		}
		wantEqual(t, name, c.namesByPage(test.request), test.pages)
	}
}

func (c *cloud) namesByPage(request sdk.ListLoadBalancersRequest) (pages []string) {
	for more := true; more; more = request.Page != nil {
		response := must(c.client.ListLoadBalancers(c.t.Context(), request))
		names := ""
		for _, item := range response.Items {
			names += *item.DisplayName
		}
		pages, request.Page = append(pages, names), response.OpcNextPage
	}
	return pages
}
