package runner

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	reportv1 "sigs.k8s.io/gateway-api/conformance/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

// ResultRow is a report's line in the page's table for a load balancer.
func ResultRow(name string, result reportv1.ProfileReport) string {
	return fmt.Sprintf("| %s | %d | %d | `%s` |", name, result.Core.Passed, result.Extended.Passed, result.Core.Result)
}

// LevelOf is Core or Extended.
func LevelOf(test suite.ConformanceTest) string {
	if Profile.CoreFeatures.HasAll(test.Features...) {
		return "Core"
	}
	return "Extended"
}

// Section is the text under a heading of docs/conformance.md.
func Section(t *testing.T, heading string) string {
	_, rest, found := strings.Cut(readFile(t, "docs/conformance.md"), "\n## "+heading+"\n")
	require.True(t, found, "docs/conformance.md has no section %q", heading)
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

// TableRows leaves out the table's head.
func TableRows(t *testing.T, heading string) []string {
	rows := regexp.MustCompile(`(?m)^\| .*$`).FindAllString(Section(t, heading), -1)
	require.NotEmpty(t, rows, "the section %q has no table", heading)
	return rows[1:]
}

// QuotedFeatures are the extended features that the text has in backquotes.
func QuotedFeatures(text string) (names []string) {
	for feature := range Profile.ExtendedFeatures {
		if strings.Contains(text, "`"+string(feature)+"`") {
			names = append(names, string(feature))
		}
	}
	return names
}
