package health

import (
	"cmp"
	"net/netip"
	"sync/atomic"
	"time"

	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/oci/vcn"
)

// Timing is what Oracle leaves open, or documents as too slow for most tests. The zero value has no lag.
type Timing struct {
	// FirstCheckDelay holds back a new backend's first check, and its traffic until a check has passed.
	FirstCheckDelay time.Duration
	// ReportPeriod is how often the API learns of results. Oracle documents three minutes.
	ReportPeriod time.Duration
	// MaxInterval, unless zero, is the longest wait between two checks, whatever a health checker says.
	MaxInterval time.Duration
	// MinInterval is the shortest such wait. It keeps the checks of a very large fleet from filling the machine.
	MinInterval time.Duration
}

func (t Timing) intervalOf(check Check) time.Duration {
	return max(t.MinInterval, min(check.Interval, cmp.Or(t.MaxInterval, check.Interval)))
}

// Environment is what all the load balancers of an emulator share.
type Environment struct {
	hasHost func(netip.Addr) bool
	timing  atomic.Pointer[Timing]
}

// NewEnvironment lets checks reach only the addresses that pass the test. A check of any other fails
// with no packet sent, so thousands of them cost no socket and no ARP request.
func NewEnvironment(hasHost func(netip.Addr) bool) *Environment {
	e := &Environment{hasHost: hasHost}
	e.SetTiming(Timing{})
	return e
}

// SetTiming leaves the checks that are already due as they are.
func (e *Environment) SetTiming(timing Timing) { e.timing.Store(&timing) }

// Member is a backend as one set holds it. Each set checks it separately.
type Member struct{ Set, Address string }

// Monitor checks the backends of one load balancer. Calls to its methods must not overlap.
type Monitor struct {
	environment *Environment
	source      vcn.Interface
	opposites   opposite.Switches
	probes      map[Member]*Probe
}

// NewMonitor returns a monitor with nothing to check.
func (e *Environment) NewMonitor(source vcn.Interface, opposites opposite.Switches) *Monitor {
	return &Monitor{e, source, opposites, map[Member]*Probe{}}
}

// firstCheckDelay is how long a new backend waits. With zero, it takes traffic at once.
func (m *Monitor) firstCheckDelay() time.Duration {
	delay := m.environment.timing.Load().FirstCheckDelay
	if delay == 0 && m.opposites.On(opposite.NewBackendsWait) {
		return time.Second
	}
	return delay
}

// Watch checks exactly these members from now on. One that stays keeps its health.
func (m *Monitor) Watch(checks map[Member]Check) {
	for member, probe := range m.probes {
		if _, stays := checks[member]; !stays {
			probe.stop()
			delete(m.probes, member)
		}
	}
	for member, check := range checks {
		check.source = m.source
		if probe := m.probes[member]; probe != nil {
			probe.change(check)
		} else {
			m.probes[member] = startProbe(m.environment, netip.MustParseAddrPort(member.Address), check, m.firstCheckDelay())
		}
	}
}

// Forget makes the backends of a set new again.
func (m *Monitor) Forget(setName string) {
	for member, probe := range m.probes {
		if member.Set == setName {
			probe.begin(m.firstCheckDelay())
		}
	}
}

// Probe returns nil for a member that is not watched.
func (m *Monitor) Probe(member Member) *Probe { return m.probes[member] }

// Report is a member's most recent result, as far as the API knows. Only offline backends go unwatched.
func (m *Monitor) Report(member Member) Result {
	if probe := m.probes[member]; probe != nil {
		return probe.report()
	}
	return Result{Offline, time.Now()}
}
