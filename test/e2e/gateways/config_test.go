package gateways

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

func awaitSecurityGroups(g *Gateway, want ...string) {
	g.Helper()
	g.Eventually(func() error {
		return Equal("security groups", slices.Sorted(slices.Values(g.LoadBalancer().NetworkSecurityGroupIds)), want)
	})
}

func TestConfigDescribesTheNewLoadBalancer(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("own", `
compartmentId: ocid1.compartment.oc1..own
subnetIds: [ocid1.subnet.oc1..own]
isPrivate: true
minimumBandwidthInMbps: 200
freeformTags: {team: shop}
definedTags: {finance: {centre: "42"}}`)
	lb := s.ProgrammedGateway(WithConfig("own")).LoadBalancer()
	s.Must(Equal("compartment", *lb.CompartmentId, "ocid1.compartment.oc1..own"))
	s.Must(Equal("subnets", lb.SubnetIds, []string{"ocid1.subnet.oc1..own"}))
	s.Must(Equal("private", *lb.IsPrivate, true))
	s.Must(Equal("bandwidth", Bandwidth(lb), "200-200"))
	s.Must(Equal("free-form tag", lb.FreeformTags["team"], "shop"))
	s.Must(Equal("defined tag", lb.DefinedTags["finance"]["centre"], any("42")))
}

func TestGatewayCanHaveAReservedAddress(t *testing.T) {
	s := Shared(t)
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[0]
	s.ApplyConfig("own", fmt.Sprintf("reservedIpIds: [%s]", reserved.ID))
	g := s.ProgrammedGateway(WithConfig("own"))
	s.Must(Equal("address", g.Host(), reserved.Address))
	g.ExpectAnswer(GET("/"), BadGateway)
}

func TestSecurityGroupsAreAppliedAtCreationAndKept(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("own", fmt.Sprintf("networkSecurityGroupIds: [%s]", GroupA))
	g := s.ProgrammedGateway(WithConfig("own"))
	s.Must(Contains(string(g.Creations()[0].Body), GroupA))

	s.ApplyConfig("own", fmt.Sprintf("networkSecurityGroupIds: [%s, %s]", GroupB, GroupA), "maximumBandwidthInMbps: 400")
	awaitSecurityGroups(g, GroupA, GroupB)
	g.AwaitBandwidth("10-400")

	s.AtConsole(http.MethodPut, g.Path("/networkSecurityGroups"), "networkSecurityGroupIds: []")
	awaitSecurityGroups(g, GroupA, GroupB)
	g.AwaitIdle()
}

func TestConfigMapServesAsConfig(t *testing.T) {
	s := Shared(t)
	s.ApplyConfigMap("defaults", fmt.Sprintf(`{compartmentId: %s, subnetIds: "[%s]", isPrivate: "true", allowOverrides: "true"}`, control.CompartmentID, control.SubnetID))
	s.ApplyConfigMap("own", fmt.Sprintf(`{networkSecurityGroupIds: "%s, %s", freeformTags: "team: shop"}`, GroupA, GroupB))
	s.ApplyClass(fmt.Sprintf(`parametersRef: {group: "", kind: ConfigMap, name: defaults, namespace: %s}`, s.Namespace))
	g := s.ProgrammedGateway(s.OwnClass(), WithConfigMap("own"))
	awaitSecurityGroups(g, GroupA, GroupB)
	s.Must(Equal("private", *g.LoadBalancer().IsPrivate, true))
	s.Must(Equal("tag", g.LoadBalancer().FreeformTags["team"], "shop"))

	s.ApplyConfigMap("own", `{maximumBandwidthInMbps: "250"}`)
	g.AwaitBandwidth("10-250")
}

func TestBadConfigIsRefusedByName(t *testing.T) {
	s := Shared(t)
	s.ApplyConfigMap("number", `{minimumBandwidthInMbps: plenty}`)
	s.ApplyConfigMap("range", `{maximumBandwidthInMbps: "9000"}`)
	s.ApplyConfigMap("flag", `{isPrivate: perhaps}`)
	s.ApplyConfigMap("tags", `{freeformTags: "{unclosed"}`)
	for name, test := range map[string]struct{ reference, named string }{
		"no-config": {WithConfig("absent"), "absent"},
		"no-map":    {WithConfigMap("absent"), "absent"},
		"kind":      {"infrastructure: {parametersRef: {group: example.com, kind: Recipe, name: soup}}", "parametersRef"},
		"number":    {WithConfigMap("number"), "minimumBandwidthInMbps"},
		"range":     {WithConfigMap("range"), "maximumBandwidthInMbps"},
		"flag":      {WithConfigMap("flag"), "isPrivate"},
		"tags":      {WithConfigMap("tags"), "freeformTags"},
	} {
		g := s.ApplyGateway(name, test.reference)
		g.Await("Accepted=False/InvalidParameters", test.named)
		s.Must(Equal("creations for "+name, len(g.Creations()), 0))
	}
}

func TestConfigMustSayWhereToCreate(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("defaults", "compartmentId: "+control.CompartmentID)
	s.ApplyClass()
	s.ApplyGateway("web", s.OwnClass()).Await("Accepted=False/InvalidParameters", "subnetIds")
}
