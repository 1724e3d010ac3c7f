package oci_test

import (
	"fmt"
	"slices"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/apierror"
)

func headerRules(count int) []sdk.Rule { return slices.Repeat([]sdk.Rule{setHeader("A", "1")}, count) }

func TestRuleSetLimits(t *testing.T) {
	c := newActiveCloud(t)
	c.addRuleSet("a", headerRules(20)...)
	c.wantRefusals(refusalCase{"POST ~/ruleSets", ruleSetJSON("b", headerRules(21)...), apierror.LimitExceeded, "at most 20 rules"})
	c.addRuleSet("b", headerRules(20)...)
	c.addRuleSet("c", headerRules(10)...)
	c.wantRefusals(refusalCase{"POST ~/ruleSets", ruleSetJSON("d", headerRules(1)...), apierror.LimitExceeded, "at most 50 rules"})
}

func TestRaisedLimits(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.SetLimits(compartment, oci.Limits{
		Listeners: 17, BackendSets: 18, Hostnames: 19, Backends: 513, ConditionsPerPolicy: 201, RuleSetRules: 51, RulesPerRuleSet: 30,
	}))
	for i := range 17 {
		name := fmt.Sprint("n", i)
		c.addHostname(name, name+".test")
		c.addSet(name, "ROUND_ROBIN")
		c.addListener(sdk.CreateListenerDetails{Name: &name, HostnameNames: []string{name}})
	}
	c.addHostname("a", "a.test")
	c.addHostname("b", "b.test")
	c.addRuleSet("a", headerRules(30)...)
	c.addRuleSet("b", headerRules(21)...)
	var rules []string
	var backends []sdk.BackendDetails
	for i := range 513 {
		rules = append(rules, ruleJSON(fmt.Sprint("r", i), anyPath, forward))
		backends = append(backends, sdk.BackendDetails{IpAddress: new("192.0.2.1"), Port: new(i + 1)})
	}
	c.replaceSet("n0", backends...)
	wantEqual(t, "lowering below what is in use is refused", c.SetLimits(compartment, oci.Limits{}) != nil, true)

	exceeded := apierror.LimitExceeded
	c.wantRefusals([]refusalCase{
		{"POST ~/listeners", listenerJSON("extra", trafficPort, ""), exceeded, "is 17"},
		{"POST ~/backendSets", setJSON("extra", ""), exceeded, "is 18"},
		{"POST ~/hostnames", `{"name":"extra","hostname":"a.com"}`, exceeded, "is 19"},
		{"POST ~/backendSets/default/backends", oneHost, exceeded, "at most 513"},
		{"POST ~/routingPolicies", policyJSON("p", rules[:202]...), exceeded, "at most 201"},
		{"POST ~/ruleSets", ruleSetJSON("c", headerRules(31)...), exceeded, "at most 30"},
		{"POST ~/ruleSets", ruleSetJSON("c", headerRules(1)...), exceeded, "at most 51"},
	}...)

	details := basicLoadBalancer()
	details.RuleSets = map[string]sdk.RuleSetDetails{"a": {Items: headerRules(30)}}
	c.create(details)
	details.CompartmentId = new(compartment + "2")
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "LimitExceeded")
}
