package conformance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

func TestDocsListTheExceptions(t *testing.T) {
	var rows []string
	for _, exception := range exceptions {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", exception.test.ShortName, levelOf(exception.test), exception.assertion))
	}
	require.Equal(t, rows, tableRows(t, "Exceptions"))
}

// checkDocumentedResult holds the page's figures and features equal to those of a run.
func checkDocumentedResult(t *testing.T, report *reportv1.ConformanceReport) {
	result := report.ProfileReports[0]
	require.NotNil(t, result.Extended, "the class claims no extended feature")
	assert.Contains(t, section(t, "Result"), fmt.Sprintf("%s, profile %s", report.GatewayAPIVersion, result.Name))
	assert.Equal(t, []string{
		resultRow("Core", result.Core.Passed, 0),
		resultRow("Extended", result.Extended.Passed, len(passingUnclaimed)),
	}, tableRows(t, "Result"))
	assert.ElementsMatch(t, result.Extended.SupportedFeatures, quotedFeatures(section(t, "Claimed features")), "claimed features")
	assert.ElementsMatch(t, result.Extended.UnsupportedFeatures, quotedFeatures(section(t, "Other features")), "other features")
	assert.Empty(t, result.Extended.SkippedTests, "the class claims a feature that has an exception")
}

func resultRow(level string, reported uint32, unreported int) string {
	var all, excepted int
	for _, test := range tests.ConformanceTests {
		if featuresOf(profile).HasAll(test.Features...) && levelOf(test) == level {
			all++
			if slices.Contains(namesOf(exceptions), test.ShortName) {
				excepted++
			}
		}
	}
	return fmt.Sprintf("| %s | %d | %d | %d | %d | %d |", level, all, reported, unreported, excepted, all-int(reported)-unreported-excepted)
}

func TestDocsListTheNetworkExceptions(t *testing.T) {
	var rows []string
	for _, exception := range networkExceptions {
		rows = append(rows, fmt.Sprintf("| %s | %s |", exception.test.ShortName, exception.assertion))
	}
	require.Equal(t, rows, tableRows(t, "Layer 4 exceptions"))
}

func checkDocumentedNetworkResult(t *testing.T, report *reportv1.ConformanceReport) {
	var rows []string
	for _, result := range report.ProfileReports {
		core := result.Core
		rows = append(rows, fmt.Sprintf("| %s | %d | %d | %d | `%s` |", result.Name, core.Passed+core.Skipped+core.Failed, core.Passed, core.Skipped, core.Result))
	}
	assert.ElementsMatch(t, rows, tableRows(t, "Layer 4 result"))
}

func levelOf(test suite.ConformanceTest) string {
	if profile.CoreFeatures.HasAll(test.Features...) {
		return "Core"
	}
	return "Extended"
}

func section(t *testing.T, heading string) string {
	_, rest, found := strings.Cut(readFile(t, "docs/conformance.md"), "\n## "+heading+"\n")
	require.True(t, found, "docs/conformance.md has no section %q", heading)
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

// tableRows leaves out the table's head.
func tableRows(t *testing.T, heading string) []string {
	rows := regexp.MustCompile(`(?m)^\| .*$`).FindAllString(section(t, heading), -1)
	require.NotEmpty(t, rows, "the section %q has no table", heading)
	return rows[1:]
}

func quotedFeatures(text string) (names []string) {
	for feature := range profile.ExtendedFeatures {
		if strings.Contains(text, "`"+string(feature)+"`") {
			names = append(names, string(feature))
		}
	}
	return names
}
