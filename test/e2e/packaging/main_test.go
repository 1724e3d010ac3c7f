// Package packaging tests what `cmake --install`, CPack and the Dockerfile make of the program in build/.
// It compiles nothing.
package packaging

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { RunUncached(m) }

// run returns what a program prints. It starts outside the checkout.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "SANDBOX_LOGS=")
	output, err := command.CombinedOutput()
	Must(t, Expect(err == nil, "%s %q: %v\n%s", program, args, err, output))
	return strings.TrimSpace(string(output))
}

func readFile(t *testing.T, relative string) string {
	t.Helper()
	content, err := os.ReadFile(Checkout(t).Path(relative))
	Must(t, err)
	return string(content)
}

var neededLibrary = regexp.MustCompile(`\(NEEDED\).*\[(.+)\]`)

// requiredPackages hold the libraries that the program names, and the authorities that vouch for OCI.
func requiredPackages(t *testing.T) []string {
	t.Helper()
	packages := []string{"ca-certificates"}
	libraries := neededLibrary.FindAllStringSubmatch(run(t, "readelf", "--dynamic", Built(t, "troupe")), -1)
	Must(t, Expect(len(libraries) > 0, "the program names no library"))
	multiarch := run(t, "g++", "-print-multiarch")
	for _, library := range libraries {
		owner, _, _ := strings.Cut(run(t, "dpkg-query", "--search", "*/"+multiarch+"/"+library[1]), ":")
		packages = append(packages, owner)
	}
	return packages
}

func missingFrom(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(have, name) })
}
