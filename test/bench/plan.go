package main

import "time"

// plan holds the sizes and times of all the workloads.
type plan struct {
	Runs, Repeats int
	WriteTime     time.Duration
	// OCILimit is the emulator's rate limit, and its burst. Oracle publishes none.
	OCILimit int
	// Patience bounds every wait.
	Patience    time.Duration
	WithTraefik bool
	// Hold is how long a trial waits before it measures, and again afterwards.
	Hold time.Duration

	Services, FirstRoutes, MoreRoutes int
	Reactions                         int
	// Fleets are the sizes of `scale`, in routes. The controller is restarted at RestartedFleet.
	Fleets                   []int
	RestartedFleet, Restarts int
	EndpointChanges          int
	// Interval is how long CPU is measured at a time. A whole drift interval holds one read of each load balancer.
	Interval            time.Duration
	Unrelated           int
	PeerTime, ChurnTime time.Duration
	// Manifests are the sizes of `plan`, in routes.
	Manifests []int

	// The rest is for the fallback proxy.
	RealWriteTime              time.Duration
	NewRoutes, NewCertificates int
	// Crowds are the sizes of `route`, in routes. `arrival` and `load` take the last.
	Crowds    []int
	Additions int
	// CheckCycle is how often the proxy checks each endpoint.
	CheckCycle time.Duration
	// Arrivals end early once they have taken SampleTime, and EditRounds half of that.
	Arrivals, EditRounds int
	SampleTime           time.Duration
	// LonePause comes before a route that is to meet an idle proxy.
	LonePause time.Duration
	LoadTime  time.Duration
	// Tenants is how many ordinary routes stand at any time during the edits.
	Edits, Tenants                     int
	WebSockets, GRPCStreams, Downloads int
}

// Defaults of Troupe and its chart, which the sandbox would override or cannot apply.
const (
	defaultDriftInterval = time.Minute
	defaultRateLimit     = 20
	defaultProxyMiB      = 1024
)

var fullPlan = plan{
	Runs: 5, Repeats: 1, WriteTime: 5 * time.Second, Patience: 40 * time.Minute,
	Services: 15, FirstRoutes: 45, MoreRoutes: 30,
	Reactions: 100,
	Fleets:    []int{500, 5000, 50_000}, RestartedFleet: 5000, Restarts: 3, EndpointChanges: 200, Interval: defaultDriftInterval,
	Unrelated: 20_000,
	PeerTime:  5 * time.Minute, ChurnTime: 10 * time.Minute,
	Manifests:     []int{1000, 10_000},
	RealWriteTime: 15 * time.Second, NewRoutes: 24, NewCertificates: 5,
	Crowds: []int{300, 3000}, Additions: 14, CheckCycle: 10 * time.Second,
	Arrivals: 300, EditRounds: 30, SampleTime: 100 * time.Second, LonePause: 4 * time.Second, LoadTime: 3 * time.Second,
	Edits: 1000, Tenants: 50, WebSockets: 80, GRPCStreams: 40, Downloads: 20,
}

var quickPlan = plan{
	Runs: 1, Repeats: 1, WriteTime: time.Second, Patience: 90 * time.Second,
	Services: 2, FirstRoutes: 4, MoreRoutes: 3,
	Reactions: 3,
	Fleets:    []int{4, 44}, RestartedFleet: 44, Restarts: 1, EndpointChanges: 4, Interval: 2 * time.Second,
	Unrelated: 60,
	PeerTime:  time.Second, ChurnTime: 12 * time.Second,
	Manifests:     []int{6, 60},
	RealWriteTime: time.Second, NewRoutes: 4, NewCertificates: 2,
	Crowds: []int{20}, Additions: 2, CheckCycle: time.Second,
	Arrivals: 2, EditRounds: 1, SampleTime: time.Minute, LoadTime: 200 * time.Millisecond,
	Edits: 40, Tenants: 2, WebSockets: 4, GRPCStreams: 2, Downloads: 2,
}

func (p plan) largestCrowd() int { return p.Crowds[len(p.Crowds)-1] }
