package docs

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
