// Package fallback tests the fallback proxy as a black box, in what the conformance suite does not look at:
// which way a request goes, and what becomes of it while rules, Pods and settings change.
package fallback

import (
	"os"
	"strings"
	"testing"
	"time"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	replica   = "troupe-0"
	writeTime = 200 * time.Millisecond
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "2s")
	Main(m, "--replicas", "1", "--write-time", writeTime.String(), "--fallback")
}

type scenario struct{ *Fixture }

// shared runs beside other tests, whose changes keep the proxy reloading.
func shared(t *testing.T) scenario {
	t.Parallel()
	return newScenario(t)
}

// exclusive may disturb the controller, the proxy and OCI. Go runs it before the parallel ones.
func exclusive(t *testing.T) scenario {
	s := newScenario(t)
	t.Cleanup(func() {
		s.Must(s.Sandbox.ClearFaults())
		s.Must(s.Sandbox.SetWriteTime(writeTime))
	})
	return s
}

func newScenario(t *testing.T) scenario {
	s := scenario{New(t)}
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
