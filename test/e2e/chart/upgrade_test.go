package chart

import (
	"os"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// With --reuse-values, Helm puts the installed chart's defaults in place of the new chart's.
func TestValuesOfTheLastReleaseCanBeReused(t *testing.T) {
	dir := t.TempDir()
	Must(t, os.CopyFS(dir, os.DirFS(chartDir(t))))
	writeFile(t, dir, "values.yaml", readFile(t, "testdata/values-0.2.0.yaml"))
	for _, values := range []string{"", "fallback: {enabled: false}", "prometheusRule: {enabled: true}", "grafanaDashboard: {enabled: true}"} {
		// These are the defaults that have changed.
		flags := []string{valuesFlag(t, values), "--set=fallback.minReadySeconds=0", "--set=resources.limits.memory=1Gi"}
		reused := run(t, "helm", append([]string{"template", "troupe", dir}, flags...)...)
		fresh := run(t, "helm", append([]string{"template", "troupe", chartDir(t)}, flags...)...)
		Must(t, Expect(reused == fresh, "with the values {%s}, the manifests differ from those of a new install", values))
	}
}
