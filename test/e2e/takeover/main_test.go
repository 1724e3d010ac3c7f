// Package takeover tests, as a black box, that Troupe replaces gemyago/oke-gateway-api on a live load balancer.
//
// Each folder of testdata is what v0.8.0 of that controller left in the emulator and the API server. OCI's names
// hold the namespace, so a recording is replayed by one test only. The tests run one at a time, since an old
// controller anywhere in the cluster holds every takeover.
package takeover

import (
	"testing"
	"time"

	"troupe/test/e2e/support/recording"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	ourGroup   = "oke-gateway-api.jenyay.io"
	oldGroup   = "oke-gateway-api.gemyago.github.io"
	badGateway = "502"
	gatewayAPI = "gateway.networking.k8s.io/v1"
	// gatewayName is that of the one Gateway in each recording.
	gatewayName = "edge"
	writeTime   = 10 * time.Millisecond
)

func TestMain(m *testing.M) {
	Main(m, "--replicas", "0", "--write-time", writeTime.String())
}

type (
	site    struct{ *recording.Site }
	answers = recording.Answers
	fields  = recording.Fields
)

func replay(t *testing.T, name string) *site { return &site{recording.Replay(t, "testdata/"+name)} }

// underLoad sends the requests while the action runs.
func (s *site) underLoad(wanted answers, action func()) {
	s.Helper()
	end := s.Load(wanted)
	// Each state that the load balancer passes through then lasts for several requests.
	s.Must(s.Sandbox.SetWriteTime(100 * time.Millisecond))
	defer func() { s.Must(s.Sandbox.SetWriteTime(writeTime)) }()
	action()
	end()
}
