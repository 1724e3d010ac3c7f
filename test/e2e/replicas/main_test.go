// Package replicas tests leader election, failover and the replicas' watches.
package replicas

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
