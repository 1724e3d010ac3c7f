package conformance

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	upstream "sigs.k8s.io/gateway-api/conformance"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"

	. "troupe/test/e2e/conformance/runner"
	"troupe/test/sandbox/control"
)

const networkClass = "oci-network"

// TestNetwork judges the class of network load balancers, by the TCP, UDP and TLS profiles.
func TestNetwork(t *testing.T) {
	s := SetUp(t, func(options *suite.ConformanceOptions) {
		options.GatewayClassName = networkClass
		options.ConformanceProfiles = []suite.ConformanceProfileName{
			suite.GatewayTCPConformanceProfileName, suite.GatewayUDPConformanceProfileName, suite.GatewayTLSConformanceProfileName,
		}
		leaveOutBaseGateways(t, options)
		if *Everything {
			FailQuickly(options)
		} else {
			options.SkipTests = namesOf(networkExceptions)
		}
	})
	if *Everything {
		RunReported(t, s, "network-everything")
		return
	}
	if report := RunReported(t, s, "network"); report != nil {
		checkDocumentedNetworkResult(t, report)
	}
	t.Run("Claims", func(t *testing.T) { checkNetworkClaims(t, s) })

	// The rest is outside the report.
	s.SkipTests = sets.New[string]()
	t.Run("Exceptions", func(t *testing.T) {
		for _, exception := range networkExceptions {
			if exception.rest != nil {
				RunAlone(t, s, exception.standIn())
			}
		}
	})
	t.Run("OnALoadBalancer", func(t *testing.T) {
		s.GatewayClassName, s.Applier.GatewayClass, s.ControllerName = control.Class, control.Class, control.ControllerName
		s.SupportedFeatures.Insert(features.SupportTLSRouteModeTerminate)
		for _, test := range passingOnALoadBalancer {
			RunAlone(t, s, test)
		}
	})
}

// leaveOutBaseGateways trims the suite's base manifests in memory. Its set-up would wait for those Gateways, whose
// listeners are all HTTP or HTTPS.
func leaveOutBaseGateways(t *testing.T, options *suite.ConformanceOptions) {
	base, err := upstream.Manifests.ReadFile("base/manifests.yaml")
	require.NoError(t, err)
	const separator = "\n---\n"
	kept := slices.DeleteFunc(strings.Split(string(base), separator), regexp.MustCompile(`(?m)^kind: Gateway$`).MatchString)
	options.BaseManifests = "trimmed.yaml"
	options.ManifestFS = append(options.ManifestFS, fstest.MapFS{options.BaseManifests: {Data: []byte(strings.Join(kept, separator))}})
}

// checkNetworkClaims holds the class's status equal to the page.
func checkNetworkClaims(t *testing.T, s *suite.ConformanceTestSuite) {
	var claimed []string
	for _, feature := range sets.List(Claimed(t, s)) {
		claimed = append(claimed, "`"+string(feature)+"`")
	}
	require.Contains(t, Section(t, "Layer 4 result"), "lists "+strings.Join(claimed, ", ")+".")
}

const (
	needsHTTP  = "A Gateway with an HTTP listener"
	needsHTTPS = "A Gateway with an HTTPS listener"
)

// networkExceptions are the core tests that a network load balancer cannot pass. One with no rest passes whole on a
// load balancer, in TestNative or among passingOnALoadBalancer.
var networkExceptions = []exception{
	{tests.GatewayInvalidRouteKind, needsHTTP, nil},
	{tests.GatewayInvalidTLSConfiguration, needsHTTPS, nil},
	{tests.GatewayListenerUnsupportedProtocol, needsHTTP, nil},
	{tests.GatewayModifyListeners, needsHTTPS, nil},
	{tests.GatewayObservedGenerationBump, needsHTTP, nil},
	{tests.GatewayPreserveForeignConditions, needsHTTP, nil},
	{tests.GatewaySecretInvalidReferenceGrant, needsHTTPS, nil},
	{tests.GatewaySecretMissingReferenceGrant, needsHTTPS, nil},
	{tests.GatewaySecretReferenceGrantAllInNamespace, needsHTTPS, nil},
	{tests.GatewaySecretReferenceGrantSpecific, needsHTTPS, nil},
	{tests.TCPRouteInvalidNonTCPListener, needsHTTP, nil},
	{tests.TLSRouteHostnameIntersection, "A choice of route by SNI, and a reset for any other name", oldestTLSRouteServes},
	{tests.TLSRouteInvalidNoMatchingListener, "Gateways of one class with HTTP, HTTPS and Passthrough listeners", noMatchingTLSListener},
}

var passingOnALoadBalancer = []suite.ConformanceTest{
	tests.TCPRouteInvalidNonTCPListener,
	tests.TLSRouteListenerMixedTerminationNotSupported,
	tests.TLSRouteListenerTerminateSupportedKinds,
	tests.TLSRouteTerminateSimpleSameNamespace,
}
