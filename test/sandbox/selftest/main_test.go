// Package selftest tests the sandbox from inside, with no controller.
package selftest

import (
	"os"
	"testing"

	"troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "7s")
	os.Setenv("NOT_FOR_REPLICAS", "1")
	// Each replica only prints its environment, so that a test can act in its place.
	sandboxtest.Main(m, "--controller", "env; exec sleep 3600")
}

func parallel(t *testing.T) *sandboxtest.Fixture {
	t.Parallel()
	return sandboxtest.New(t)
}
