// Package plan tests `troupe plan` and `troupe explain` as black boxes, and holds them equal to kubectl, the
// API server, the controller and the emulator.
//
// A test that calls newCluster stops the replica, and so must not be parallel.
package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "troupe/test/sandbox/sandboxtest"
)

// The exit statuses besides 0.
const (
	refused    = 1
	unreadable = 2
)

const writeTime = 20 * time.Millisecond

func TestMain(m *testing.M) {
	Main(m, "--replicas", "1", "--write-time", writeTime.String())
}

type outcome struct {
	status         int
	stdout, stderr string
}

func (o outcome) String() string {
	return fmt.Sprintf("exit status %d\n%.3000s%s", o.status, o.stdout, o.stderr)
}

func run(t *testing.T, stdin, program string, args ...string) outcome {
	t.Helper()
	return finish(t, stdin, exec.Command(program, args...))
}

// troupe runs with no environment, and so with neither cluster nor cloud.
func troupe(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	command := exec.Command(Built(t, "troupe"), args...)
	command.Env = []string{}
	return finish(t, stdin, command)
}

func finish(t *testing.T, stdin string, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func decode[T any](t *testing.T, from outcome) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(from.stdout), &value); err != nil {
		t.Fatalf("%v in the output of: %v", err, from)
	}
	return value
}

// folderOf writes files, given by relative path, into a new folder.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		file := filepath.Join(folder, name)
		Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		Must(t, os.WriteFile(file, []byte(content), 0o644))
	}
	return folder
}

func fileOf(t *testing.T, content string) string {
	t.Helper()
	return filepath.Join(folderOf(t, map[string]string{"input.yaml": content}), "input.yaml")
}
