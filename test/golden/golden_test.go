// Package golden holds `troupe plan` and `troupe explain` to recorded outputs. Each folder is a case:
//
//	cluster.yaml                  the input, besides common.yaml
//	plan.json, plan-proxy.json    `plan -o json`, without and with the fallback proxy
//	requests.txt                  optional: on each line, the arguments of one `explain`
//	explain.txt, explain-proxy.txt
//
// UPDATE_GOLDEN=1 rewrites the outputs. Read their diff before you commit it.
package golden

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// The exit status of a plan in which something is refused.
const refused = 1

func TestMain(m *testing.M) { RunUncached(m) }

func TestCases(t *testing.T) {
	inputs, _ := filepath.Glob("*/cluster.yaml")
	if len(inputs) == 0 {
		t.Fatal("there are no cases")
	}
	for _, input := range inputs {
		folder := filepath.Dir(input)
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			checkCase(t, folder, "", "--fallback=false")
			checkCase(t, folder, "-proxy", "--fallback=true")
		})
	}
}

func checkCase(t *testing.T, folder, suffix, flag string) {
	troupe := func(args ...string) string {
		return output(t, folder, slices.Concat(args, []string{flag, "-f", "../common.yaml", "-f", "cluster.yaml"}))
	}
	plan, err := indent(troupe("plan", "-o", "json"))
	if err != nil {
		t.Fatal(err)
	}
	compare(t, filepath.Join(folder, "plan"+suffix+".json"), plan)

	requests, err := os.ReadFile(filepath.Join(folder, "requests.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	var answers []string
	for request := range strings.Lines(string(requests)) {
		answers = append(answers, "$ troupe explain "+request+troupe(strings.Fields("explain "+request)...))
	}
	compare(t, filepath.Join(folder, "explain"+suffix+".txt"), strings.Join(answers, "\n"))
}

// output runs Troupe with no environment, and so with neither cluster nor cloud.
func output(t *testing.T, folder string, args []string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(Built(t, "troupe"), args...)
	command.Dir, command.Env, command.Stderr = folder, []string{}, &stderr
	stdout, err := command.Output()
	if err != nil && command.ProcessState.ExitCode() != refused {
		t.Fatalf("troupe %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}

func compare(t *testing.T, file, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") == "1" {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	diff := exec.Command("diff", "--unified", file, "-")
	diff.Stdin = strings.NewReader(got)
	if differences, err := diff.CombinedOutput(); err != nil {
		t.Errorf("%s differs: %v\n%s", file, err, differences)
	}
}
