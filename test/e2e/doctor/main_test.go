// Package doctor breaks one thing at a time, and expects `troupe doctor` to name it and nothing else.
package doctor

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "1s")
	RunSuite(m, 50*time.Millisecond, "--replicas", "1", "--fallback")
}

// laptop has an administrator's kubeconfig, and an API key whose caller is named after the test's namespace.
type laptop struct {
	*Scenario
	env, flags []string
}

func newLaptop(s *Scenario) *laptop {
	return &laptop{Scenario: s, env: append(s.OCIUser(), "HOME="+s.TempDir(), "TROUPE_OCI_RATE_LIMIT=0", "KUBECONFIG="+os.Getenv("KUBECONFIG"))}
}

// withOwnClass has doctor look at one class that no controller serves, so that tests can run side by side.
func withOwnClass(t *testing.T, config ...string) *laptop {
	s := Shared(t)
	s.Class, s.ControllerName = s.Namespace, "example.com/"+s.Namespace
	s.ApplyClass()
	l := newLaptop(s)
	l.flags = []string{"--controller-name", s.ControllerName, "--namespaces", s.Namespace}
	l.configure(config...)
	return l
}

// configure lays fields over a config that has nothing wrong with it.
func (l *laptop) configure(fields ...string) {
	l.Helper()
	l.ApplyConfig("defaults", append([]string{Location}, fields...)...)
}

type check struct{ Name, Result, Detail, Remedy string }

type report struct {
	*laptop
	checks []check
}

func (l *laptop) run(args ...string) (output string, status int) {
	l.Helper()
	command := exec.Command(Built(l.T, "troupe"), slices.Concat([]string{"doctor"}, l.flags, args)...)
	command.Env = l.env
	printed, err := command.CombinedOutput()
	if exit := new(exec.ExitError); !errors.As(err, &exit) {
		l.Must(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// doctor checks what holds of every report: its form, its exit status, and a remedy wherever one is needed.
func (l *laptop) doctor(args ...string) report {
	l.Helper()
	output, status := l.run(append(args, "-o", "json")...)
	var whole struct{ Checks []check }
	decoder := json.NewDecoder(strings.NewReader(output))
	decoder.DisallowUnknownFields()
	l.Must(Expect(decoder.Decode(&whole) == nil, "not a report: %s", output))
	r := report{l, whole.Checks}
	l.Must(Equal("exit status", status, min(len(r.named("fail")), 1)))
	for _, each := range r.checks {
		l.Must(Expect(slices.Contains([]string{"pass", "warn", "fail", "skip"}, each.Result) && each.Detail != "", "malformed: %v", each))
		l.Must(Expect((each.Remedy == "") == (each.Result == "pass"), "wrong remedy: %v", each))
	}
	return r
}

// named gives the checks with that result, in order and once each.
func (r report) named(result string) (names []string) {
	for _, each := range r.checks {
		if each.Result == result && !slices.Contains(names, each.Name) {
			names = append(names, each.Name)
		}
	}
	return names
}

func (r report) failsOnly(names ...string) report {
	r.Helper()
	r.Must(Expect(slices.Equal(r.named("fail"), names), "want only %v to fail:\n%s", names, r))
	return r
}

func (r report) isAllPass() {
	r.Helper()
	r.Must(Expect(!slices.ContainsFunc(r.checks, func(each check) bool { return each.Result != "pass" }), "want all to pass:\n%s", r))
}

// has returns the check with that result and name, such as "fail iam", whose detail and remedy hold all the parts.
func (r report) has(what string, parts ...string) check {
	r.Helper()
	at := slices.IndexFunc(r.checks, func(each check) bool {
		return each.Result+" "+each.Name == what && Contains(each.Detail+"\n"+each.Remedy, parts...) == nil
	})
	r.Must(Expect(at >= 0, "want %s with %q:\n%s", what, parts, r))
	return r.checks[at]
}

func (r report) String() string {
	var lines []string
	for _, each := range r.checks {
		lines = append(lines, strings.Join([]string{each.Result, each.Name, each.Detail, each.Remedy}, " | "))
	}
	return strings.Join(lines, "\n")
}

func (l *laptop) kubectl(input string, args ...string) string {
	l.Helper()
	command := exec.Command("kubectl", args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	l.Must(Expect(err == nil, "kubectl %v: %s", args, output))
	return string(output)
}

func (l *laptop) chart(flags ...string) string {
	l.Helper()
	rendered, err := Checkout(l.T).RenderChart(control.Namespace, flags...)
	l.Must(err)
	return rendered
}
