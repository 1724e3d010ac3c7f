// Package takeover tests, as a black box, that Troupe replaces gemyago/oke-gateway-api on a live load balancer.
//
// Each folder of testdata is what v0.8.0 of that controller left in the emulator and the API server. OCI's names
// hold the namespace, so a recording is replayed by one test only. The tests run one at a time, since an old
// controller anywhere in the cluster holds every takeover.
package takeover

import (
	"testing"
	"time"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	ourGroup   = "oke-gateway-api.jenyay.io"
	oldGroup   = "oke-gateway-api.gemyago.github.io"
	gatewayAPI = "gateway.networking.k8s.io/v1"
	// gatewayName is that of the one Gateway in each recording.
	gatewayName = "edge"
	writeTime   = 10 * time.Millisecond
)

func TestMain(m *testing.M) {
	Main(m, "--replicas", "0", "--write-time", writeTime.String())
}
