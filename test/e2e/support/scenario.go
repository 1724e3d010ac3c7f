// Package support is what the end-to-end suites share. They test the controller as a black box, in the
// sandbox: objects in; status, OCI writes and traffic out.
//
// A test that calls Shared runs beside others, and aims its faults at its own objects. One that calls
// Exclusive has the replicas to itself. Tests wait for conditions and assert counts, never times.
package support

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	DriftInterval    = 2 * time.Second
	DefaultWriteTime = 100 * time.Millisecond
	LeaseDuration    = 8 * time.Second
)

// suiteWriteTime is what an exclusive test puts back.
var suiteWriteTime time.Duration

// RunSuite is the body of a TestMain. It takes how long an OCI write lasts, and further flags of the sandbox.
func RunSuite(m *testing.M, writeTime time.Duration, flags ...string) {
	suiteWriteTime = writeTime
	Main(m, append(flags, "--write-time", writeTime.String())...)
}

// RunDefaultSuite is RunSuite with two replicas that soon notice drift, or each other's end.
func RunDefaultSuite(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", DriftInterval.String())
	os.Setenv("TROUPE_LEASE_DURATION", LeaseDuration.String())
	os.Setenv("TROUPE_RENEW_DEADLINE", "6s")
	os.Setenv("TROUPE_RETRY_PERIOD", "1s")
	os.Setenv("TROUPE_WATCH_TIMEOUT", "3s")
	RunSuite(m, DefaultWriteTime)
}

// Scenario is one test's namespace. When the test ends, its Gateways must be deletable and leave nothing in OCI.
type Scenario struct {
	*Fixture
	GatewayUIDs []string
	// Class and ControllerName are the sandbox's, unless the test runs a controller of its own.
	Class, ControllerName string
}

// Shared begins a test that runs beside others.
func Shared(t *testing.T) *Scenario {
	t.Parallel()
	return newScenario(t)
}

// Exclusive begins a test that may disturb the controller and the cloud. It relies on Go running the
// parallel tests only after all the others.
func Exclusive(t *testing.T) *Scenario {
	s := newScenario(t)
	t.Cleanup(func() {
		s.Must(s.Sandbox.ClearFaults())
		s.Must(s.Sandbox.SetWriteTime(suiteWriteTime))
		s.StartReplicas()
		s.AwaitReplicasReady()
	})
	return s
}

func newScenario(t *testing.T) *Scenario {
	s := &Scenario{Fixture: New(t), Class: control.Class, ControllerName: control.ControllerName}
	t.Cleanup(func() {
		if t.Failed() {
			s.logEvidence()
		}
		s.removeGateways()
	})
	return s
}

func (s *Scenario) removeGateways() {
	gateways, err := kube.Gateways.In(s.Kube, s.Namespace).List(s.Ctx, "")
	if apierrors.IsNotFound(err) { // A test has removed the Gateway API.
		return
	}
	s.Must(err)
	for _, gateway := range gateways {
		Delete(s.Fixture, kube.Gateways, gateway.Name)
	}
	if s.Failed() {
		return
	}
	for _, gateway := range gateways {
		AwaitGone(s.Fixture, kube.Gateways, gateway.Name)
	}
	for _, uid := range s.GatewayUIDs {
		s.Must(Equal("load balancers left by Gateway "+uid, len(s.LoadBalancersTagged(uid))+len(s.NetworkBalancersTagged(uid)), 0))
	}
}

// logEvidence shows the last lines that the replicas have logged about this test.
func (s *Scenario) logEvidence() {
	for _, replica := range Fetch(s.Fixture, s.Sandbox.Replicas) {
		log, _ := s.Sandbox.Log(replica.Name)
		s.logTail(replica.Name, Filter(strings.Split(log, "\n"), func(line string) bool { return strings.Contains(line, s.Namespace) }))
	}
}

func (s *Scenario) logTail(name string, lines []string) {
	s.Logf("%s logged:\n%s", name, strings.Join(Last(10, lines), "\n"))
}

// Filter keeps the items that pass the test.
func Filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// Last keeps that many items at the end.
func Last[T any](count int, items []T) []T { return items[max(0, len(items)-count):] }
