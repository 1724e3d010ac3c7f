package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// `make image` compiles for too long to be a test. These check what can be checked without it.

// lastStage has one instruction on each line.
func lastStage(t *testing.T) string {
	stages := strings.Split(strings.ReplaceAll(readFile(t, "Dockerfile"), "\\\n", " "), "\nFROM ")
	return stages[len(stages)-1]
}

func capture(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	Must(t, Expect(match != nil, "%s is not in %q", pattern, text))
	return match[1]
}

func TestImageHasTheProgramsLibraries(t *testing.T) {
	listed := strings.Fields(capture(t, `apt-get install --yes --no-install-recommends ([^&\n]+)`, lastStage(t)))
	Must(t, Equal("packages missing from the Dockerfile", missingFrom(listed, requiredPackages(t)), nil))
	Must(t, Expect(slices.Contains(listed, "haproxy"), "the image lacks haproxy"))
	// A misspelt name fails here. HAProxy is not installed, since that would start a server.
	run(t, "dpkg-query", append([]string{"--show"}, missingFrom([]string{"haproxy"}, listed)...)...)
}

func TestImageRunsAsTheChartsUser(t *testing.T) {
	user := capture(t, `\nUSER ([1-9][0-9]*):`, lastStage(t))
	Must(t, Equal("the chart's user", capture(t, `runAsUser: (\d+)`, readFile(t, "helm/templates/_pods.tpl")), user))
}

func TestBuildContextIsEnoughToConfigure(t *testing.T) {
	context := t.TempDir()
	for line := range strings.Lines(readFile(t, ".dockerignore")) {
		name, isKept := strings.CutPrefix(strings.TrimSpace(line), "!")
		if _, err := os.Stat(Checkout(t).Path(name)); isKept && err == nil {
			run(t, "install", "--directory", filepath.Dir(filepath.Join(context, name)))
			run(t, "cp", "--recursive", Checkout(t).Path(name), filepath.Join(context, name))
		}
	}
	dockerfile := readFile(t, "Dockerfile")
	// Otherwise Ninja's dry run would end at the step that configures again.
	run(t, "cmake", "-S", context, "--preset", capture(t, `cmake --preset (\w+)`, dockerfile), "-DCMAKE_SUPPRESS_REGENERATION=ON")
	// With -n, Ninja checks that it has every input, and compiles none.
	commands := run(t, "ninja", "-n", "-v", "-C", filepath.Join(context, capture(t, `cmake --install (\S+)`, dockerfile)), "troupe")
	Must(t, Contains(commands, "-Wall"))
	Must(t, Expect(!strings.Contains(commands, "-Werror"), "a warning would fail the release build"))
}
