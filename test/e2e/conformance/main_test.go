// Package conformance runs the Gateway API's own conformance suite in the sandbox. See docs/conformance.md.
package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"

	. "troupe/test/e2e/conformance/runner"
	"troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandboxtest.Main(m, "--replicas", "1", "--write-time", "20ms")
}

// nativeFeatures are the extended ones whose tests all pass. The suite adds the profile's core.
var nativeFeatures = []features.FeatureName{
	features.SupportGatewayAddressEmpty,
	features.SupportGatewayFrontendClientCertificateValidation,
	features.SupportGatewayInfrastructure,
	features.SupportGatewayPort8080,
	features.SupportGatewayRouteHostnameIntersectionPrecedence,
	features.SupportGatewayStaticAddresses,
	features.SupportHTTPRoute303RedirectStatusCode,
	features.SupportHTTPRoute307RedirectStatusCode,
	features.SupportHTTPRoute308RedirectStatusCode,
	features.SupportHTTPRouteBackendProtocolWebSocket,
	features.SupportHTTPRouteDestinationPortMatching,
	features.SupportHTTPRouteNamedRouteRule,
	features.SupportHTTPRoutePortRedirect,
	features.SupportHTTPRouteSchemeRedirect,
}

// TestNative judges Troupe with nothing between OCI and the pods. Its parts share the suite's base objects.
func TestNative(t *testing.T) {
	if *Everything {
		RunReported(t, SetUp(t, WithEverything), "native-everything")
		return
	}
	s := SetUp(t, func(options *suite.ConformanceOptions) {
		options.SupportedFeatures, options.SkipTests = nativeFeatures, namesOf(exceptions)
	})
	t.Run("Claims", func(t *testing.T) { checkClaims(t, s) })
	if report := RunReported(t, s, "native"); report != nil {
		checkDocumentedResult(t, report)
	}

	// The rest is outside the report, so it need not keep to those features.
	s.SupportedFeatures, s.SkipTests = FeaturesOf(Profile), sets.New[string]()
	t.Run("Exceptions", func(t *testing.T) {
		for _, exception := range exceptions {
			RunAlone(t, s, exception.standIn())
		}
	})
	t.Run("Unclaimed", func(t *testing.T) {
		for _, test := range passingUnclaimed {
			RunAlone(t, s, test)
		}
	})
}

// checkClaims lets the class claim only what this run tests, with no exception.
func checkClaims(t *testing.T, s *suite.ConformanceTestSuite) {
	claimed := Claimed(t, s)
	assert.Empty(t, sets.List(claimed.Difference(s.SupportedFeatures)), "the class claims features that are not run")
	for _, exception := range exceptions {
		assert.False(t, claimed.HasAll(exception.test.Features...), "the class claims all that %s needs", exception.test.ShortName)
	}
}
