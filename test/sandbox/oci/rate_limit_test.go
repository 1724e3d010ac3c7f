package oci_test

import (
	"testing"

	"troupe/test/sandbox/oci"
)

func TestRateLimitThrottlesBothAPIsAndSparesTheConsole(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	c := n.cloud
	c.id = c.create(basicLoadBalancer())
	succeed(t, c.SetRateLimit(oci.RateLimit{PerSecond: 1e-6, Burst: 2}))
	c.get()
	n.get()
	wantRefusal(t, errorOf(c.tryAddSet("a")), 429, "TooManyRequests")
	wantRefusal(t, errorOf(n.tryAddSet("a")), 429, "TooManyRequests")
	wantEqual(t, "recorded status", c.lastWrite().Status, 429)
	wantEqual(t, "status at the console", c.atConsole("POST ~/backendSets", setJSON("mine", "")), 204)

	succeed(t, c.SetRateLimit(oci.RateLimit{}))
	succeed(t, errorOf(c.tryAddSet("a")))
	wantEqual(t, "a negative rate is refused", c.SetRateLimit(oci.RateLimit{PerSecond: -1}) != nil, true)
}

func TestRateLimitRefills(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.SetRateLimit(oci.RateLimit{PerSecond: 10, Burst: 1}))
	c.get()
	eventually(t, "a second request is let through", func() bool { return errorOf(c.tryAddSet("a")) == nil })
}
