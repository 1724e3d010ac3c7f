package support

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

// System is the test's view of the namespace that the proxy runs in.
func (s *Scenario) System() *Fixture {
	view := *s.Fixture
	view.Namespace = control.Namespace
	return &view
}

// SetProxyCrashed holds every Pod of the proxy down, or lets them start, and waits until their status shows it.
func (s *Scenario) SetProxyCrashed(isCrashed bool) {
	s.Helper()
	system := s.System()
	pods := List(system, kube.Pods, control.FallbackPods)
	for _, pod := range pods {
		Patch(system, kube.Pods, pod.Name, fmt.Sprintf(`metadata: {annotations: {%s: "%v"}}`, node.CrashedAnnotation, isCrashed))
	}
	for _, pod := range pods {
		s.Eventually(func() error {
			return Equal("readiness of "+pod.Name, node.HasCondition(Get(system, kube.Pods, pod.Name), corev1.PodReady), !isCrashed)
		})
	}
}
