// Package operations tests what an operator handles: credentials, logs, metrics and the console's API and terminal.
package operations

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
