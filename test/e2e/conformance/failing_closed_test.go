package conformance

import (
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/http"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

func brokenBackend(route, reason, path string) func(check) {
	return func(c check) {
		g := c.gateway("same-namespace")
		g.reports(route, holds("Accepted", "Accepted"), fails("ResolvedRefs", reason))
		g.failsClosed(nil, path)
	}
}

// noBackends needs no catch-all route: the manifest's last rule is one.
func noBackends(c check) {
	g := c.gateway("same-namespace")
	g.reports("omitted-backendrefs", holds("Accepted", "Accepted"), holds("ResolvedRefs", "ResolvedRefs"))
	g.expect(answers{"/forward": v1, "/omitted-no-forward": nobody, "/empty-no-forward": nobody})
}

// ruleOrder lets no later rule stand in for a broken one.
func ruleOrder(c check) {
	g := c.gateway("same-namespace")
	g.serves("rule-order")
	g.reports("rule-order-invalid-backend", holds("Accepted", "Accepted"), fails("ResolvedRefs", "BackendNotFound"))
	g.expect(answers{"/rule-order x-version:one x-color:blue": v1})
	g.failsClosed(nil, "/rule-order-invalid-backend")
}

func partlyGranted(c check) {
	g := c.gateway("same-namespace")
	g.reports("invalid-reference-grant", holds("Accepted", "Accepted"), fails("ResolvedRefs", "RefNotPermitted"))
	g.expect(answers{"/": app, "/v2": nobody})
}

func withdrawnGrant(c check) {
	g := c.gateway("same-namespace")
	g.serves("reference-grant")
	g.expect(answers{"/": web})

	grant := &gatewayv1.ReferenceGrant{ObjectMeta: metav1.ObjectMeta{Namespace: suite.WebBackendNamespace, Name: "reference-grant"}}
	require.NoError(c, c.suite.Client.Delete(c.Context(), grant))
	g.reports("reference-grant", fails("ResolvedRefs", "RefNotPermitted"))
	g.failsClosed(nil, "/")
}

// perRuleHeaders gives the listener to the first rule. The others must not let a request through with the wrong headers.
func perRuleHeaders(c check) {
	const route = "request-header-modifier"
	g := c.gateway("same-namespace")
	g.reports(route, holds("Accepted", "Accepted"), holds("ResolvedRefs", "ResolvedRefs"),
		holds("PartiallyInvalid", "UnsupportedValue"), fails("Programmed", "Suspended"))
	var reported gatewayv1.HTTPRoute
	require.NoError(c, c.suite.Client.Get(c.Context(), named(route), &reported))
	conditions := reported.Status.Parents[0].Conditions
	for _, rule := range []string{"rules[1]", "rules[3]", "rules[4]"} {
		require.Contains(c, meta.FindStatusCondition(conditions, "PartiallyInvalid").Message, rule+".filters[0] (RequestHeaderModifier).add")
	}
	require.Contains(c, meta.FindStatusCondition(conditions, "Programmed").Message, "rules[2]")

	edited := expectation("/set Some-Other-Header:val X-Header-Set:set-overwrites-values", v1).Request
	for _, request := range []string{"/set Some-Other-Header:val", "/set Some-Other-Header:val X-Header-Set:some-other-value"} {
		want := expectation(request, v1)
		want.ExpectedRequest = &http.ExpectedRequest{Request: edited}
		g.send(c.T, want)
	}
	// With any other filters, the catch-all route would itself be suspended.
	g.failsClosed(reported.Spec.Rules[0].Filters, "/add", "/remove", "/multiple", "/case-insensitivity")
}
