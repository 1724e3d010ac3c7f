// Package sandboxtest runs Go tests inside a sandbox, each in a Kubernetes namespace of its own.
package sandboxtest

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/control"
)

// These tests mostly wait, so more of them can run at once than there are cores.
const parallelTests = "-test.parallel=12"

// Main is the body of a TestMain. Outside a sandbox, the process becomes `build/sandbox run`
// with the given flags, which runs the same tests again inside.
func Main(m *testing.M, flags ...string) {
	if os.Getenv(control.URLVariable) != "" {
		RunUncached(m)
		return
	}
	fmt.Fprintln(os.Stderr, "cannot start the sandbox:", RunAgainInside(flags, parallelTests))
	os.Exit(1)
}

// RunUncached is the body of a TestMain whose tests run a program in build/. Go cannot tell
// when that has changed, but caches a result only if it gets the log that this switches off.
func RunUncached(m *testing.M) {
	flag.Parse()
	_ = flag.Set("test.testlogfile", "")
	m.Run()
}

// RunAgainInside replaces this process with a sandbox that runs the same command line, after firstArgs.
func RunAgainInside(flags []string, firstArgs ...string) error {
	root, err := checkout.Above(".")
	if err != nil {
		return err
	}
	sandbox, err := root.Built("sandbox")
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := slices.Concat([]string{sandbox, "run"}, flags, []string{"--", self}, firstArgs, os.Args[1:])
	return syscall.Exec(sandbox, args, os.Environ())
}

// Checkout is the source tree that holds the test.
func Checkout(t *testing.T) checkout.Checkout {
	t.Helper()
	root, err := checkout.Above(".")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// Built finds a program in build/, or fails the test.
func Built(t *testing.T, name string) string {
	t.Helper()
	path, err := Checkout(t).Built(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
