// Package direct runs the conformance suite with OCI routing beside the fallback proxy. See docs/conformance.md.
package direct

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"

	. "troupe/test/e2e/conformance/runner"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandboxtest.Main(m, "--replicas", "1", "--write-time", "20ms", "--fallback")
}

// TestDirect leaves on OCI each port, and each rule that it can serve. It skips nothing that the class claims.
func TestDirect(t *testing.T) {
	system := sandboxtest.New(t)
	system.Namespace = control.Namespace
	sandboxtest.Patch(system, kube.GatewayConfigs, "sandbox", "spec: {placement: Direct, termination: LoadBalancer}")
	awaitNarrowerClaim(system)
	if *Everything {
		RunReported(t, SetUp(t, WithEverything), "direct-everything")
	} else if report := RunReported(t, SetUp(t, func(*suite.ConformanceOptions) {}), "direct"); report != nil {
		checkDocumentedResult(t, report.ProfileReports[0])
	}
}

// awaitNarrowerClaim waits for the class to follow its config, since the suite reads the features only once.
func awaitNarrowerClaim(system *sandboxtest.Fixture) {
	system.Eventually(func() error {
		claimed := sandboxtest.Get(system, kube.GatewayClasses, control.Class).Status.SupportedFeatures
		claimsTLS := slices.Contains(claimed, gatewayv1.SupportedFeature{Name: "TLSRoute"})
		return sandboxtest.Expect(len(claimed) > 0 && !claimsTLS, "the class claims %v", claimed)
	})
}

func checkDocumentedResult(t *testing.T, result reportv1.ProfileReport) {
	require.NotNil(t, result.Extended, "the class claims no extended feature")
	assert.Equal(t, reportv1.Success, result.Core.Result)
	assert.Equal(t, reportv1.Success, result.Extended.Result)
	assert.Contains(t, TableRows(t, "On a load balancer"), ResultRow("Troupe, with the fallback proxy", result))
	assert.ElementsMatch(t, result.Extended.SupportedFeatures, QuotedFeatures(Section(t, "Claimed features")), "claimed features")
	assert.ElementsMatch(t, result.Extended.UnsupportedFeatures, QuotedFeatures(Section(t, "Other features")), "other features")
}
