package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "troupe/test/sandbox/sandboxtest"
)

// planWith plans manifests over the samples, and the other objects that the manual takes for granted.
func planWith(t *testing.T, manifests string) (output string, status int) {
	return troupe(t, manifests, "plan", "-f", "config/samples", "-f", "config/samples/https", "-f", "config/samples/canary",
		"-f", "test/e2e/docs/testdata/context.yaml", "-f", "-")
}

// A manifest may use those above it on its page.
func TestPlanAcceptsEveryManifest(t *testing.T) {
	isWhole := regexp.MustCompile(`(?m)^apiVersion:`).MatchString
	count := 0
	for _, each := range readPages(t) {
		var manifests string
		for _, example := range each.blocks {
			if example.language == "yaml" && isWhole(example.text) {
				manifests += "---\n" + example.text
				output, status := planWith(t, manifests)
				assert.Zero(t, status, "%s:%d:\n%s", each.path, example.line, output)
				count++
			}
		}
	}
	require.NotZero(t, count)
}

// A block is taken for Helm values if the chart has a value of its first key.
func TestChartAcceptsEveryExampleOfValues(t *testing.T) {
	topLevelKey := regexp.MustCompile(`(?m)^(\w+):`)
	values := captures(topLevelKey, readFile(t, "helm/values.yaml"))
	count := 0
	for _, each := range readPages(t) {
		for _, example := range each.blocks {
			keys := captures(topLevelKey, example.text)
			if example.language == "yaml" && len(keys) > 0 && slices.Contains(values, keys[0]) {
				file := filepath.Join(t.TempDir(), "values.yaml")
				require.NoError(t, os.WriteFile(file, []byte(example.text), 0o644))
				_, err := Checkout(t).RenderChart("troupe-system", "--set=gatewayClass.create=true", "--values", file)
				assert.NoError(t, err, "%s:%d", each.path, example.line)
				count++
			}
		}
	}
	require.NotZero(t, count)
}

func TestPlanTreatsIngressAnnotationsAsTheTablesSay(t *testing.T) {
	prose := readPage(t, "docs/ingress-nginx.md").prose
	firstCell := regexp.MustCompile("(?m)^\\| (`[^|]+) \\|")
	for section, wantStatus := range map[string]int{"Access": 1, "Routing": 0} {
		_, table, _ := strings.Cut(prose, "\n### "+section+"\n")
		table, _, _ = strings.Cut(table, "\n#")
		names := captures(codeSpan, strings.Join(captures(firstCell, table), " "))
		require.NotEmpty(t, names, section)
		for _, name := range names {
			key := "nginx.ingress.kubernetes.io/" + name
			output, status := planWith(t, `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: echo, annotations: {`+
				key+`: "1"}}, spec: {parentRefs: [{name: web}], rules: [{backendRefs: [{name: echo, port: 80}]}]}}`)
			assert.Equal(t, wantStatus, status, key)
			assert.Contains(t, output, "Troupe ignores the annotation "+key)
		}
	}
}
