// Package rollout tests readiness gates, draining, BackendPolicy and idle timeouts as a black box.
//
// OCI is slow here beside a Pod, which starts in a fraction of a second: a write takes a second, a new
// backend gets no traffic until it has passed a check a second later, and the API learns of that later still.
package rollout

import (
	"os"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/oci/health"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	replica       = "troupe-0"
	writeTime     = time.Second
	driftInterval = 2 * time.Second
	// aWhile is long enough for a wrong write to take effect.
	aWhile = 3 * writeTime
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", driftInterval.String())
	Main(m, "--replicas", "1", "--write-time", writeTime.String())
}

type scenario struct{ *Fixture }

func shared(t *testing.T) scenario {
	t.Parallel()
	return newScenario(t)
}

// exclusive has quick writes, since no other test can use the time. Go runs it before the parallel ones.
func exclusive(t *testing.T) scenario {
	s := newScenario(t)
	s.Must(s.Sandbox.SetWriteTime(0))
	t.Cleanup(func() { s.Must(s.Sandbox.SetWriteTime(writeTime)) })
	return s
}

func newScenario(t *testing.T) scenario {
	s := scenario{New(t)}
	s.Must(s.Sandbox.SetHealthTiming(health.Timing{FirstCheckDelay: time.Second, ReportPeriod: time.Second}))
	t.Cleanup(func() {
		if t.Failed() {
			s.logEvidence()
		}
	})
	return s
}

func (s scenario) logEvidence() {
	log, _ := s.Sandbox.Log(replica)
	for line := range strings.Lines(log) {
		if strings.Contains(line, s.Namespace) {
			s.Log(strings.TrimSpace(line))
		}
	}
}
