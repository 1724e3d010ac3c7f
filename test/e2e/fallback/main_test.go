// Package fallback tests the fallback proxy as a black box, in what the conformance suite does not look at:
// which way a request goes, and what becomes of it while rules, Pods and settings change.
package fallback

import (
	"os"
	"testing"
	"time"

	. "troupe/test/e2e/support"
)

const (
	replica   = "troupe-0"
	writeTime = 200 * time.Millisecond
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "2s")
	RunSuite(m, writeTime, "--replicas", "1", "--fallback")
}

type scenario struct{ *Scenario }

// shared runs beside other tests, whose changes keep the proxy busy.
func shared(t *testing.T) scenario { return scenario{Shared(t)} }

func exclusive(t *testing.T) scenario { return scenario{Exclusive(t)} }
