package oci_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

func (c *cloud) addRuleSet(name string, items ...sdk.Rule) {
	must(c.client.CreateRuleSet(c.t.Context(), sdk.CreateRuleSetRequest{
		LoadBalancerId: c.id, CreateRuleSetDetails: sdk.CreateRuleSetDetails{Name: &name, Items: items},
	}))
}

func (c *cloud) replaceRuleSet(name string, items ...sdk.Rule) {
	must(c.client.UpdateRuleSet(c.t.Context(), sdk.UpdateRuleSetRequest{
		LoadBalancerId: c.id, RuleSetName: &name, UpdateRuleSetDetails: sdk.UpdateRuleSetDetails{Items: items},
	}))
}

func redirectRule(operator sdk.PathMatchConditionOperatorEnum, path string, to sdk.RedirectUri) sdk.RedirectRule {
	return sdk.RedirectRule{Conditions: []sdk.RuleCondition{sdk.PathMatchCondition{AttributeValue: &path, Operator: operator}}, RedirectUri: &to}
}

func setHeader(name, value string) sdk.Rule {
	return sdk.AddHttpRequestHeaderRule{Header: &name, Value: &value}
}

func ruleSetJSON(name string, items ...sdk.Rule) string {
	return asJSON(sdk.CreateRuleSetDetails{Name: &name, Items: append([]sdk.Rule{}, items...)})
}

// fetch follows no redirect.
func (c *cloud) fetch(host, target string, headers http.Header) *http.Response {
	request := must(http.NewRequest("GET", "http://"+c.address()+target, nil))
	request.Host, request.Header = host, headers
	response := must(newConnectionEachTime.Transport.RoundTrip(request))
	response.Body.Close()
	return response
}

func TestRuleSetOperations(t *testing.T) {
	c := newActiveCloud(t)
	redirect := redirectRule("EXACT_MATCH", "/", sdk.RedirectUri{Protocol: new("HTTPS")})
	c.addRuleSet("rules", setHeader("A", "1"))
	c.replaceRuleSet("rules", redirect)
	redirect.ResponseCode = new(302)
	want := sdk.RuleSet{Name: new("rules"), Items: []sdk.Rule{redirect}}
	wantEqual(t, "get", must(c.client.GetRuleSet(t.Context(), sdk.GetRuleSetRequest{LoadBalancerId: c.id, RuleSetName: want.Name})).RuleSet, want)
	wantEqual(t, "list", must(c.client.ListRuleSets(t.Context(), sdk.ListRuleSetsRequest{LoadBalancerId: c.id})).Items, []sdk.RuleSet{want})
	wantEqual(t, "in the load balancer", c.get().RuleSets["rules"], want)
	must(c.client.DeleteRuleSet(t.Context(), sdk.DeleteRuleSetRequest{LoadBalancerId: c.id, RuleSetName: want.Name}))
	wantEqual(t, "rule sets left", len(c.get().RuleSets), 0)
}

func TestHeaderRules(t *testing.T) {
	received := make(chan http.Header, 1)
	headers := func() http.Header {
		return http.Header{"X_set": {"a"}, "X-Set": {"b", "c"}, "X-Gone": {"a", "b"}, "X-One": {"a"}, "X-Two": {"a", "b"}}
	}
	c := newActiveCloud(t)
	c.addSet("routed", "ROUND_ROBIN", serve(t, func(w http.ResponseWriter, r *http.Request) {
		received <- r.Header
		for name, values := range headers() {
			w.Header()[name] = values
		}
	}))
	rule := prefixRule("unedited", "", "routed")
	rule.Condition = new("http.request.headers[(i 'x-gone')] eq 'a'")
	c.addPolicy("routes", rule)
	request, response := []sdk.Rule{
		setHeader("x-set", "new"), sdk.RemoveHttpRequestHeaderRule{Header: new("x_gone")},
	}, []sdk.Rule{
		sdk.AddHttpResponseHeaderRule{Header: new("x-set"), Value: new("new")}, sdk.RemoveHttpResponseHeaderRule{Header: new("x_gone")},
	}
	for _, name := range []string{"x-one", "x-two", "x-absent"} {
		request = append(request, sdk.ExtendHttpRequestHeaderValueRule{Header: &name, Prefix: new("<"), Suffix: new(">")})
		response = append(response, sdk.ExtendHttpResponseHeaderValueRule{Header: &name, Prefix: new("<"), Suffix: new(">")})
	}
	c.addRuleSet("request", request...)
	c.addRuleSet("response", response...)
	c.addListener(sdk.CreateListenerDetails{RoutingPolicyName: new("routes"), RuleSetNames: []string{"request", "response"}})

	answer := c.fetch("", "/", headers())
	if answer.StatusCode != http.StatusOK {
		t.Fatalf("routing did not see the headers as they were sent: %s", answer.Status)
	}
	for side, got := range map[string]http.Header{"request": <-received, "response": answer.Header} {
		for name, want := range (http.Header{
			"X-Set": {"new"}, "X_set": nil, "X-Gone": nil, "X-One": {"<a>"}, "X-Two": {"a", "b"}, "X-Absent": nil,
		}) {
			wantEqual(t, side+" "+name, got[name], want)
		}
	}
	wantEqual(t, "header on the load balancer's own 502", c.fetch("", "/", http.Header{}).Header["X-Set"], nil)
}

func TestRedirectLocations(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN")
	c.addRuleSet("rules", setHeader("A", "1"))
	c.setListener("HTTP", nil, "rules")
	type uri = sdk.RedirectUri
	for _, test := range []struct {
		to                 uri
		host, target, want string
	}{
		{uri{Protocol: new("HTTPS")}, "a.test", "/%61?x=%zz", "https://a.test:18477/%61?x=%zz"},
		{uri{Protocol: new("HTTPS"), Port: new(443)}, "a.test:80", "/", "https://a.test:443/"},
		{uri{Protocol: new("{protocol}"), Host: new("{port}in{host}")}, "a.test:81", "/v", "http://81ina.test:81/v"},
		{uri{Path: new(""), Query: new("")}, "a.test:80", "/v?x=1", "http://a.test:80"},
		{uri{Path: new(`/example{path}123\{path\}\\`)}, "a.test:80", "/video", `http://a.test:80/example/video123{path}\`},
		{uri{Path: new("{path}/{host}/{query}"), Query: new("?p={protocol}")}, "a.test:80", "/v?l={host}", "http://a.test:80/v/a.test/l={host}?p=http"},
		{uri{Query: new("?lang=en&{query}")}, "a.test:80", "/v", "http://a.test:80/v?lang=en"},
		{uri{Query: new("?lang=en&{query}&zone=PST")}, "a.test:80", "/v", "http://a.test:80/v?lang=en&zone=PST"},
		{uri{Query: new("{query}&zone=PST")}, "a.test:80", "/v?c=us", "http://a.test:80/v?c=us&zone=PST"},
	} {
		rule := redirectRule("PREFIX_MATCH", "/", test.to)
		rule.ResponseCode = new(308)
		c.replaceRuleSet("rules", rule)
		answer := c.fetch(test.host, test.target, http.Header{})
		wantEqual(t, asJSON(test.to), fmt.Sprint(answer.StatusCode, " ", answer.Header.Get("Location")), "308 "+test.want)
	}
}

func TestWhichRedirectWins(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN")
	rule := func(operator sdk.PathMatchConditionOperatorEnum, path string) sdk.Rule {
		return redirectRule(operator, path, sdk.RedirectUri{Query: new("?" + path)})
	}
	c.addRuleSet("rules",
		rule("EXACT_MATCH", "/exact"), rule("SUFFIX_MATCH", ".png"),
		rule("EXACT_MATCH", "/p/exact"), rule("PREFIX_MATCH", "/p/long"), rule("PREFIX_MATCH", "/p"),
		rule("FORCE_LONGEST_PREFIX_MATCH", "/f"), rule("FORCE_LONGEST_PREFIX_MATCH", "/f/long"))
	c.setListener("HTTP", nil, "rules")
	for path, want := range map[string]string{
		"/exact": "/exact", "/exact/": "", "/Exact": "", "/%65xact": "", "/x.png": ".png", "/x?.png": "",
		"/px": "/p", "/p/long": "/p", "/p/exact": "/p", "/f/x": "/f", "/f/longer": "/f/long",
	} {
		_, winner, _ := strings.Cut(c.fetch("", path, http.Header{}).Header.Get("Location"), "?")
		wantEqual(t, path, winner, want)
	}
}

func TestInvalidRuleSets(t *testing.T) {
	c := newActiveCloud(t)
	type uri = sdk.RedirectUri
	to := func(target uri) sdk.RedirectRule { return redirectRule("PREFIX_MATCH", "/", target) }
	c.addRuleSet("used", to(uri{}))
	c.addRuleSet("same_path", redirectRule("EXACT_MATCH", "/", uri{}))
	c.addListener(sdk.CreateListenerDetails{RuleSetNames: []string{"used"}})
	bad := func(reason string, items ...sdk.Rule) refusalCase {
		return refusalCase{"POST ~/ruleSets", ruleSetJSON("r", items...), apierror.Invalid, reason}
	}
	badListener := func(names, reason string) refusalCase {
		return refusalCase{"POST ~/listeners", listenerJSON("l", 1, `,"ruleSetNames":[`+names+`]`), apierror.Invalid, reason}
	}
	badCode, bySource := to(uri{}), to(uri{})
	badCode.ResponseCode, bySource.Conditions = new(304), []sdk.RuleCondition{sdk.SourceIpAddressCondition{AttributeValue: new("10.0.0.0/8")}}
	c.wantRefusals(
		bad("at least one rule"),
		bad("not a header name", setHeader("a b", "1")),
		bad("header value", setHeader("A", "$x")),
		bad("header value", setHeader("A", "a{x}")),
		bad("header value", setHeader("A", "a\r\nB: b")),
		bad("header value", setHeader("A", "")),
		bad("header value", sdk.ExtendHttpResponseHeaderValueRule{Header: new("A"), Suffix: new("$")}),
		bad("a prefix or a suffix", sdk.ExtendHttpRequestHeaderValueRule{Header: new("A")}),
		bad("no rule can change", setHeader("host", "a")),
		bad("no rule can change", sdk.RemoveHttpRequestHeaderRule{Header: new("x_forwarded_for")}),
		bad("responseCode", badCode),
		bad("on PATH", bySource),
		bad("operator", redirectRule("REGEX", "/", uri{})),
		bad("start with /", redirectRule("EXACT_MATCH", "a", uri{})),
		bad("no space", redirectRule("EXACT_MATCH", "/a b", uri{})),
		bad("has a redirect already", to(uri{}), to(uri{})),
		bad("redirectUri.protocol", to(uri{Protocol: new("https")})),
		bad("redirectUri.host", to(uri{Host: new("{HOST}")})),
		bad("redirectUri.port", to(uri{Port: new(0)})),
		bad("redirectUri.path", to(uri{Path: new("a")})),
		bad("redirectUri.path", to(uri{Path: new("/{a}")})),
		bad("redirectUri.path", to(uri{Path: new(`/\a`)})),
		bad("redirectUri.query", to(uri{Query: new("a=b")})),
		badListener(`"absent"`, "does not exist"),
		badListener(`"used","used"`, "appears twice"),
		badListener(`"used","same_path"`, "has a redirect already"),
		refusalCase{"POST ~/ruleSets", ruleSetJSON("a-b", to(uri{})), apierror.Invalid, "must match"},
		refusalCase{"POST ~/ruleSets", `{"name":"r","items":[{"action":"REWRITE"}]}`, apierror.Invalid, "action must be one of"},
		refusalCase{"POST ~/ruleSets", `{"name":"r","items":[{"action":"REMOVE_HTTP_REQUEST_HEADER","header":"A","conditions":[]}]}`,
			apierror.Invalid, "conditions is not a field"},
		refusalCase{"DELETE ~/ruleSets/used", "", apierror.Conflict, "in use by listener"},
	)
}
