package health

import (
	"net/netip"
	"sync"
	"time"
)

// Result is one check's outcome, and when it ended.
type Result struct {
	Outcome Outcome
	Time    time.Time
}

// Probe checks one backend again and again. Between checks it holds a timer and nothing else.
type Probe struct {
	environment *Environment
	backend     netip.AddrPort

	mutex   sync.Mutex // Guards the fields below.
	check   Check
	timer   *time.Timer
	series  int // Moves on when the check changes or stops, which voids the one under way.
	healthy bool
	streak  int // Checks in a row that disagree with healthy.
	// earlier is the last result from before the report period of latest.
	latest, earlier Result
	firstCheck      time.Time
}

func startProbe(environment *Environment, backend netip.AddrPort, check Check, delay time.Duration) *Probe {
	p := &Probe{environment: environment, backend: backend, check: check}
	p.begin(delay)
	return p
}

// begin drops all that is known of the backend. With a delay, it takes no traffic until it has passed a check.
func (p *Probe) begin(delay time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.cancel()
	unchecked := Result{Unknown, time.Now()}
	p.latest, p.earlier, p.firstCheck = unchecked, unchecked, time.Now().Add(delay)
	p.healthy, p.streak = true, 0
	if delay > 0 {
		p.healthy, p.streak = false, p.check.Retries-1 // Its first check lets it in, if it passes.
	}
	p.schedule(delay)
}

// IsWaiting reports whether the backend is held back until its first check.
func (p *Probe) IsWaiting() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.latest.Outcome == Unknown && !p.healthy
}

// IsHealthy reports whether the backend may take traffic.
func (p *Probe) IsHealthy() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.healthy
}

// change starts a new check at once, unless the first is still to come.
func (p *Probe) change(check Check) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if check.Settings == p.check.Settings {
		return
	}
	p.cancel()
	p.check, p.streak = check, 0
	if p.latest.Outcome != Unknown || p.healthy {
		p.schedule(0)
		return
	}
	p.streak = check.Retries - 1
	p.schedule(time.Until(p.firstCheck))
}

func (p *Probe) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.cancel()
}

func (p *Probe) cancel() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.series++
}

func (p *Probe) schedule(after time.Duration) {
	check, series := p.check, p.series
	p.timer = time.AfterFunc(after, func() { p.run(check, series) })
}

func (p *Probe) run(check Check, series int) {
	began, outcome := time.Now(), ConnectFailed
	if p.environment.hasHost(p.backend.Addr()) {
		outcome = check.run(check.target(p.backend))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if series == p.series {
		p.record(Result{outcome, time.Now()})
		p.schedule(p.environment.timing.Load().intervalOf(check) - time.Since(began))
	}
}

func (p *Probe) record(result Result) {
	if p.isReportedBy(result.Time) {
		p.earlier = p.latest
	}
	p.latest = result
	if p.streak++; (result.Outcome == OK) == p.healthy {
		p.streak = 0
	} else if p.streak >= p.check.Retries {
		p.healthy, p.streak = !p.healthy, 0
	}
}

func (p *Probe) report() Result {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.isReportedBy(time.Now()) {
		return p.latest
	}
	return p.earlier
}

// isReportedBy is true once a report period has begun since the latest result.
func (p *Probe) isReportedBy(moment time.Time) bool {
	return !moment.Truncate(p.environment.timing.Load().ReportPeriod).Before(p.latest.Time)
}
