// Package conformance runs the Gateway API's own conformance suite in the sandbox. See docs/conformance.md.
package conformance

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"

	. "troupe/test/e2e/conformance/runner"
	"troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandboxtest.Main(m, "--replicas", "1", "--write-time", "20ms")
}

// TestNative judges Troupe with nothing between OCI and the pods. Its parts share the suite's base objects.
func TestNative(t *testing.T) {
	if *Everything {
		RunReported(t, SetUp(t, WithEverything), "everything")
		return
	}
	s := SetUp(t, func(options *suite.ConformanceOptions) { options.SkipTests = namesOf(exceptions) })
	t.Run("Suite", func(t *testing.T) {
		if report := RunReported(t, s, "native"); report != nil {
			checkDocumentedResult(t, report)
		}
	})

	// The rest is outside the report, so it need not keep to what the class claims.
	s.SupportedFeatures, s.SkipTests = FeaturesOf(Profile), sets.New[string]()
	t.Run("Exceptions", func(t *testing.T) {
		for _, exception := range exceptions {
			RunAlone(t, s, exception.standIn())
		}
	})
	t.Run("Unclaimed", func(t *testing.T) {
		for _, test := range passingUnclaimed {
			RunAlone(t, s, test)
		}
	})
}
