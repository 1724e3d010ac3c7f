// Package upgrade tests that this release carries on, under requests, from what each earlier one stored and programmed.
//
// Each folder of testdata/releases was recorded from that release, and never changes. CONTRIBUTING.md says how
// to record another.
package upgrade

import (
	"flag"
	"testing"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const gatewayName = "edge"

var recordTo = flag.String("record", "", "record the controller in build/ to this folder, in place of the test")

func TestMain(m *testing.M) {
	Main(m, "--fallback", "--ec2", "--take-over", "--write-time", "200ms")
}

// sites has what each recorded site answers, by its namespace.
var sites = map[string]recording.Answers{
	"store": {
		"http://store.example.com/":          "front",
		"https://store.example.com/cart/7":   "cart",
		"https://store.example.com/basket/7": "cart",
		"http://store.example.com/basket":    "cart",
		"http://other.example.com/":          "404",
	},
	"depot":  {"http://depot.example.com/stock": "stock", "http://depot.example.com/": "502"},
	"arcade": {"http://arcade.example.com:7000/": "lobby", "udp://arcade.example.com:7001": "arena"},
	"radio":  {"http://live.example.com/": "site", "https://live.example.com/": "stream"},
}

// system is the fixture for the controller's own namespace.
func system(t *testing.T) *recording.Site { return recording.NewSite(t, control.Namespace) }

func forEachReplica(f *Fixture, action func(name string) error) {
	for _, replica := range Fetch(f, f.Sandbox.Replicas) {
		f.Must(action(replica.Name))
	}
}

func proxyAddresses(f *Fixture) (addresses []string) {
	for _, pod := range List(f, kube.Pods, control.FallbackPods) {
		if pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready {
			addresses = append(addresses, pod.Status.PodIP)
		}
	}
	return addresses
}
