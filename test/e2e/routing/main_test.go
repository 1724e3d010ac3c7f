// Package routing tests where HTTP and gRPC requests go, and the writes that it takes to send them there.
package routing

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
