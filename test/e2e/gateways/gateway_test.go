package gateways

import (
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestGatewayGetsALoadBalancer(t *testing.T) {
	s := Shared(t)
	g := s.ProgrammedGateway()
	g.Await("Accepted=True/Accepted")
	for _, want := range []string{"Accepted=True", "ResolvedRefs=True", "Programmed=True"} {
		g.Listener("http").Await(want)
	}
	g.AwaitAttachedRoutes("http", 0)
	g.ExpectAnswer(GET("/"), BadGateway)

	lb := g.LoadBalancer()
	s.Must(Equal("address", g.Host(), *lb.IpAddresses[0].IpAddress))
	s.Must(Equal("owner tag", lb.FreeformTags[OwnerTag], g.UID))
	s.Must(Equal("private", *lb.IsPrivate, false))
	s.Must(Equal("bandwidth", Bandwidth(lb), "10-100"))
	s.Must(Equal("finalizers", g.Object().Finalizers, []string{LoadBalancerKey}))
	s.Must(Equal("creations", len(g.Creations()), 1))
	for _, name := range ChildNames(lb) {
		s.Must(Expect(strings.HasPrefix(name, OurPrefix), "%s lacks our prefix", name))
	}
}

func TestListenersFollowTheSpec(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	g.AwaitAttachedRoutes("http", 1)

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		s.ProgrammedGateway(Listeners(HTTPListener("http", 80), HTTPListener("extra", 8080)))
		g.AwaitAnswer(GET("/shop").OnPort(8080), "shop")
		g.AwaitAttachedRoutes("extra", 1)

		s.ProgrammedGateway(Listeners(HTTPListener("http", 80), HTTPListener("extra", 9090)))
		g.AwaitAnswer(GET("/shop").OnPort(9090), "shop")
		g.AwaitAnswer(GET("/shop").OnPort(8080), Closed)

		s.ProgrammedGateway()
		g.AwaitIdle()
	})
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80}))
	s.Must(Equal("policies", len(g.LoadBalancer().RoutingPolicies), 1))
	s.Must(Equal("listener statuses", len(g.Object().Status.Listeners), 1))
}

func TestUnsupportedListenerHurtsOnlyItself(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	g := s.ApplyGateway("web", Listeners(
		HTTPListener("http", 80),
		"{name: dns, protocol: UDP, port: 53}",
		HTTPListener("odd", 81, "allowedRoutes: {kinds: [{kind: PigeonRoute}]}"),
	))
	s.RouteTo("shop").Await("Programmed=True")
	g.Listener("dns").Await("Accepted=False/UnsupportedProtocol")
	g.Listener("odd").Await("ResolvedRefs=False/InvalidRouteKinds")
	g.AwaitAttachedRoutes("odd", 0)
	g.ExpectAnswer(GET("/shop"), "shop")
	g.ExpectAnswer(GET("/").OnPort(53), Closed)
}

func TestDeletingAGatewayDeletesItsLoadBalancer(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0))
	g.ExpectAnswer(GET("/shop"), Closed)
	s.Eventually(func() error {
		_, left := s.Route("shop").Read()
		return Expect(!meta.IsStatusConditionTrue(left, "Programmed"), "the route still claims to be programmed")
	})
}

func TestRetainKeepsAnEmptyLoadBalancer(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.ApplyConfig("keep", "deletionPolicy: Retain")
	id := s.ProgrammedGateway(WithConfig("keep")).LoadBalancerID()
	s.RouteTo("shop").Await("Programmed=True")

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", ChildNames(s.LoadBalancer(id)), nil))
	s.AtConsole(http.MethodDelete, "/loadBalancers/"+id, "")
}

func TestGatewayCanBeDeletedAfterItsClassAndConfig(t *testing.T) {
	s := Exclusive(t)
	s.ApplyConfig("defaults", Location)
	s.ApplyClass()
	g := s.ProgrammedGateway(s.OwnClass())

	// With the replicas down, nothing but the Gateway itself can remember the load balancer.
	s.StopReplicas()
	Remove(s.Fixture, kube.GatewayConfigs, "defaults")
	Patch(s.Fixture, kube.GatewayClasses, s.Namespace, "metadata: {finalizers: null}")
	Remove(s.Fixture, kube.GatewayClasses, s.Namespace)
	Delete(s.Fixture, kube.Gateways, "web")
	s.StartReplicas()

	AwaitGone(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.LoadBalancersTagged(g.UID)), 0))
}

func TestLosingItsConfigDoesNotStopAGatewayServing(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.ApplyConfig("own", "maximumBandwidthInMbps: 50")
	g := s.ProgrammedGateway(WithConfig("own"))
	s.RouteTo("shop").Await("Programmed=True")

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		Remove(s.Fixture, kube.GatewayConfigs, "own")
		g.Await("Accepted=False/InvalidParameters")
		s.ApplyConfig("own", "maximumBandwidthInMbps: 60")
		g.AwaitBandwidth("10-60")
	})
}

func TestRecreatedGatewayInheritsNothing(t *testing.T) {
	s := Shared(t)
	old := s.ProgrammedGateway(Listeners(HTTPListener("old", 8080)))
	oldID := old.LoadBalancerID()
	Remove(s.Fixture, kube.Gateways, "web")

	g := s.ProgrammedGateway()
	s.Must(Expect(g.LoadBalancerID() != oldID, "the new Gateway has the old load balancer"))
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80}))
}
