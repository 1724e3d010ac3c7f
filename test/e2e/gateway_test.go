package e2e

import (
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestGatewayGetsALoadBalancer(t *testing.T) {
	s := shared(t)
	g := s.programmedGateway()
	g.await("Accepted=True/Accepted")
	for _, want := range []string{"Accepted=True", "ResolvedRefs=True", "Programmed=True"} {
		g.listener("http").await(want)
	}
	g.awaitAttachedRoutes("http", 0)
	g.expectAnswer(get("/"), badGateway)

	lb := g.loadBalancer()
	s.Must(Equal("address", g.host(), *lb.IpAddresses[0].IpAddress))
	s.Must(Equal("owner tag", lb.FreeformTags[ownerTag], g.uid))
	s.Must(Equal("private", *lb.IsPrivate, false))
	s.Must(Equal("bandwidth", bandwidth(lb), "10-100"))
	s.Must(Equal("finalizers", g.object().Finalizers, []string{loadBalancerKey}))
	s.Must(Equal("creations", len(g.creations()), 1))
	for _, name := range childNames(lb) {
		s.Must(Expect(strings.HasPrefix(name, ourPrefix), "%s lacks our prefix", name))
	}
}

func TestListenersFollowTheSpec(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	g.awaitAttachedRoutes("http", 1)

	g.underLoad(get("/shop"), []string{"shop"}, func() {
		s.programmedGateway(listeners(httpListener("http", 80), httpListener("extra", 8080)))
		g.awaitAnswer(get("/shop").onPort(8080), "shop")
		g.awaitAttachedRoutes("extra", 1)

		s.programmedGateway(listeners(httpListener("http", 80), httpListener("extra", 9090)))
		g.awaitAnswer(get("/shop").onPort(9090), "shop")
		g.awaitAnswer(get("/shop").onPort(8080), closed)

		s.programmedGateway()
		g.awaitIdle()
	})
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80}))
	s.Must(Equal("policies", len(g.loadBalancer().RoutingPolicies), 1))
	s.Must(Equal("listener statuses", len(g.object().Status.Listeners), 1))
}

func TestUnsupportedListenerHurtsOnlyItself(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.applyGateway("web", listeners(
		httpListener("http", 80),
		"{name: dns, protocol: UDP, port: 53}",
		httpListener("odd", 81, "allowedRoutes: {kinds: [{kind: PigeonRoute}]}"),
	))
	s.routeTo("shop").await("Programmed=True")
	g.listener("dns").await("Accepted=False/UnsupportedProtocol")
	g.listener("odd").await("ResolvedRefs=False/InvalidRouteKinds")
	g.awaitAttachedRoutes("odd", 0)
	g.expectAnswer(get("/shop"), "shop")
	g.expectAnswer(get("/").onPort(53), closed)
}

func TestDeletingAGatewayDeletesItsLoadBalancer(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0))
	g.expectAnswer(get("/shop"), closed)
	s.Eventually(func() error {
		_, left := s.route("shop").read()
		return Expect(!meta.IsStatusConditionTrue(left, "Programmed"), "the route still claims to be programmed")
	})
}

func TestRetainKeepsAnEmptyLoadBalancer(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.applyConfig("keep", "deletionPolicy: Retain")
	id := s.programmedGateway(withConfig("keep")).loadBalancerID()
	s.routeTo("shop").await("Programmed=True")

	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", childNames(s.LoadBalancer(id)), nil))
	s.AtConsole(http.MethodDelete, "/loadBalancers/"+id, "")
}

func TestGatewayCanBeDeletedAfterItsClassAndConfig(t *testing.T) {
	s := exclusive(t)
	s.applyConfig("defaults", location)
	s.applyClass()
	g := s.programmedGateway(s.ownClass())

	// With the replicas down, nothing but the Gateway itself can remember the load balancer.
	s.stopReplicas()
	Remove(s.Fixture, kube.GatewayConfigs, "defaults")
	Patch(s.Fixture, kube.GatewayClasses, s.Namespace, "metadata: {finalizers: null}")
	Remove(s.Fixture, kube.GatewayClasses, s.Namespace)
	Delete(s.Fixture, kube.Gateways, "web")
	s.startReplicas()

	AwaitGone(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("load balancers", len(s.loadBalancersTagged(g.uid)), 0))
}

func TestLosingItsConfigDoesNotStopAGatewayServing(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.applyConfig("own", "maximumBandwidthInMbps: 50")
	g := s.programmedGateway(withConfig("own"))
	s.routeTo("shop").await("Programmed=True")

	g.underLoad(get("/shop"), []string{"shop"}, func() {
		Remove(s.Fixture, kube.GatewayConfigs, "own")
		g.await("Accepted=False/InvalidParameters")
		s.applyConfig("own", "maximumBandwidthInMbps: 60")
		g.awaitBandwidth("10-60")
	})
}

func TestRecreatedGatewayInheritsNothing(t *testing.T) {
	s := shared(t)
	old := s.programmedGateway(listeners(httpListener("old", 8080)))
	oldID := old.loadBalancerID()
	Remove(s.Fixture, kube.Gateways, "web")

	g := s.programmedGateway()
	s.Must(Expect(g.loadBalancerID() != oldID, "the new Gateway has the old load balancer"))
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80}))
}
