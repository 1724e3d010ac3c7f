package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	groupA = "ocid1.networksecuritygroup.oc1..a"
	groupB = "ocid1.networksecuritygroup.oc1..b"
)

func (g *gateway) awaitSecurityGroups(want ...string) {
	g.s.Helper()
	g.s.Eventually(func() error {
		return Equal("security groups", slices.Sorted(slices.Values(g.loadBalancer().NetworkSecurityGroupIds)), want)
	})
}

func TestConfigDescribesTheNewLoadBalancer(t *testing.T) {
	s := shared(t)
	s.applyConfig("own", `
compartmentId: ocid1.compartment.oc1..own
subnetIds: [ocid1.subnet.oc1..own]
isPrivate: true
minimumBandwidthInMbps: 200
freeformTags: {team: shop}
definedTags: {finance: {centre: "42"}}`)
	lb := s.programmedGateway(withConfig("own")).loadBalancer()
	s.Must(Equal("compartment", *lb.CompartmentId, "ocid1.compartment.oc1..own"))
	s.Must(Equal("subnets", lb.SubnetIds, []string{"ocid1.subnet.oc1..own"}))
	s.Must(Equal("private", *lb.IsPrivate, true))
	s.Must(Equal("bandwidth", bandwidth(lb), "200-200"))
	s.Must(Equal("free-form tag", lb.FreeformTags["team"], "shop"))
	s.Must(Equal("defined tag", lb.DefinedTags["finance"]["centre"], any("42")))
}

func TestGatewayCanHaveAReservedAddress(t *testing.T) {
	s := shared(t)
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[0]
	s.applyConfig("own", fmt.Sprintf("reservedIpIds: [%s]", reserved.ID))
	g := s.programmedGateway(withConfig("own"))
	s.Must(Equal("address", g.host(), reserved.Address))
	g.expectAnswer(get("/"), badGateway)
}

func TestSecurityGroupsAreAppliedAtCreationAndKept(t *testing.T) {
	s := shared(t)
	s.applyConfig("own", fmt.Sprintf("networkSecurityGroupIds: [%s]", groupA))
	g := s.programmedGateway(withConfig("own"))
	s.Must(Contains(string(g.creations()[0].Body), groupA))

	s.applyConfig("own", fmt.Sprintf("networkSecurityGroupIds: [%s, %s]", groupB, groupA), "maximumBandwidthInMbps: 400")
	g.awaitSecurityGroups(groupA, groupB)
	g.awaitBandwidth("10-400")

	s.AtConsole(http.MethodPut, g.path("/networkSecurityGroups"), "networkSecurityGroupIds: []")
	g.awaitSecurityGroups(groupA, groupB)
	g.awaitIdle()
}

func TestConfigMapServesAsConfig(t *testing.T) {
	s := shared(t)
	s.applyConfigMap("defaults", fmt.Sprintf(`{compartmentId: %s, subnetIds: "[%s]", isPrivate: "true", allowOverrides: "true"}`, control.CompartmentID, control.SubnetID))
	s.applyConfigMap("own", fmt.Sprintf(`{networkSecurityGroupIds: "%s, %s", freeformTags: "team: shop"}`, groupA, groupB))
	s.applyClass(fmt.Sprintf(`parametersRef: {group: "", kind: ConfigMap, name: defaults, namespace: %s}`, s.Namespace))
	g := s.programmedGateway(s.ownClass(), withConfigMap("own"))
	g.awaitSecurityGroups(groupA, groupB)
	s.Must(Equal("private", *g.loadBalancer().IsPrivate, true))
	s.Must(Equal("tag", g.loadBalancer().FreeformTags["team"], "shop"))

	s.applyConfigMap("own", `{maximumBandwidthInMbps: "250"}`)
	g.awaitBandwidth("10-250")
}

func TestBadConfigIsRefusedByName(t *testing.T) {
	s := shared(t)
	s.applyConfigMap("number", `{minimumBandwidthInMbps: plenty}`)
	s.applyConfigMap("range", `{maximumBandwidthInMbps: "9000"}`)
	s.applyConfigMap("flag", `{isPrivate: perhaps}`)
	s.applyConfigMap("tags", `{freeformTags: "{unclosed"}`)
	for name, test := range map[string]struct{ reference, named string }{
		"no-config": {withConfig("absent"), "absent"},
		"no-map":    {withConfigMap("absent"), "absent"},
		"kind":      {"infrastructure: {parametersRef: {group: example.com, kind: Recipe, name: soup}}", "parametersRef"},
		"number":    {withConfigMap("number"), "minimumBandwidthInMbps"},
		"range":     {withConfigMap("range"), "maximumBandwidthInMbps"},
		"flag":      {withConfigMap("flag"), "isPrivate"},
		"tags":      {withConfigMap("tags"), "freeformTags"},
	} {
		g := s.applyGateway(name, test.reference)
		g.await("Accepted=False/InvalidParameters", test.named)
		s.Must(Equal("creations for "+name, len(g.creations()), 0))
	}
}

func TestConfigMustSayWhereToCreate(t *testing.T) {
	s := shared(t)
	s.applyConfig("defaults", "compartmentId: "+control.CompartmentID)
	s.applyClass()
	s.applyGateway("web", s.ownClass()).await("Accepted=False/InvalidParameters", "subnetIds")
}
