package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/tests"

	. "troupe/test/e2e/conformance/runner"
)

func TestDocsListTheExceptions(t *testing.T) {
	var rows []string
	for _, exception := range exceptions {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", exception.test.ShortName, LevelOf(exception.test), exception.assertion))
	}
	require.Equal(t, rows, TableRows(t, "Exceptions"))
}

// checkDocumentedResult holds the page's figures and features equal to those of a run.
func checkDocumentedResult(t *testing.T, report *reportv1.ConformanceReport) {
	result := report.ProfileReports[0]
	require.NotNil(t, result.Extended, "no extended feature was run")
	assert.Contains(t, Section(t, "Result"), report.GatewayAPIVersion)
	assert.Contains(t, TableRows(t, "On a load balancer"), ResultRow("Troupe, on OCI alone", result))
	assert.Equal(t, []string{
		levelRow("Core", result.Core.Passed, 0),
		levelRow("Extended", result.Extended.Passed, len(passingUnclaimed)),
	}, TableRows(t, "On OCI alone"))
	always, withProxy, _ := strings.Cut(Section(t, "Claimed features"), "With the fallback proxy")
	assert.ElementsMatch(t, result.Extended.SupportedFeatures, QuotedFeatures(always), "claimed features")
	assert.ElementsMatch(t, result.Extended.UnsupportedFeatures, QuotedFeatures(withProxy+Section(t, "Other features")), "other features")
	assert.Empty(t, result.Extended.SkippedTests, "a feature that has an exception was run")
}

func levelRow(level string, reported uint32, unreported int) string {
	var all, excepted int
	for _, test := range tests.ConformanceTests {
		if FeaturesOf(Profile).HasAll(test.Features...) && LevelOf(test) == level {
			all++
			if slices.Contains(namesOf(exceptions), test.ShortName) {
				excepted++
			}
		}
	}
	return fmt.Sprintf("| %s | %d | %d | %d | %d | %d |", level, all, reported, unreported, excepted, all-int(reported)-unreported-excepted)
}
