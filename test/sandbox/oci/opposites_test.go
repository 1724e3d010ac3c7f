package oci_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/opposite"
)

// This file has the switches that act on the API. Those that act on traffic are in opposites_traffic_test.go.

func (c *cloud) turnOn(names ...string) { succeed(c.t, c.SetOpposites(compartment, names...)) }

func TestOppositesHoldForTheirCompartment(t *testing.T) {
	c, count := newActiveCloud(t), 0
	isOn := func() bool {
		count++
		status, _ := c.sendRaw("POST ~/hostnames", fmt.Sprintf(`{"name":"seventeen_long_%02d","hostname":"a.test"}`, count))
		return status == 400
	}
	short := []string{opposite.ShortHostnameNames}
	for _, step := range []struct {
		compartmentID string
		names         []string
		want          bool
	}{
		{compartment + "2", short, false},
		{compartment, short, true},
		{compartment, []string{opposite.HTTP2Only}, false},
		{"", short, true},
		{compartment, nil, false},
		{compartment, short, true},
		{"", nil, false},
	} {
		succeed(t, c.SetOpposites(step.compartmentID, step.names...))
		wantEqual(t, fmt.Sprint(step), isOn(), step.want)
	}
	c.turnOn(short...)
	c.id = c.create(basicLoadBalancer())
	wantEqual(t, "on a later load balancer", isOn(), true)
}

func TestCAOnlyBundleRefused(t *testing.T) {
	c, root := newActiveCloud(t), newRoot("root")
	c.addAuthorities("earlier", root.pem())
	c.turnOn(opposite.CAOnlyBundleRefused)
	alone := sdk.CreateCertificateDetails{CertificateName: new("ca"), CaCertificate: new(root.pem())}
	c.wantRefusals(refusalCase{"POST ~/certificates", asJSON(alone), apierror.Invalid, `certificate "ca": publicCertificate is required`})
	c.addCertificate(keyless("keyless", root))

	details := basicLoadBalancer()
	details.Certificates = map[string]sdk.CertificateDetails{"ca": sdk.CertificateDetails(alone)}
	wantRefusal(t, errorOf(c.tryCreate(details)), 400, "InvalidParameter")
}

func TestServiceCertificateNeedsCABundle(t *testing.T) {
	c, root := newTLSCloud(t)
	leaf, byName := root.rsaLeaf("a.test"), withCertificate("rsa", rsaOnlySuite)
	byID := &sdk.SslConfigurationDetails{CertificateIds: []string{must(c.Certificates().AddCertificate(leaf.pem(), leaf.keyPEM()))}}
	c.setListener("HTTP", byID)
	c.setBackendTLS(byName)
	c.turnOn(opposite.ServiceCertificateNeedsCABundle)
	c.setBackendTLS(trusting(new(must(c.AddCABundle(compartment, root.pem())))))

	named := c.setRequest("named", "ROUND_ROBIN")
	named.SslConfiguration = byName
	must(c.client.CreateBackendSet(t.Context(), named))
	c.addPolicy("routes", prefixRule("r", "/", "default"))
	c.addListener(sdk.CreateListenerDetails{Name: new("routed"), Port: new(trafficPort + 1), SslConfiguration: byID, RoutingPolicyName: new("routes")})
	toNamed := strings.NewReplacer(`"default"`, `"named"`).Replace
	const reason = "certificateIds cannot go with the certificateName of backend set"
	c.wantRefusals([]refusalCase{
		{"POST ~/listeners", toNamed(listenerJSON("l", 1, `,"sslConfiguration":`+asJSON(byID))), apierror.Invalid, reason},
		{"PUT ~/routingPolicies/routes", `{"rules":[` + ruleJSON("r", anyPath, toNamed(forward)) + `]}`, apierror.Invalid, reason},
		{"PUT ~/backendSets/default", `{"policy":"IP_HASH","healthChecker":{"protocol":"TCP"},"backends":[],"sslConfiguration":` + asJSON(byName) + `}`,
			apierror.Invalid, reason},
	}...)
}

const firstHost = "http.request.headers[(i 'host')][0]"

func TestNegatedIndexRefused(t *testing.T) {
	c := newActiveCloud(t)
	c.addPolicy("earlier", ruleTo("default", firstHost+" not ew 'a'"))
	c.turnOn(opposite.NegatedIndexRefused)
	for _, condition := range []string{firstHost + " not ew 'a'", firstHost + " != 'a'", "not any(all(" + firstHost + " not sw 'a'))"} {
		c.wantRefusals([]refusalCase{
			{"POST ~/routingPolicies", policyOf(ruleTo("default", condition)), apierror.Invalid, "[0] cannot go with a negated matcher"},
			{"PUT ~/routingPolicies/earlier", `{"rules":[` + ruleJSON("r", condition, forward) + `]}`, apierror.Invalid, "negated matcher"},
		}...)
	}
	c.addPolicy("p", ruleTo("default", "all(not any("+firstHost+" ew 'a'), http.request.headers[(i 'a')] not eq 'b')"))
}

func TestGroupsCountAsConditions(t *testing.T) {
	c, rules := newActiveCloud(t), pathRules(41)
	for i := range rules {
		rules[i].Condition = new(fmt.Sprintf("any(%[1]s, not all(%[1]s, %[1]s))", anyPath))
	}
	c.addPolicy("earlier", rules...)
	c.turnOn(opposite.GroupsCountAsConditions)
	c.wantRefusals(refusalCase{"POST ~/routingPolicies", policyOf(rules...), apierror.LimitExceeded, "at most 200 conditions, not 205"})
	c.addPolicy("full", rules[:40]...)
}

func TestChildETagRefused(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	own := func() *string {
		return must(n.client.GetListener(t.Context(), nlb.GetListenerRequest{NetworkLoadBalancerId: n.id, ListenerName: new("main")})).Etag
	}
	succeed(t, n.updateListener(nlb.UpdateListenerDetails{}, own()))
	n.turnOn(opposite.ChildETagRefused)
	wantRefusal(t, n.updateListener(nlb.UpdateListenerDetails{}, own()), 412, "NoEtagMatch")
	succeed(t, n.updateListener(nlb.UpdateListenerDetails{}, nil))
	succeed(t, n.updateListener(nlb.UpdateListenerDetails{}, n.get().Etag))
}

func TestReadsDiffer(t *testing.T) {
	c, root := newTLSCloud(t)
	c.turnOn(opposite.ReadsDiffer)
	ssl := withCertificate("rsa", "oci-tls-12-13-ssl-cipher-suite-v3", "TLSv1.2", "TLSv1.3")
	c.addHostname("a", "a.test")
	c.addHostname("b", "b.test")
	c.addRuleSet("headers", setHeader("X-Mark", "Value"), sdk.RemoveHttpResponseHeaderRule{Header: new("SERVER")})
	c.addPolicy("routes", ruleTo("default", "any(http.request.url.path eq '/a eq b', "+firstHost+" not ew 'a')"))
	c.setBackendTLS(ssl, serveTLS(t, root.rsaLeaf("b"), echoTarget))
	c.addListener(sdk.CreateListenerDetails{Name: new("l"), Port: new(trafficPort + 1), HostnameNames: []string{"a", "b"}, SslConfiguration: ssl})

	read, ctx := c.get().LoadBalancer, t.Context()
	policy, set, backwards := read.RoutingPolicies["routes"], read.BackendSets["default"], []string{"TLSv1.3", "TLSv1.2"}
	wantEqual(t, "condition", *policy.Rules[0].Condition, "any(http.request.url.path == '/a eq b',"+firstHost+"  not  ew  'a')")
	wantEqual(t, "headers", read.RuleSets["headers"].Items,
		[]sdk.Rule{setHeader("X-MARK", "Value"), sdk.RemoveHttpResponseHeaderRule{Header: new("server")}})
	wantEqual(t, "hostnames", read.Listeners["l"].HostnameNames, []string{"b", "a"})
	wantEqual(t, "protocols", slices.Concat(read.Listeners["l"].SslConfiguration.Protocols, set.SslConfiguration.Protocols), slices.Repeat(backwards, 2))

	wantEqual(t, "read again", c.get().LoadBalancer, read)
	wantEqual(t, "read alone", must(c.client.GetBackendSet(ctx, sdk.GetBackendSetRequest{LoadBalancerId: c.id, BackendSetName: set.Name})).BackendSet, set)
	listed, _ := pagesOf(func(page *string) ([]sdk.RoutingPolicy, *string) {
		response := must(c.client.ListRoutingPolicies(ctx, sdk.ListRoutingPoliciesRequest{LoadBalancerId: c.id, Page: page}))
		return response.Items, response.OpcNextPage
	})
	wantEqual(t, "listed", listed, []sdk.RoutingPolicy{policy})
	wantEqual(t, "traffic", visit(c.address(), "", "/"), "/")
	c.turnOn()
	wantEqual(t, "what is stored", c.get().Listeners["l"].HostnameNames, []string{"a", "b"})
}

func TestShortHostnameNames(t *testing.T) {
	c, longest := newActiveCloud(t), strings.Repeat("x", 16)
	c.addHostname(longest+"a", "a.test")
	c.turnOn(opposite.ShortHostnameNames)
	c.addHostname(longest, "b.test")
	c.addListener(sdk.CreateListenerDetails{HostnameNames: []string{longest}})
	c.wantRefusals([]refusalCase{
		{"POST ~/hostnames", `{"name":"` + longest + `b","hostname":"c.test"}`, apierror.Invalid, "is longer than 16 characters"},
		{"POST ~/listeners", listenerJSON("l", 1, `,"hostnameNames":["`+longest+`a"]`), apierror.Invalid, "is longer than 16 characters"},
	}...)
}
