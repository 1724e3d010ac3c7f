// Package all runs the conformance suite's five profiles on one class. See docs/conformance.md.
package all

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"

	. "troupe/test/e2e/conformance/runner"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/sandboxtest"
)

var profiles = []suite.ConformanceProfile{
	suite.GatewayHTTPConformanceProfile,
	suite.GatewayGRPCConformanceProfile,
	suite.GatewayTLSConformanceProfile,
	suite.GatewayTCPConformanceProfile,
	suite.GatewayUDPConformanceProfile,
}

func TestMain(m *testing.M) {
	sandboxtest.Main(m, "--replicas", "1", "--write-time", "20ms", "--fallback")
}

// TestAll has default settings, and skips nothing. Only a network load balancer carries UDP.
func TestAll(t *testing.T) {
	s := SetUp(t, adjust)
	if *Everything {
		RunReported(t, s, "all-everything")
		return
	}
	// The suite adds each profile's core, whatever the class claims.
	assert.Empty(t, sets.List(s.SupportedFeatures.Difference(Claimed(t, s))), "core features that the class does not claim")
	if report := RunReported(t, s, "all"); report != nil {
		checkDocumentedResult(t, report)
		assert.ElementsMatch(t, testsBeyond(s.SupportedFeatures), documentedRemainingTests(t), "remaining tests")
	}
}

// TestLoadBalancer holds a load balancer's class, with default settings, to the features that it has only by passing ports through.
func TestLoadBalancer(t *testing.T) {
	s := SetUp(t, func(*suite.ConformanceOptions) {})
	passed := sets.New[features.FeatureName](features.SupportGRPCRoute, features.SupportTCPRoute, features.SupportTLSRoute,
		features.SupportHTTPRouteBackendProtocolH2C, features.SupportGatewayFrontendClientCertificateValidationInsecureFallback)
	assert.Empty(t, sets.List(passed.Difference(Claimed(t, s))), "features that the class does not claim")
	for _, test := range tests.ConformanceTests {
		if passed.HasAny(test.Features...) && s.SupportedFeatures.HasAll(test.Features...) {
			RunAlone(t, s, test)
		}
	}
}

func adjust(options *suite.ConformanceOptions) {
	options.GatewayClassName = control.NetworkClass
	options.ConformanceProfiles = nil
	for _, profile := range profiles {
		options.ConformanceProfiles = append(options.ConformanceProfiles, profile.Name)
	}
	if *Everything {
		options.EnableAllSupportedFeatures, options.ExemptFeatures = true, []features.FeatureName{features.SupportMesh}
		FailQuickly(options)
	}
}

func checkDocumentedResult(t *testing.T, report *reportv1.ConformanceReport) {
	var rows []string
	var sum score
	for _, profile := range profiles {
		scored := scoreOf(profile, report)
		rows, sum = append(rows, scored.row(string(profile.Name))), sum.plus(scored)
	}
	assert.Equal(t, append(rows, sum.row("Sum")), TableRows(t, "Result"))
	assert.Contains(t, Section(t, "Result"), report.GatewayAPIVersion)
}

// score counts tests.
type score struct{ corePassed, core, extendedPassed, extended int }

func scoreOf(profile suite.ConformanceProfile, report *reportv1.ConformanceReport) (s score) {
	s.core = len(testsWithin(profile.CoreFeatures))
	s.extended = len(testsWithin(FeaturesOf(profile))) - s.core
	for _, result := range report.ProfileReports {
		if result.Name != string(profile.Name) {
			continue
		}
		if s.corePassed = int(result.Core.Passed); result.Extended != nil {
			s.extendedPassed = int(result.Extended.Passed)
		}
	}
	return s
}

func (s score) plus(other score) score {
	return score{s.corePassed + other.corePassed, s.core + other.core, s.extendedPassed + other.extendedPassed, s.extended + other.extended}
}

func (s score) row(name string) string {
	return fmt.Sprintf("| %s | %d of %d | %d of %d | %d of %d |",
		name, s.corePassed, s.core, s.extendedPassed, s.extended, s.corePassed+s.extendedPassed, s.core+s.extended)
}

func testsWithin(supported suite.FeaturesSet) (names []string) {
	for _, test := range tests.ConformanceTests {
		if supported.HasAll(test.Features...) {
			names = append(names, test.ShortName)
		}
	}
	return names
}

// testsBeyond are those of the profiles that need a further feature.
func testsBeyond(supported suite.FeaturesSet) []string {
	all := sets.New[string]()
	for _, profile := range profiles {
		all.Insert(testsWithin(FeaturesOf(profile))...)
	}
	return sets.List(all.Delete(testsWithin(supported)...))
}

// documentedRemainingTests reads the rows that give a test and a reason. The page has no table if none remains.
func documentedRemainingTests(t *testing.T) (names []string) {
	for _, row := range regexp.MustCompile(`(?m)^\| (\w+) \| \S`).FindAllStringSubmatch(Section(t, "Remaining tests"), -1) {
		names = append(names, row[1])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "Test" })
}
