package main

import "time"

// plan holds the sizes and times of all the workloads.
type plan struct {
	Runs, Repeats int
	WriteTime     time.Duration
	// OCILimit is the emulator's rate limit, and its burst. Oracle publishes none.
	OCILimit int
	// Patience bounds every wait.
	Patience time.Duration

	Services, FirstRoutes, MoreRoutes int
	Reactions                         int
	SmallFleet, LargeFleet            int // In routes.
	Restarts                          int
	// Interval is how long CPU is measured at a time. A whole drift interval holds one read of each load balancer.
	Interval            time.Duration
	Unrelated           int
	PeerTime, ChurnTime time.Duration

	// The rest is for the fallback proxy.
	RealWriteTime              time.Duration
	CrowdRoutes, CrowdServices int
	Arrivals, HopRequests      int
	LoadTime                   time.Duration
	// Tenants is how many ordinary routes stand at any time during the edits.
	Edits, Tenants                     int
	WebSockets, GRPCStreams, Downloads int
}

// Troupe's defaults, which the sandbox would override.
const (
	defaultDriftInterval = time.Minute
	defaultRateLimit     = 20
)

var fullPlan = plan{
	Runs: 5, Repeats: 3, WriteTime: 5 * time.Second, Patience: 20 * time.Minute,
	Services: 15, FirstRoutes: 45, MoreRoutes: 30,
	Reactions:  200,
	SmallFleet: 500, LargeFleet: 5000, Restarts: 3, Interval: defaultDriftInterval,
	Unrelated: 20_000,
	PeerTime:  5 * time.Minute, ChurnTime: 10 * time.Minute,
	RealWriteTime: 15 * time.Second, CrowdRoutes: 1000, CrowdServices: 200, Arrivals: 100, HopRequests: 2000, LoadTime: 20 * time.Second,
	Edits: 1000, Tenants: 50, WebSockets: 80, GRPCStreams: 40, Downloads: 20,
}

var quickPlan = plan{
	Runs: 1, Repeats: 1, WriteTime: time.Second, Patience: 90 * time.Second,
	Services: 2, FirstRoutes: 4, MoreRoutes: 3,
	Reactions:  3,
	SmallFleet: 4, LargeFleet: 44, Restarts: 1, Interval: 2 * time.Second,
	Unrelated: 60,
	PeerTime:  time.Second, ChurnTime: 12 * time.Second,
	RealWriteTime: time.Second, CrowdRoutes: 20, CrowdServices: 20, Arrivals: 3, HopRequests: 10, LoadTime: time.Second,
	Edits: 40, Tenants: 2, WebSockets: 4, GRPCStreams: 2, Downloads: 2,
}
