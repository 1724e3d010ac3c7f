package health

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/oci/vcn"
)

func TestRetriesTakeABackendOutAndBringItBack(t *testing.T) {
	p := &Probe{environment: NewEnvironment(nil), check: Check{Settings: Settings{Retries: 3}}, healthy: true}
	const passed, healthy = "--+---++-+++", "+++++------+"
	for i := range passed {
		outcome := map[byte]Outcome{'+': OK, '-': TimedOut}[passed[i]]
		p.record(Result{outcome, time.Now()})
		if p.IsHealthy() != (healthy[i] == '+') || p.report().Outcome != outcome {
			t.Fatalf("after %s: healthy is %t, and the report %s", passed[:i+1], p.IsHealthy(), p.report().Outcome)
		}
	}
}

// The clock is synctest's, which starts at midnight. No address has a host, so every check fails at once.
func TestChecksAndReportsKeepToTheirTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		checks := make(chan time.Time, 100)
		environment := NewEnvironment(func(netip.Addr) bool { checks <- time.Now(); return false })
		environment.SetTiming(Timing{FirstCheckDelay: 5 * time.Second, ReportPeriod: time.Minute})
		monitor, member, began := environment.NewMonitor(vcn.Interface{}, opposite.Switches{}), Member{"set", "192.0.2.1:80"}, time.Now()
		monitor.Watch(map[Member]Check{member: {Settings: Settings{Interval: 10 * time.Second, Retries: 3}}})
		for _, step := range []struct {
			at, checkedAt time.Duration
			checks        int
			reported      Outcome
		}{
			{4 * time.Second, 0, 0, Unknown},
			{59 * time.Second, 0, 6, Unknown},
			{61 * time.Second, 55 * time.Second, 6, ConnectFailed},
			{119 * time.Second, 55 * time.Second, 12, ConnectFailed},
		} {
			time.Sleep(step.at - time.Since(began))
			if got := monitor.Report(member); len(checks) != step.checks || got.Outcome != step.reported || got.Time.Sub(began) != step.checkedAt {
				t.Errorf("%+v: got %d checks and %v", step, len(checks), got)
			}
		}
		monitor.Watch(nil)
		if time.Sleep(time.Minute); len(checks) != 12 {
			t.Errorf("%d checks, though the backend was removed after 12", len(checks))
		}
	})
}

func TestTimingBoundsTheInterval(t *testing.T) {
	check := Check{Settings: Settings{Interval: 10 * time.Second}}
	for timing, want := range map[Timing]time.Duration{
		{}:                         10 * time.Second,
		{MaxInterval: time.Second}: time.Second,
		{MinInterval: time.Second}: 10 * time.Second,
		{MinInterval: time.Hour}:   time.Hour,
	} {
		if got := timing.intervalOf(check); got != want {
			t.Errorf("%+v: the interval is %s, not %s", timing, got, want)
		}
	}
}
