package oci_test

import (
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/limits"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/iam"
)

func (c *cloud) availability(service, name, compartmentID string) (limits.GetResourceAvailabilityResponse, error) {
	client := must(limits.NewLimitsClientWithConfigurationProvider(*c.client.ConfigurationProvider()))
	aim(&client.BaseClient, c.serveAPI(c.SignedLimitsAPI()))
	return client.GetResourceAvailability(c.t.Context(), limits.GetResourceAvailabilityRequest{ServiceName: &service, LimitName: &name, CompartmentId: &compartmentID})
}

func (c *cloud) usedAndAvailable(service, name, compartmentID string) [2]int64 {
	got := must(c.availability(service, name, compartmentID))
	return [2]int64{*got.Used, *got.Available}
}

func TestTenancysLimitCountsEveryCompartment(t *testing.T) {
	const other = "ocid1.compartment.oc1..other"
	c := newActiveCloud(t)
	succeed(t, c.SetServiceLimits(iam.TenancyID, map[string]int{oci.LoadBalancerCount: 1}))
	wantEqual(t, "here", c.usedAndAvailable("load-balancer", oci.LoadBalancerCount, compartment), [2]int64{1, 0})
	wantEqual(t, "elsewhere", c.usedAndAvailable("load-balancer", oci.LoadBalancerCount, other), [2]int64{0, 0})
	details := basicLoadBalancer()
	details.CompartmentId = new(other)
	err := errorOf(c.tryCreate(details))
	wantRefusal(t, err, 400, "LimitExceeded")
	wantEqual(t, "names the limit", strings.Contains(err.Error(), oci.LoadBalancerCount), true)
	succeed(t, c.delete())
	c.create(details)
}

func TestBandwidthQuotaCountsMaximums(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.SetServiceLimits(compartment, map[string]int{oci.BandwidthSum: 150}))
	wantEqual(t, "Mbps", c.usedAndAvailable("load-balancer", oci.BandwidthSum, compartment), [2]int64{100, 50})
	wantEqual(t, "quota", *must(c.availability("load-balancer", oci.BandwidthSum, compartment)).EffectiveQuotaValue, 150)
	wantRefusal(t, errorOf(c.tryCreate(basicLoadBalancer())), 400, "QuotaExceeded")
	resize := func(maximum int) error {
		return errorOf(c.client.UpdateLoadBalancerShape(t.Context(), sdk.UpdateLoadBalancerShapeRequest{
			LoadBalancerId: c.id, UpdateLoadBalancerShapeDetails: sdk.UpdateLoadBalancerShapeDetails{
				ShapeName: new("flexible"), ShapeDetails: &sdk.ShapeDetails{MinimumBandwidthInMbps: new(10), MaximumBandwidthInMbps: &maximum},
			},
		}))
	}
	wantRefusal(t, resize(151), 400, "QuotaExceeded")
	succeed(t, resize(150))
	succeed(t, c.SetServiceLimits(compartment, map[string]int{oci.BandwidthSum: 10}))
	wantEqual(t, "over the quota", c.usedAndAvailable("load-balancer", oci.BandwidthSum, compartment), [2]int64{150, -140})
	c.addSet("more", "ROUND_ROBIN")
}

func TestNetworkLoadBalancersHaveALimitOfTheirOwn(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	succeed(t, n.SetServiceLimits(iam.TenancyID, map[string]int{oci.NetworkLoadBalancerCount: 1}))
	wantEqual(t, "count", n.usedAndAvailable("network-load-balancer-api", oci.NetworkLoadBalancerCount, iam.TenancyID), [2]int64{1, 0})
	wantNotFound(t, errorOf(n.availability("load-balancer", oci.NetworkLoadBalancerCount, iam.TenancyID)))
	wantRefusal(t, errorOf(n.tryCreate(basicNetwork())), 400, "LimitExceeded")
	n.create(basicLoadBalancer())
}
