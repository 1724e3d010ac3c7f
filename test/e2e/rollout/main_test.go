// Package rollout tests readiness gates, draining, BackendPolicy and idle timeouts as a black box.
//
// OCI is slow here beside a Pod, which starts in a fraction of a second: a write takes a second, a new
// backend gets no traffic until it has passed a check a second later, and the API learns of that later still.
package rollout

import (
	"os"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci/health"
)

const (
	replica   = "troupe-0"
	writeTime = time.Second
	// aWhile is long enough for a wrong write to take effect.
	aWhile = 3 * writeTime
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", DriftInterval.String())
	RunSuite(m, writeTime, "--replicas", "1")
}

type scenario struct{ *Scenario }

func shared(t *testing.T) scenario { return withSlowHealthChecks(Shared(t)) }

// exclusive has quick writes, since no other test can use the time.
func exclusive(t *testing.T) scenario {
	s := withSlowHealthChecks(Exclusive(t))
	s.Must(s.Sandbox.SetWriteTime(0))
	return s
}

func withSlowHealthChecks(s *Scenario) scenario {
	s.Must(s.Sandbox.SetHealthTiming(health.Timing{FirstCheckDelay: time.Second, ReportPeriod: time.Second}))
	return scenario{s}
}
