package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// Every end-to-end test vouches for the chart's arguments only as long as this one passes.
func TestWrongFlagStopsTheSandbox(t *testing.T) {
	root := t.TempDir()
	copyChartWith(t, filepath.Join(root, "helm"), "_controller.tpl", "- {{ .command }}\n", "- {{ .command }}\n  - --no-such-flag=1\n")
	Must(t, os.Mkdir(filepath.Join(root, "build"), 0o700))
	for _, name := range []string{"test", "build/tools", "build/troupe", "build/echo-basic"} {
		Must(t, os.Symlink(Checkout(t).Path(name), filepath.Join(root, name)))
	}
	// The sandbox finds its checkout by where it really lies, so a link would not do.
	sandbox := filepath.Join(root, "build/sandbox")
	Must(t, os.WriteFile(sandbox, []byte(readFile(t, Built(t, "sandbox"))), 0o700))

	command := exec.CommandContext(t.Context(), sandbox, "run", "--replicas", "1", "--", "true")
	command.Env = append(command.Environ(), "SANDBOX_LOGS=")
	output, err := command.CombinedOutput()
	Must(t, Expect(err != nil, "the sandbox started"))
	Must(t, Contains(string(output), "--no-such-flag", "troupe-0 has exited"))
}
