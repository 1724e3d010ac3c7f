package e2e

import (
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Long enough, most times, for the controller to act on each incomplete state. Nothing is asserted about it.
const pauseBetweenSteps = 300 * time.Millisecond

var lifeCycles = map[string]struct{ create, remove func(*scenario) }{
	"config": {
		func(s *scenario) { s.applyConfig("defaults", location) },
		func(s *scenario) { Delete(s.Fixture, kube.GatewayConfigs, "defaults") },
	},
	"class": {
		func(s *scenario) { s.applyClass() },
		func(s *scenario) { Delete(s.Fixture, kube.GatewayClasses, s.Namespace) },
	},
	"gateway": {
		func(s *scenario) { s.applyGateway("web", s.ownClass()) },
		func(s *scenario) { Delete(s.Fixture, kube.Gateways, "web") },
	},
	"route": {
		func(s *scenario) { s.routeTo("shop") },
		func(s *scenario) { Delete(s.Fixture, kube.HTTPRoutes, "shop") },
	},
	"service": {
		func(s *scenario) { s.Deploy("shop") },
		func(s *scenario) { Delete(s.Fixture, kube.Services, "shop") },
	},
}

func TestObjectsComeAndGoInAnyOrder(t *testing.T) {
	t.Parallel()
	// Each object comes first once and last once, and each pair comes in both orders.
	for _, order := range []string{
		"config class gateway route service",
		"service route gateway class config",
		"route config service gateway class",
		"gateway service class config route",
		"class service config route gateway",
	} {
		t.Run(order, func(t *testing.T) {
			s := shared(t)
			for object := range strings.FieldsSeq(order) {
				lifeCycles[object].create(s)
				time.Sleep(pauseBetweenSteps)
			}
			g := s.gateway("web")
			s.route("shop").await("ResolvedRefs=True")
			g.awaitAnswer(get("/shop"), "shop")

			for object := range strings.FieldsSeq(order) {
				lifeCycles[object].remove(s)
				time.Sleep(pauseBetweenSteps)
			}
			AwaitGone(s.Fixture, kube.Gateways, "web")
			AwaitGone(s.Fixture, kube.GatewayClasses, s.Namespace)
			s.Must(Equal("creations", len(g.creations()), 1))
		})
	}
}

// Among the parallel tests, the namespace would queue for minutes behind those that they leave.
func TestDeletingANamespaceDeletesItsLoadBalancer(t *testing.T) {
	s := exclusive(t)
	s.applyConfig("own", "isPrivate: true")
	g := s.programmedGateway(withConfig("own"))
	Remove(s.Fixture, kube.Namespaces, s.Namespace)
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0))
}
