package conformance

import (
	"testing"

	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

// exception is a test of the suite that OCI alone cannot pass.
type exception struct {
	test suite.ConformanceTest
	// assertion is the one that OCI cannot meet, as docs/conformance.md gives it.
	assertion string
	// rest checks all else that the test does, on the test's own manifests.
	rest func(check)
}

var exceptions = []exception{
	// Core.
	{tests.HTTPRouteExactPathMatching, "404 for `/`, `/one/example`, `/two/` and `/Two`", exactPaths},
	{tests.HTTPRouteHeaderMatching, "404 for headers that match no rule", headerMatches},
	{tests.HTTPRouteHostnameIntersection, "404 for a host outside the intersection, or another path", hostnameIntersection},
	{tests.HTTPRouteHTTPSListener, "404 for `unknown-example.org`", httpsListener},
	{tests.HTTPRouteListenerHostnameMatching, "404 for `foo.com` and `no.matching.host`", listenerHostnames},
	{tests.HTTPRouteInvalidBackendRefUnknownKind, "500 for a backend of an unknown kind", brokenBackend("invalid-backend-ref-unknown-kind", "InvalidKind", "/v2")},
	{tests.HTTPRouteInvalidCrossNamespaceBackendRef, "500 for a backend with no grant", brokenBackend("invalid-cross-namespace-backend-ref", "RefNotPermitted", "/")},
	{tests.HTTPRouteInvalidNonExistentBackendRef, "500 for a backend that does not exist", brokenBackend("invalid-nonexistent-backend-ref", "BackendNotFound", "/")},
	{tests.HTTPRouteInvalidReferenceGrant, "500 for a backend that no grant fits", brokenBackend("reference-grant", "RefNotPermitted", "/")},
	{tests.HTTPRouteNoBackendRefs, "500 for a rule with no `backendRefs`", noBackends},
	{tests.HTTPRoutePartiallyInvalidViaInvalidReferenceGrant, "500 for `/v2`, whose backend has no grant", partlyGranted},
	{tests.HTTPRouteReferenceGrant, "500 once the grant is deleted", withdrawnGrant},
	{tests.HTTPRouteRequestHeaderModifier, "200 with each rule's own header changes, on every path but `/set`", perRuleHeaders},
	{tests.HTTPRouteRuleOrder, "500 for the first of two equal rules, whose backend does not exist", ruleOrder},

	// Extended.
	{tests.GatewayHTTPListenerIsolation, "404 for the path of another listener's route", listenerIsolation},
	{tests.HTTPRouteListenerPortMatching, "404 for `bar.com:8090`", listenerPorts},
	{tests.HTTPRouteQueryParamMatching, "404 for a query that matches no rule", queryMatches},
	{tests.ListenerSetAllowedRoutesNamespaces, "404 for a route that the listener does not allow", listenerSetNamespaces},
	{tests.ListenerSetDualParentRefIndependence, "404 for `gw-dual.com/dualone`", listenerSetAndGatewayParents},
	{tests.ListenerSetGatewayParentSectionNameNotFound, "404 for `gw-section.com/badsection`", listenerSetSectionName},
	{tests.ListenerSetHTTPRouting, "404 for the path of another listener's route", listenerSetRouting},
}

// passingUnclaimed pass as they are, but the class cannot claim their features, since other tests of those do not.
var passingUnclaimed = []suite.ConformanceTest{
	tests.BackendTLSPolicyInvalidCACertificateRef,
	tests.BackendTLSPolicyInvalidKind,
	tests.HTTPRouteInvalidParentRefSectionNameNotMatchingPort,
	tests.ListenerSetAllowedNamespaceNone,
	tests.ListenerSetAllowedNamespaceSame,
	tests.ListenerSetAllowedNamespaceSelector,
	tests.ListenerSetDefaultNotAllowed,
	tests.ListenerSetHostnameConflict,
	tests.ListenerSetProtocolConflict,
	tests.ListenerSetReferenceGrant,
	tests.ListenerSetRouteStatusScopedToParentRef,
}

func namesOf(exceptions []exception) (names []string) {
	for _, exception := range exceptions {
		names = append(names, exception.test.ShortName)
	}
	return names
}

func (e exception) standIn() suite.ConformanceTest {
	test := e.test
	test.Test = func(t *testing.T, s *suite.ConformanceTestSuite) { e.rest(check{t, s}) }
	return test
}
