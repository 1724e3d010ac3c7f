package oci_test

import (
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

func storedBackend(ip string, weight int, drain bool) sdk.Backend {
	return sdk.Backend{
		Name: new(ip + ":80"), IpAddress: &ip, Port: new(80),
		Weight: &weight, Drain: &drain, Backup: new(false), Offline: new(false),
	}
}

func backendAt(ip string) sdk.BackendDetails {
	return sdk.BackendDetails{IpAddress: &ip, Port: new(80)}
}

func TestBackendSetGetsDefaultsAndIsReplacedWhole(t *testing.T) {
	c := newActiveCloud(t)
	c.replaceSet("default", backendAt("192.0.2.9"))
	c.replaceSet("default", backendAt("192.0.2.1"), backendAt("192.0.2.2"))

	want := sdk.BackendSet{
		Name: new("default"), Policy: new("ROUND_ROBIN"),
		Backends: []sdk.Backend{storedBackend("192.0.2.2", 1, false), storedBackend("192.0.2.1", 1, false)},
		HealthChecker: &sdk.HealthChecker{
			Protocol: new("TCP"), Port: new(0), ReturnCode: new(200), ResponseBodyRegex: new(".*"),
			Retries: new(3), TimeoutInMillis: new(3000), IntervalInMillis: new(10000),
			IsForcePlainText: new(false), IsDynamicBackendWeightEnabled: new(false),
		},
	}
	got := must(c.client.GetBackendSet(t.Context(), sdk.GetBackendSetRequest{LoadBalancerId: c.id, BackendSetName: want.Name}))
	listed := must(c.client.ListBackendSets(t.Context(), sdk.ListBackendSetsRequest{LoadBalancerId: c.id}))
	wantEqual(t, "set", got.BackendSet, want)
	wantEqual(t, "list", listed.Items, []sdk.BackendSet{want})
	wantEqual(t, "the set's ETag", got.ETag, c.get().ETag)

	must(c.client.DeleteBackendSet(t.Context(), sdk.DeleteBackendSetRequest{LoadBalancerId: c.id, BackendSetName: want.Name}))
	wantEqual(t, "sets", len(c.get().BackendSets), 0)
}

func TestSingleBackends(t *testing.T) {
	c := newActiveCloud(t)
	ctx, set := t.Context(), new("default")
	c.replaceSet("default", backendAt("192.0.2.1"))
	create := sdk.CreateBackendRequest{LoadBalancerId: c.id, BackendSetName: set,
		CreateBackendDetails: sdk.CreateBackendDetails(backendAt("192.0.2.2"))}
	must(c.client.CreateBackend(ctx, create))
	wantRefusal(t, errorOf(c.client.CreateBackend(ctx, create)), 409, "Conflict")

	want := storedBackend("192.0.2.2", 7, true)
	must(c.client.UpdateBackend(ctx, sdk.UpdateBackendRequest{LoadBalancerId: c.id, BackendSetName: set, BackendName: want.Name,
		UpdateBackendDetails: sdk.UpdateBackendDetails{Weight: new(7), Drain: new(true), Backup: new(false), Offline: new(false)}}))
	must(c.client.DeleteBackend(ctx, sdk.DeleteBackendRequest{LoadBalancerId: c.id, BackendSetName: set, BackendName: new("192.0.2.1:80")}))

	got := must(c.client.GetBackend(ctx, sdk.GetBackendRequest{LoadBalancerId: c.id, BackendSetName: set, BackendName: want.Name}))
	listed := must(c.client.ListBackends(ctx, sdk.ListBackendsRequest{LoadBalancerId: c.id, BackendSetName: set}))
	wantEqual(t, "backend", got.Backend, want)
	wantEqual(t, "list", listed.Items, []sdk.Backend{want})
}

func TestHealthChecker(t *testing.T) {
	c := newActiveCloud(t)
	must(c.client.UpdateHealthChecker(t.Context(), sdk.UpdateHealthCheckerRequest{
		LoadBalancerId: c.id, BackendSetName: new("default"),
		UpdateHealthCheckerDetails: sdk.UpdateHealthCheckerDetails{
			Protocol: new("HTTP"), UrlPath: new("/healthz"), Port: new(81), ReturnCode: new(204), Retries: new(1),
			TimeoutInMillis: new(500), IntervalInMillis: new(1000), ResponseBodyRegex: new("ok"),
		},
	}))
	got := must(c.client.GetHealthChecker(t.Context(), sdk.GetHealthCheckerRequest{LoadBalancerId: c.id, BackendSetName: new("default")}))
	wantEqual(t, "path", *got.UrlPath, "/healthz")
	wantEqual(t, "the checker in the set", c.get().BackendSets["default"].HealthChecker, &got.HealthChecker)
}

func TestListenerUpdateResetsWhatItOmits(t *testing.T) {
	c := newActiveCloud(t)
	ctx := t.Context()
	c.addHostname("shop", "shop.example.com")
	c.addPolicy("routes", prefixRule("all", "/", "default"))
	c.addListener(sdk.CreateListenerDetails{
		HostnameNames: []string{"shop"}, RoutingPolicyName: new("routes"),
		ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(5))},
	})
	must(c.client.UpdateListener(ctx, sdk.UpdateListenerRequest{LoadBalancerId: c.id, ListenerName: new("web"),
		UpdateListenerDetails: sdk.UpdateListenerDetails{DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: new("HTTP")}}))

	wantEqual(t, "listener", c.get().Listeners["web"], sdk.Listener{
		Name: new("web"), DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: new("HTTP"),
		RuleSetNames: []string{}, ConnectionConfiguration: &sdk.ConnectionConfiguration{IdleTimeout: new(int64(60))},
	})
	must(c.client.DeleteHostname(ctx, sdk.DeleteHostnameRequest{LoadBalancerId: c.id, Name: new("shop")}))
	must(c.client.DeleteRoutingPolicy(ctx, sdk.DeleteRoutingPolicyRequest{LoadBalancerId: c.id, RoutingPolicyName: new("routes")}))
	wantEqual(t, "hostnames and policies", len(c.get().Hostnames)+len(c.get().RoutingPolicies), 0)
}

func TestHostname(t *testing.T) {
	c := newActiveCloud(t)
	want := sdk.Hostname{Name: new("shop"), Hostname: new("*.example.com")}
	c.addHostname("shop", "shop.example.com")
	must(c.client.UpdateHostname(t.Context(), sdk.UpdateHostnameRequest{LoadBalancerId: c.id, Name: want.Name,
		UpdateHostnameDetails: sdk.UpdateHostnameDetails{Hostname: want.Hostname}}))
	got := must(c.client.GetHostname(t.Context(), sdk.GetHostnameRequest{LoadBalancerId: c.id, Name: want.Name}))
	listed := must(c.client.ListHostnames(t.Context(), sdk.ListHostnamesRequest{LoadBalancerId: c.id}))
	wantEqual(t, "hostname", got.Hostname, want)
	wantEqual(t, "list", listed.Items, []sdk.Hostname{want})
}

func TestRoutingPolicy(t *testing.T) {
	c := newActiveCloud(t)
	want := sdk.RoutingPolicy{Name: new("routes"), ConditionLanguageVersion: "V1", Rules: []sdk.RoutingRule{
		prefixRule("z", "/z", "default"), prefixRule("a", "/a", "default"),
	}}
	c.addPolicy("routes", prefixRule("old", "/", "default"))
	c.replacePolicy("routes", want.Rules...)
	got := must(c.client.GetRoutingPolicy(t.Context(), sdk.GetRoutingPolicyRequest{LoadBalancerId: c.id, RoutingPolicyName: want.Name}))
	wantEqual(t, "policy", got.RoutingPolicy, want)

	first := must(c.client.ListRoutingPolicies(t.Context(), sdk.ListRoutingPoliciesRequest{LoadBalancerId: c.id}))
	second := must(c.client.ListRoutingPolicies(t.Context(), sdk.ListRoutingPoliciesRequest{LoadBalancerId: c.id, Page: first.OpcNextPage}))
	wantEqual(t, "list", append(first.Items, second.Items...), []sdk.RoutingPolicy{want})
}
