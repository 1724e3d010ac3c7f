// Package gateways tests the life of a Gateway and its load balancer: classes, configs, adoption, restores and OCI's faults.
package gateways

import (
	"testing"

	. "troupe/test/e2e/support"
)

func TestMain(m *testing.M) { RunDefaultSuite(m) }
