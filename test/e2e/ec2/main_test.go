// Package ec2 tests the EC2 module as a black box, against moto behind the sandbox's layer.
//
// Each test has a namespace and an AWS region to itself, so its times, faults and counts are its own.
package ec2

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	// aWhile is long enough for a wrong call to be made.
	aWhile = DriftInterval + time.Second
	// forever holds an instance in a state until the test shortens the time.
	forever = "1h"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", DriftInterval.String())
	os.Setenv("TROUPE_LEASE_DURATION", "6s")
	os.Setenv("TROUPE_RENEW_DEADLINE", "5s")
	os.Setenv("TROUPE_RETRY_PERIOD", "500ms")
	RunSuite(m, DefaultWriteTime, "--ec2")
}

// regionWithZones is kept for the test that launches into a named zone, at which moto crashes in
// GovCloud and China.
const regionWithZones = "us-west-2"

var (
	regions = strings.Fields(`us-east-1 us-east-2 us-west-1 ca-central-1 ca-west-1 sa-east-1
		eu-west-1 eu-west-2 eu-west-3 eu-central-1 eu-central-2 eu-north-1 eu-south-1 eu-south-2 af-south-1 il-central-1
		me-south-1 me-central-1 ap-south-1 ap-south-2 ap-east-1 ap-northeast-1 ap-northeast-2 ap-northeast-3
		ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5
		us-gov-east-1 us-gov-west-1 cn-north-1 cn-northwest-1`)
	regionsTaken atomic.Int32
)

type scenario struct {
	*Scenario
	region string
}

// takeRegion is called before a test turns parallel, so that it gets the same region in every run.
func takeRegion(t *testing.T) string {
	taken := int(regionsTaken.Add(1))
	if taken > len(regions) {
		t.Fatal("moto has no region left for this test")
	}
	return regions[taken-1]
}

func shared(t *testing.T) *scenario { return sharedIn(t, takeRegion(t)) }

func sharedIn(t *testing.T, region string) *scenario { return inRegion(Shared(t), region) }

func exclusive(t *testing.T) *scenario { return inRegion(Exclusive(t), takeRegion(t)) }

func inRegion(base *Scenario, region string) *scenario {
	s := &scenario{base, region}
	s.Cleanup(func() {
		if s.Failed() {
			s.logEvidence()
		}
		s.mend()
		s.configure(ec2.Behaviour{StopTime: "0s"})
		// Sooner than the namespace would, since checking them takes moto's time from the other tests.
		for _, object := range List(s.Fixture, kube.Ec2Instances, "") {
			_ = kube.Ec2Instances.In(s.Kube, s.Namespace).Delete(s.Ctx, object.Name)
		}
	})
	return s
}

func (s *scenario) logEvidence() {
	for _, call := range Last(15, s.calls("")) {
		s.Log(call.Time.Format(time.StampMilli), call.Caller, call.Action, call.Status, call.Code)
	}
	for _, object := range List(s.Fixture, kube.Ec2Instances, "") {
		s.Logf("%s: %+v", object.Name, object.Status)
	}
}
