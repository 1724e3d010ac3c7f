package docs

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	. "troupe/test/sandbox/sandboxtest"
)

// expectNames checks that a code span of the page is each name, or a field within it.
func expectNames(t *testing.T, path string, names []string) {
	require.NotEmpty(t, names)
	spans := captures(codeSpan, readPage(t, path).prose)
	for _, name := range names {
		isName := func(span string) bool { return span == name || strings.HasPrefix(span, name+".") }
		assert.True(t, slices.ContainsFunc(spans, isName), "%s lacks %s", path, name)
	}
}

func TestReferenceHasEveryCommand(t *testing.T) {
	var commands []string
	for _, name := range subcommands(t) {
		commands = append(commands, "troupe "+name)
	}
	expectNames(t, "docs/reference/cli.md", commands)
}

func TestReferenceHasEveryAlert(t *testing.T) {
	rules := readFile(t, "helm/alerts.yaml") + readFile(t, "helm/fallback-alerts.yaml")
	expectNames(t, "docs/reference/metrics.md", captures(regexp.MustCompile(`alert: (\w+)`), rules))
}

func TestReferenceHasEveryFieldOfOurKinds(t *testing.T) {
	files, err := filepath.Glob(Checkout(t).Path("helm/schemas/*"))
	require.NoError(t, err)
	var fields []string
	for _, file := range files {
		var schema struct{ Properties map[string]any }
		require.NoError(t, yaml.Unmarshal([]byte(readFile(t, "helm/schemas/"+filepath.Base(file))), &schema))
		fields = slices.AppendSeq(fields, maps.Keys(schema.Properties))
	}
	expectNames(t, "docs/reference/kinds.md", fields)
}
