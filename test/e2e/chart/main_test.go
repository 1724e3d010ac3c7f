// Package chart tests the Helm chart: what it renders, and what Helm makes of it on a real API server.
package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	// The replica only prints its environment, so that a test can run an installed release in its place.
	Main(m, "--replicas", "1", "--controller", "env; exec sleep 3600")
}

// attempt runs one of the tools, and returns all that it printed.
func attempt(t *testing.T, tool string, args ...string) (string, error) {
	t.Helper()
	path, err := Checkout(t).Tool(tool)
	Must(t, err)
	output, err := exec.Command(path, args...).CombinedOutput()
	return string(output), err
}

func run(t *testing.T, tool string, args ...string) string {
	t.Helper()
	output, err := attempt(t, tool, args...)
	Must(t, Expect(err == nil, "%s %q: %v\n%s", tool, args, err, output))
	return output
}

func chartDir(t *testing.T) string { return Checkout(t).Path("helm") }

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Must(t, err)
	return string(content)
}

const repository = "registry.test/troupe"

// valuesFlag lays the values over the only one that the chart demands.
func valuesFlag(t *testing.T, values string) string {
	dir := t.TempDir()
	return "--values=" + writeFile(t, dir, "image.yaml", "image: {repository: "+repository+"}") + "," + writeFile(t, dir, "values.yaml", values)
}

// copyChartWith copies the chart to dir, with one edit to one template.
func copyChartWith(t *testing.T, dir, template, old, replacement string) string {
	t.Helper()
	Must(t, os.CopyFS(dir, os.DirFS(chartDir(t))))
	text := readFile(t, filepath.Join(dir, "templates", template))
	Must(t, Contains(text, old))
	writeFile(t, dir, "templates/"+template, strings.Replace(text, old, replacement, 1))
	return dir
}

func templateArgs(t *testing.T, values string) []string {
	return []string{"template", "troupe", chartDir(t), "--namespace=troupe-system", "--no-hooks", valuesFlag(t, values)}
}

type manifests []*unstructured.Unstructured

const proxyLabel = "troupe-fallback"

// render leaves out the objects of the fallback proxy, and renderProxy all the others.
func render(t *testing.T, values string) manifests {
	t.Helper()
	return slices.DeleteFunc(renderAll(t, values), isOfTheProxy)
}

func renderProxy(t *testing.T, values string) manifests {
	t.Helper()
	return slices.DeleteFunc(renderAll(t, values), func(object *unstructured.Unstructured) bool { return !isOfTheProxy(object) })
}

func isOfTheProxy(object *unstructured.Unstructured) bool {
	return object.GetLabels()["app.kubernetes.io/name"] == proxyLabel
}

func renderAll(t *testing.T, values string) manifests {
	t.Helper()
	objects, err := kube.Parse(run(t, "helm", templateArgs(t, values)...))
	Must(t, err)
	return objects
}

func (m manifests) ofKind(kind string) (found manifests) {
	for _, object := range m {
		if object.GetKind() == kind {
			found = append(found, object)
		}
	}
	return found
}

// only decodes the one object of a kind.
func only[T any](t *testing.T, all manifests, kind string) *T {
	t.Helper()
	found := all.ofKind(kind)
	Must(t, Equal("objects of the kind "+kind, len(found), 1))
	object, err := kube.Decode[T](found[0])
	Must(t, err)
	return object
}
