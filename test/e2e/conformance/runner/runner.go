// Package runner runs the suite and reads its page, for the sandboxes with and without the fallback proxy.
package runner

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	upstream "sigs.k8s.io/gateway-api/conformance"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/config"
	"sigs.k8s.io/gateway-api/conformance/utils/kubernetes"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"
	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/sandboxtest"
)

// Everything is the flag -everything.
var Everything = flag.Bool("everything", false, "run each test, exceptions and unclaimed features too, with short timeouts")

// Profile is the one that a load balancer is judged by.
var Profile = suite.GatewayHTTPConformanceProfile

// unreservedAddress is set aside for documentation, and lies in none of the sandbox's ranges.
const unreservedAddress = "192.0.2.1"

// SetUp makes the suite and its base objects. The features come from the class's status, unless adjust names some.
func SetUp(t *testing.T, adjust func(*suite.ConformanceOptions)) *suite.ConformanceTestSuite {
	reserved, err := control.Client(os.Getenv(control.URLVariable)).ReservedIPs()
	require.NoError(t, err)

	options := upstream.DefaultOptions(t)
	options.GatewayClassName = control.Class
	options.ConformanceProfiles = []suite.ConformanceProfileName{Profile.Name}
	options.Implementation = reportv1.Implementation{Project: "troupe", Version: productVersion(t)}
	options.UsableNetworkAddresses = ipAddresses(reserved[0].Address)
	options.UnusableNetworkAddresses = ipAddresses(unreservedAddress)
	// Each run has a sandbox to itself, which takes them with it.
	options.CleanupBaseResources = false
	// A test waits for every Gateway of its namespace, and would meet those that another has broken on purpose.
	options.DisableParallelTests = true
	limitWaits(&options.TimeoutConfig, 60)
	adjust(&options)
	kubernetes.GWCMustHaveAcceptedConditionTrue(t, options.Client, options.TimeoutConfig, options.GatewayClassName)

	s, err := suite.NewConformanceTestSuite(options)
	require.NoError(t, err)
	s.Setup(t, tests.ConformanceTests)
	return s
}

// WithEverything claims each feature of the profile.
func WithEverything(options *suite.ConformanceOptions) {
	options.SupportedFeatures = sets.List(FeaturesOf(Profile))
	FailQuickly(options)
}

// FailQuickly is for a run in which many tests will fail.
func FailQuickly(options *suite.ConformanceOptions) {
	limitWaits(&options.TimeoutConfig, 8)
	// Three answers in a row must fit, and the proxy takes 3 s to give up on a backend with a wrong certificate.
	options.TimeoutConfig.MaxTimeToConsistency = 12 * time.Second
	options.TimeoutConfig.NamespacesMustBeReady = 20 * time.Second
}

// limitWaits shortens the waits for status, which only makes the suite stricter and its failures quicker.
func limitWaits(timeouts *config.TimeoutConfig, seconds int) {
	for _, wait := range []string{
		"GatewayMustHaveAddress", "GatewayMustHaveCondition", "GatewayStatusMustHaveListeners", "GatewayListenersMustHaveConditions",
		"ListenerSetMustHaveCondition", "ListenerSetListenersMustHaveConditions", "GWCMustBeAccepted", "HTTPRouteMustHaveCondition",
		"TCPRouteMustHaveCondition", "TLSRouteMustHaveCondition", "UDPRouteMustHaveCondition",
		"RouteMustHaveParents", "NamespacesMustBeReady", "LatestObservedGenerationSet", "DefaultTestTimeout",
	} {
		config.ParseTimeoutOverrides(timeouts, fmt.Sprintf("%s:%d", wait, seconds))
	}
}

// RunReported writes build/conformance/NAME.yaml. It reports nothing if go test was told to leave
// out some of the tests, since the suite would count those as passed.
func RunReported(t *testing.T, s *suite.ConformanceTestSuite, name string) *reportv1.ConformanceReport {
	// The suite gives no report until the test that runs it has ended.
	t.Run("Suite", func(t *testing.T) { require.NoError(t, s.Run(t, tests.ConformanceTests)) })
	if strings.Contains(flag.Lookup("test.run").Value.String(), "/") || flag.Lookup("test.skip").Value.String() != "" {
		return nil
	}
	report, err := s.Report()
	require.NoError(t, err)
	text, err := yaml.Marshal(report)
	require.NoError(t, err)
	path := sandboxtest.Checkout(t).Path("build/conformance/" + name + ".yaml")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, text, 0o644))
	return report
}

// RunAlone leaves the test out of any report.
func RunAlone(t *testing.T, s *suite.ConformanceTestSuite, test suite.ConformanceTest) {
	t.Run(test.ShortName, func(t *testing.T) { test.Run(t, s) })
}

// Claimed reads the status of the suite's class.
func Claimed(t *testing.T, s *suite.ConformanceTestSuite) suite.FeaturesSet {
	var class gatewayv1.GatewayClass
	require.NoError(t, s.Client.Get(t.Context(), client.ObjectKey{Name: s.GatewayClassName}, &class))
	claimed := suite.FeaturesSet{}
	for _, feature := range class.Status.SupportedFeatures {
		claimed.Insert(features.FeatureName(feature.Name))
	}
	require.NotEmpty(t, claimed, "the class claims nothing")
	return claimed
}

// FeaturesOf includes the extended ones.
func FeaturesOf(profile suite.ConformanceProfile) suite.FeaturesSet {
	return profile.CoreFeatures.Union(profile.ExtendedFeatures)
}

func ipAddresses(address string) []gatewayv1.GatewaySpecAddress {
	return []gatewayv1.GatewaySpecAddress{{Type: new(gatewayv1.IPAddressType), Value: address}}
}

func productVersion(t *testing.T) string {
	var chart struct{ AppVersion string }
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, "helm/Chart.yaml")), &chart))
	return chart.AppVersion
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(sandboxtest.Checkout(t).Path(path))
	require.NoError(t, err)
	return string(text)
}
