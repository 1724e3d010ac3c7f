package plan

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// examples lists the manifests under a folder of the Gateway API's Go module.
func examples(t *testing.T, folder string) (files []string) {
	t.Helper()
	module, err := Checkout(t).GatewayAPIModule()
	Must(t, err)
	Must(t, filepath.WalkDir(filepath.Join(module, folder), func(file string, _ fs.DirEntry, err error) error {
		if filepath.Ext(file) == ".yaml" {
			files = append(files, file)
		}
		return err
	}))
	Must(t, Expect(len(files) > 0, "%s holds no manifests", folder))
	return files
}

func TestTheGatewayAPIsExamplesAreReadable(t *testing.T) {
	t.Parallel()
	for _, file := range examples(t, "examples/standard") {
		if got := troupe(t, "", "plan", "-f", file); got.status != 0 && got.status != refused {
			t.Errorf("%s: %v", file, got)
		}
	}
}

func TestTheGatewayAPIsInvalidExamplesAreUnreadable(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"gatewayclass", "gateway", "httproute", "referencegrant", "tlsroute"} {
		for _, file := range examples(t, "hack/invalid-examples/standard/"+kind) {
			namesTheField := regexp.MustCompile(regexp.QuoteMeta(file) + `:\d+: \w+ \S+: spec`)
			if got := troupe(t, "", "plan", "-f", file); got.status != unreadable || !namesTheField.MatchString(got.stderr) {
				t.Errorf("%s: %v", file, got)
			}
		}
	}
}
