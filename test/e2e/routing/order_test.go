package routing

import (
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Long enough, most times, for the controller to act on each incomplete state. Nothing is asserted about it.
const pauseBetweenSteps = 300 * time.Millisecond

var lifeCycles = map[string]struct{ create, remove func(*Scenario) }{
	"config": {
		func(s *Scenario) { s.ApplyConfig("defaults", Location) },
		func(s *Scenario) { Delete(s.Fixture, kube.GatewayConfigs, "defaults") },
	},
	"class": {
		func(s *Scenario) { s.ApplyClass() },
		func(s *Scenario) { Delete(s.Fixture, kube.GatewayClasses, s.Namespace) },
	},
	"gateway": {
		func(s *Scenario) { s.ApplyGateway("web", s.OwnClass()) },
		func(s *Scenario) { Delete(s.Fixture, kube.Gateways, "web") },
	},
	"route": {
		func(s *Scenario) { s.RouteTo("shop") },
		func(s *Scenario) { Delete(s.Fixture, kube.HTTPRoutes, "shop") },
	},
	"service": {
		func(s *Scenario) { s.Deploy("shop") },
		func(s *Scenario) { Delete(s.Fixture, kube.Services, "shop") },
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
			s := Shared(t)
			for object := range strings.FieldsSeq(order) {
				lifeCycles[object].create(s)
				time.Sleep(pauseBetweenSteps)
			}
			g := s.Gateway("web")
			s.Route("shop").Await("ResolvedRefs=True")
			g.AwaitAnswer(GET("/shop"), "shop")

			for object := range strings.FieldsSeq(order) {
				lifeCycles[object].remove(s)
				time.Sleep(pauseBetweenSteps)
			}
			AwaitGone(s.Fixture, kube.Gateways, "web")
			AwaitGone(s.Fixture, kube.GatewayClasses, s.Namespace)
			s.Must(Equal("creations", len(g.Creations()), 1))
		})
	}
}

// Among the parallel tests, the namespace would queue for minutes behind those that they leave.
func TestDeletingANamespaceDeletesItsLoadBalancer(t *testing.T) {
	s := Exclusive(t)
	s.ApplyConfig("own", "isPrivate: true")
	g := s.ProgrammedGateway(WithConfig("own"))
	Remove(s.Fixture, kube.Namespaces, s.Namespace)
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0))
}
