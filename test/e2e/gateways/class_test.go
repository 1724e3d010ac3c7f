package gateways

import (
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const classFinalizer = "gateway-exists-finalizer.gateway.networking.k8s.io"

func awaitClassFinalizers(s *Scenario, want ...string) {
	s.Helper()
	s.Eventually(func() error {
		return Equal("the class's finalizers", Get(s.Fixture, kube.GatewayClasses, s.Namespace).Finalizers, want)
	})
}

func TestClassIsHeldOnlyWhileUsed(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("defaults", Location)
	s.ApplyClass().Await("Accepted=True/Accepted")
	s.Config("defaults").Await("Accepted=True")
	awaitClassFinalizers(s)

	s.ProgrammedGateway(s.OwnClass())
	awaitClassFinalizers(s, classFinalizer)
	Remove(s.Fixture, kube.Gateways, "web")
	awaitClassFinalizers(s)
}

func TestOtherControllersObjectsAreIgnored(t *testing.T) {
	s := Shared(t)
	s.ApplyClass("controllerName: example.com/other")
	foreign := s.ApplyGateway("foreign", s.OwnClass())
	s.ApplyRoute("foreign", "parentRefs: [{name: foreign}]")

	// By the time that later objects are served, the earlier ones have been seen.
	s.ServingGateway("shop").AwaitIdle()
	for _, path := range []string{"/gatewayclasses/" + s.Namespace, s.Namespace + "/gateways/foreign", s.Namespace + "/httproutes/foreign"} {
		s.Must(Equal("writes to "+path, s.KubernetesWrites(time.Time{}, path), nil))
	}
	s.Must(Equal("creations", len(foreign.Creations()), 0))
}

func TestClassWaitsForItsConfig(t *testing.T) {
	s := Shared(t)
	class := s.ApplyClass()
	g := s.ApplyGateway("web", s.OwnClass())
	class.Await("Accepted=False/InvalidParameters", "defaults")
	g.Await("Accepted=False/InvalidParameters")

	s.ApplyConfig("defaults", Location)
	class.Await("Accepted=True")
	g.Await("Programmed=True")
}

func TestGatewayOverridesItsClassFieldByField(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("defaults", Location, "minimumBandwidthInMbps: 30", "maximumBandwidthInMbps: 300")
	s.ApplyConfig("own", "maximumBandwidthInMbps: 500")
	s.ApplyClass()
	g := s.ProgrammedGateway(s.OwnClass(), WithConfig("own"))
	g.AwaitBandwidth("30-500")

	Patch(s.Fixture, kube.GatewayConfigs, "defaults", "spec: {minimumBandwidthInMbps: 40}")
	g.AwaitBandwidth("40-500")
}

func TestClassCanForbidOverrides(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("defaults", Location, "allowOverrides: false")
	s.ApplyConfig("own", "maximumBandwidthInMbps: 8000", "allowOverrides: true")
	class := s.ApplyClass()
	g := s.ApplyGateway("web", s.OwnClass(), WithConfig("own"))
	g.Await("Accepted=False/InvalidParameters")
	class.Await("Accepted=True")
	s.Must(Equal("creations", len(g.Creations()), 0))

	s.ProgrammedGateway(s.OwnClass())
}
