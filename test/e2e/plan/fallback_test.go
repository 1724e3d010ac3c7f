package plan

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	ociconfig "troupe/test/sandbox/oci/config"
	. "troupe/test/sandbox/sandboxtest"
)

// splitStore has room on OCI for three Services.
var splitStore = joined(class, app("cart", "198.18.200.1"), app("front", "198.18.200.2"), app("spare", "198.18.200.3"),
	named("idle", service("ports: [{port: 80}]")), `
apiVersion: v1
kind: ConfigMap
metadata: {name: small}
data: {limits: "{backendSets: 4}"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: small}}
  listeners:
    - {name: any, port: 80, protocol: HTTP}
    - {name: wild, port: 80, protocol: HTTP, hostname: "*.wild.test"}
    - {name: old, port: 8080, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: web, sectionName: any}]
  rules:
    - {matches: [{path: {value: /cart}}], backendRefs: [{name: cart, port: 80}]}
    - {matches: [{path: {value: /cart/items}, method: POST}], backendRefs: [{name: front, port: 80}]}
    - {matches: [{path: {type: RegularExpression, value: "/order/[0-9]+"}}], backendRefs: [{name: front, port: 80}]}
    - matches: [{path: {value: /v1}}]
      filters:
        - {type: URLRewrite, urlRewrite: {hostname: api.test, path: {type: ReplacePrefixMatch, replacePrefixMatch: /v2}}}
        - {type: RequestHeaderModifier, requestHeaderModifier: {add: [{name: x-tag, value: a}]}}
      timeouts: {request: 2s}
      backendRefs: [{name: front, port: 80, filters: [{type: ResponseHeaderModifier, responseHeaderModifier: {remove: [x-debug]}}]}]
    - matches: [{path: {value: /moved}}]
      filters: [{type: RequestRedirect, requestRedirect: {scheme: https, statusCode: 308, path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}]
    - {matches: [{path: {value: /lost}}], backendRefs: [{name: absent, port: 80}]}
    - {matches: [{path: {value: /idle}}], backendRefs: [{name: idle, port: 80}]}
    - {matches: [{path: {value: /half}}], backendRefs: [{name: cart, port: 80, weight: 3}, {name: absent, port: 80}]}
    - matches: [{path: {value: /cors}}]
      filters: [{type: CORS, cors: {allowOrigins: ["https://a.test"]}}]
      backendRefs: [{name: front, port: 80}]
    - {matches: [{path: {value: /front}}], backendRefs: [{name: front, port: 80}]}
    - {matches: [{path: {value: /spare}}], backendRefs: [{name: spare, port: 80}]}
    - {matches: [{path: {type: RegularExpression, value: "/bad("}}], backendRefs: [{name: cart, port: 80}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: upgrade}
spec:
  parentRefs: [{name: web, sectionName: old}]
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: wild}
spec:
  parentRefs: [{name: web, sectionName: wild}]
  rules: [{matches: [{path: {value: /cart/wild}}], backendRefs: [{name: front, port: 80}]}]`)

func withFallback(t *testing.T, manifests string, args ...string) outcome {
	t.Helper()
	return troupe(t, manifests, append(args, "--fallback", "-f", "-")...)
}

func TestExplainSaysWhoServesARequestAndWhy(t *testing.T) {
	t.Parallel()
	for _, each := range []struct {
		request, servedBy, via string
		status                 int
		printed                []string
	}{
		{"a.test/cart", "oci", "rule", 0, []string{"Rule 0 of route default/shop", "Served by OCI", "in backend set troupe_cart"}},
		{"a.test/cart/items -X POST", "proxy", "guard", 0, []string{"Rule 1 of", "through the fallback proxy to port 80 of Service default/front", "The rule is the proxy's: on OCI, method"}},
		{"a.test/cart/items", "proxy", "guard", 0, []string{"Rule 0 of", "the guard on OCI for rule 1 of route default/shop", "the method is not POST"}},
		{"a.test/order/12", "proxy", "defaultSet", 0, []string{"Rule 2 of", "Served by the fallback proxy", "ready endpoints: 1"}},
		{"a.test/order/x", "proxy", "defaultSet", 404, []string{"No rule of listener any matches, so the fallback proxy answers 404", "does not match the pattern /order/[0-9]+"}},
		{"a.test/v1/a", "proxy", "defaultSet", 0, []string{"host api.test, path /v2/a", "2000 ms", "add request header x-tag: a", "remove response header x-debug"}},
		{"a.test/moved/a?b", "proxy", "defaultSet", 308, []string{"308 to https://a.test/a?b"}},
		{"a.test:8080/a", "proxy", "defaultSet", 302, []string{"302 to https://a.test/a"}},
		{"a.test/lost", "proxy", "defaultSet", 500, []string{"Rule 5 of", "fails closed"}},
		{"a.test/lost -H Content-Type:application/grpc", "proxy", "defaultSet", 503, []string{"fails closed"}},
		{"a.test/idle", "proxy", "emptySet", 503, []string{"Rule 6 of", "the fallback proxy answers 503"}},
		{"a.test/half", "proxy", "defaultSet", 0, []string{"25.0% of the rule's requests", "get 500"}},
		{"a.test/cors -X OPTIONS -H Origin:https://a.test -H Access-Control-Request-Method:PUT", "proxy", "defaultSet", 204, []string{"preflight"}},
		{"a.test/spare", "proxy", "defaultSet", 0, []string{"Rule 10 of", "no room beyond its 4 backend sets"}},
		{"x.wild.test/cart", "proxy", "guard", 404, []string{"No rule of listener wild", "keeps *.wild.test from less specific listeners"}},
		{"x.wild.test/cart/wild -H Host:x.wild.test:81", "proxy", "guard", 0, []string{"route default/wild", "unusual port"}},
	} {
		args := append([]string{"explain"}, strings.Fields(each.request)...)
		text := withFallback(t, splitStore, args...).stdout
		told := decode[explanation](t, withFallback(t, splitStore, append(args, "-o", "json")...))
		answer := Equal("answer", fmt.Sprintln(told.ServedBy, told.Via, told.Status), fmt.Sprintln(each.servedBy, each.via, each.status))
		if err := cmp.Or(answer, Contains(text, each.printed...), Expect(!strings.Contains(text, "for now"), "it has doubts")); err != nil {
			t.Errorf("%s: %v\n%s", each.request, err, text)
		}
	}
}

func TestPlanSaysWhereEachRuleIsServed(t *testing.T) {
	t.Parallel()
	planned := decode[proxySplit](t, withFallback(t, splitStore, "plan", "-o", "json")).LoadBalancers[0]
	var servers, guarded []string
	for _, each := range planned.Rules {
		servers = append(servers, cmp.Or(each.ServedBy, "none"))
		if each.Guarded {
			guarded = append(guarded, fmt.Sprint(each.Route, " ", each.Rule))
		}
	}
	Must(t, Equal("stage", planned.Fallback, "on"))
	Must(t, Equal("servers", strings.Join(servers, " "), "oci proxy proxy proxy proxy proxy oci proxy proxy oci proxy none proxy oci"))
	Must(t, Equal("rules with a guard", guarded, []string{"default/shop 1"}))

	text := withFallback(t, splitStore, "plan").stdout
	Must(t, Contains(text,
		"Rules: 4 on OCI, 9 on the fallback proxy",
		"OCI    HTTPRoute default/shop, rule 0: it goes straight to backend set troupe_cart",
		"proxy  HTTPRoute default/shop, rule 1, with a guard: on OCI, method",
		"none   HTTPRoute default/shop, rule 11: none of its matches is valid",
		"+ backend set troupe_default (the fallback proxy's pods)",
		"(the fallback proxy's authority)",
		"'/cart/items/') -> troupe_default (a guard, to the fallback proxy)",
		"'/idle/') -> troupe_default (to the fallback proxy)"))
}

func TestOfflineTheProxyIsAssumed(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"plan"}, {"explain", "a.test/order/12"}} {
		with := func(flags ...string) outcome {
			return troupe(t, splitStore, slices.Concat(command, flags, []string{"-f", "-"})...)
		}
		Must(t, Equal("the default", with(), with("--fallback")))
		Must(t, Equal("the setting", with("--config", fileOf(t, "fallback: FALSE")), with("--fallback=false")))
		Must(t, Expect(with() != with("--fallback=false"), "%s says the same without the proxy", command[0]))
	}
}

func TestTheChartInTheInputBringsTheProxy(t *testing.T) {
	t.Parallel()
	chart, err := Checkout(t).RenderChart("troupe-system")
	Must(t, err)
	told := decode[explanation](t, troupe(t, joined(chart, splitStore), "explain", "a.test/order/12", "-o", "json", "-f", "-"))
	Must(t, Expect(told.ServedBy == "proxy" && told.Status == 0, "%+v", told))

	noPods := "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [], " +
		"metadata: {name: none, namespace: troupe-system, labels: {kubernetes.io/service-name: troupe-fallback}}}"
	got := troupe(t, joined(chart, noPods, splitStore), "explain", "a.test/order/12", "-f", "-")
	Must(t, Contains(got.stdout, "which has no ready pod, so OCI answers 502"))
}

func TestWithoutTheProxyOCIAnswersAlone(t *testing.T) {
	t.Parallel()
	for name, manifests := range map[string]string{
		"--fallback=false": splitStore,
		"--fallback":       replaced(t, splitStore, "{limits:", `{fallback: "false", limits:`),
	} {
		planned := decode[proxySplit](t, troupe(t, manifests, "plan", name, "-o", "json", "-f", "-")).LoadBalancers[0]
		Must(t, Expect(planned.Fallback == "off" && len(planned.Rules) == 0, "with %s: %v", name, planned))
		told := decode[explanation](t, troupe(t, manifests, "explain", "a.test/order/12", name, "-o", "json", "-f", "-"))
		Must(t, Expect(told.ServedBy == "oci" && told.Via == "" && told.Status == 502, "with %s: %v", name, told))
	}
}

// What the proxy then does is held equal to real requests in the folder fallback.
func TestExplainHandsOverWhereThePlannedPolicyDoes(t *testing.T) {
	t.Parallel()
	seen := tally{}
	for seed := range uint64(shops) {
		s := &shop{Rand: rand.New(rand.NewPCG(seed, 2)), services: 4}
		generate := (&mall{shop: s}).manifests
		if seed%2 == 0 {
			generate = func() string { return s.manifests(seed%4 == 0) }
		}
		manifests := generate()
		planned := ociconfig.Config{LoadBalancer: decode[plan](t, withFallback(t, manifests, "plan", "-o", "json")).LoadBalancers[0]}
		for range requestsPerShop {
			sent := s.request()
			told := decode[explanation](t, withFallback(t, manifests, slices.Concat([]string{"explain", "-o", "json"}, sent.args)...))
			want, _ := byEmulator(t, &planned, sent)
			if err := agreeOnHandover(told, want); err != nil {
				t.Fatalf("seed %d, %q: %v\n%+v\n%s", seed, sent.args, err, told, manifests)
			}
			seen[told.Via]++
		}
	}
	seen.expect(t, "rule", "guard", "defaultSet")
}

func agreeOnHandover(told explanation, want routing) error {
	switch {
	case want.redirect.Status != 0:
		return cmp.Or(Equal("way", told.Via, "redirect"), Equal("redirect", told.Redirect, want.redirect))
	case want.backendSet != defaultSet:
		return cmp.Or(Equal("way", told.Via, "rule"), Equal("route", told.Route, want.route))
	case want.route != "":
		return cmp.Or(Equal("way", told.Via, "guard"), Contains(told.Reason, want.route))
	}
	return Expect(told.ServedBy != "oci", "OCI has no rule for it")
}
