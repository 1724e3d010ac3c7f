// Package tls tests HTTPS listeners and TLS to backends.
package tls

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
