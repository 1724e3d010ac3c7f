// Package layer4 tests TCP, UDP and TLS routes on network load balancers.
package layer4

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
