package support

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Release parses manifests of the Gateway API.
func (s *Scenario) Release(manifests func() (string, error)) []*unstructured.Unstructured {
	s.Helper()
	all, err := kube.Parse(Fetch(s.Fixture, manifests))
	s.Must(err)
	return all
}

// InstallRelease waits for the release's own admission policy, since that of a newer one refuses its CRDs.
func (s *Scenario) InstallRelease(manifests func() (string, error)) {
	s.Helper()
	objects := s.Release(manifests)
	s.Must(cluster.InstallRest(s.Ctx, s.Kube, "", objects))
	s.Eventually(func() error { return cluster.InstallCRDs(s.Ctx, s.Kube, objects) })
}

// AdmitAnyRelease lifts the standard channel's admission policy, which refuses older and experimental CRDs.
func (s *Scenario) AdmitAnyRelease() {
	s.Helper()
	Remove(s.Fixture, kube.AdmissionPolicyBindings, "safe-upgrades.gateway.networking.k8s.io")
}
