// Package e2e tests the controller as a black box, in the sandbox: objects in; status, OCI writes and traffic out.
//
// A test that calls shared runs beside others, and aims its faults at its own objects. One that calls
// exclusive has the replicas to itself. Tests wait for conditions and assert counts, never times.
package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	driftInterval    = 2 * time.Second
	defaultWriteTime = 100 * time.Millisecond
	leaseDuration    = 8 * time.Second
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", driftInterval.String())
	os.Setenv("TROUPE_LEASE_DURATION", leaseDuration.String())
	os.Setenv("TROUPE_RENEW_DEADLINE", "6s")
	os.Setenv("TROUPE_RETRY_PERIOD", "1s")
	os.Setenv("TROUPE_WATCH_TIMEOUT", "3s")
	Main(m, "--write-time", defaultWriteTime.String())
}

// scenario is one test's namespace. When the test ends, its Gateways must be deletable and leave nothing in OCI.
type scenario struct {
	*Fixture
	gatewayUIDs []string
	// class and controllerName are the sandbox's, unless the test runs a controller of its own.
	class, controllerName string
}

func shared(t *testing.T) *scenario {
	t.Parallel()
	return newScenario(t)
}

// exclusive relies on Go running the parallel tests only after all the others.
func exclusive(t *testing.T) *scenario {
	s := newScenario(t)
	t.Cleanup(func() {
		s.Must(s.Sandbox.ClearFaults())
		s.Must(s.Sandbox.SetWriteTime(defaultWriteTime))
		s.startReplicas()
		s.awaitReplicasReady()
	})
	return s
}

func newScenario(t *testing.T) *scenario {
	s := &scenario{Fixture: New(t), class: control.Class, controllerName: control.ControllerName}
	t.Cleanup(func() {
		if t.Failed() {
			s.logEvidence()
		}
		s.removeGateways()
	})
	return s
}

func (s *scenario) removeGateways() {
	gateways := List(s.Fixture, kube.Gateways, "")
	for _, gateway := range gateways {
		Delete(s.Fixture, kube.Gateways, gateway.Name)
	}
	if s.Failed() {
		return
	}
	for _, gateway := range gateways {
		AwaitGone(s.Fixture, kube.Gateways, gateway.Name)
	}
	for _, uid := range s.gatewayUIDs {
		s.Must(Equal("load balancers left by Gateway "+uid, len(s.loadBalancersTagged(uid))+len(s.networkBalancersTagged(uid)), 0))
	}
}

// logEvidence shows the last lines that the replicas have logged about this test.
func (s *scenario) logEvidence() {
	for _, replica := range Fetch(s.Fixture, s.Sandbox.Replicas) {
		log, _ := s.Sandbox.Log(replica.Name)
		s.logTail(replica.Name, filter(strings.Split(log, "\n"), func(line string) bool { return strings.Contains(line, s.Namespace) }))
	}
}

func (s *scenario) logTail(name string, lines []string) {
	s.Logf("%s logged:\n%s", name, strings.Join(lines[max(0, len(lines)-10):], "\n"))
}

// filter keeps the items that pass the test.
func filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}
