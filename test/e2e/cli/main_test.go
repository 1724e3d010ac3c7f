// Package cli tests the command line as a user meets it: help, slips, completion and progress. It needs no cluster.
package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { RunUncached(m) }

type outcome struct {
	status         int
	stdout, stderr string
}

// troupe runs in dir with no variables but those at the start of the line, and so with neither cluster nor cloud.
func troupe(t *testing.T, dir, line string) outcome {
	t.Helper()
	words, env := strings.Fields(line), []string{}
	for len(words) > 0 && strings.HasPrefix(words[0], "TROUPE_") {
		words, env = words[1:], append(env, words[0])
	}
	var stdout, stderr strings.Builder
	command := exec.Command(Built(t, "troupe"), words...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, env, &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	return dir
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Must(t, err)
	return string(content)
}

// terminal is a command on a pseudo-terminal.
type terminal struct {
	*exec.Cmd
	keyboard io.Writer
	screen   io.Reader
}

func onTerminal(t *testing.T, dir, line string, env ...string) terminal {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "script", "--quiet", "--return", "--command", line, os.DevNull)
	command.Dir = dir
	command.Env = append([]string{"HOME=" + dir, "TERM=xterm", "PATH=" + dir + "/bin:" + os.Getenv("PATH")}, env...)
	keyboard, err := command.StdinPipe()
	Must(t, err)
	screen, err := command.StdoutPipe()
	Must(t, err)
	Must(t, command.Start())
	return terminal{command, keyboard, screen}
}

// finish returns what has not been read of the screen, once the command has ended well.
func (on terminal) finish(t *testing.T) string {
	t.Helper()
	rest, _ := io.ReadAll(on.screen)
	err := on.Wait()
	Must(t, Expect(err == nil, "%v: %v\n%q", on.Args, err, rest))
	return string(rest)
}
