package e2e

import (
	"testing"
	"time"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const classFinalizer = "gateway-exists-finalizer.gateway.networking.k8s.io"

func (s *scenario) awaitClassFinalizers(want ...string) {
	s.Helper()
	s.Eventually(func() error {
		return Equal("the class's finalizers", Get(s.Fixture, kube.GatewayClasses, s.Namespace).Finalizers, want)
	})
}

func TestClassIsHeldOnlyWhileUsed(t *testing.T) {
	s := shared(t)
	s.applyConfig("defaults", location)
	s.applyClass().await("Accepted=True/Accepted")
	s.config("defaults").await("Accepted=True")
	s.awaitClassFinalizers()

	s.programmedGateway(s.ownClass())
	s.awaitClassFinalizers(classFinalizer)
	Remove(s.Fixture, kube.Gateways, "web")
	s.awaitClassFinalizers()
}

func TestOtherControllersObjectsAreIgnored(t *testing.T) {
	s := shared(t)
	s.applyClass("controllerName: example.com/other")
	foreign := s.applyGateway("foreign", s.ownClass())
	s.applyRoute("foreign", "parentRefs: [{name: foreign}]")

	// By the time that later objects are served, the earlier ones have been seen.
	s.servingGateway("shop").awaitIdle()
	for _, path := range []string{"/gatewayclasses/" + s.Namespace, s.Namespace + "/gateways/foreign", s.Namespace + "/httproutes/foreign"} {
		s.Must(Equal("writes to "+path, s.kubernetesWrites(time.Time{}, path), nil))
	}
	s.Must(Equal("creations", len(foreign.creations()), 0))
}

func TestClassWaitsForItsConfig(t *testing.T) {
	s := shared(t)
	class := s.applyClass()
	g := s.applyGateway("web", s.ownClass())
	class.await("Accepted=False/InvalidParameters", "defaults")
	g.await("Accepted=False/InvalidParameters")

	s.applyConfig("defaults", location)
	class.await("Accepted=True")
	g.await("Programmed=True")
}

func TestGatewayOverridesItsClassFieldByField(t *testing.T) {
	s := shared(t)
	s.applyConfig("defaults", location, "minimumBandwidthInMbps: 30", "maximumBandwidthInMbps: 300")
	s.applyConfig("own", "maximumBandwidthInMbps: 500")
	s.applyClass()
	g := s.programmedGateway(s.ownClass(), withConfig("own"))
	g.awaitBandwidth("30-500")

	Patch(s.Fixture, kube.GatewayConfigs, "defaults", "spec: {minimumBandwidthInMbps: 40}")
	g.awaitBandwidth("40-500")
}

func TestClassCanForbidOverrides(t *testing.T) {
	s := shared(t)
	s.applyConfig("defaults", location, "allowOverrides: false")
	s.applyConfig("own", "maximumBandwidthInMbps: 8000", "allowOverrides: true")
	class := s.applyClass()
	g := s.applyGateway("web", s.ownClass(), withConfig("own"))
	g.await("Accepted=False/InvalidParameters")
	class.await("Accepted=True")
	s.Must(Equal("creations", len(g.creations()), 0))

	s.programmedGateway(s.ownClass())
}
