package gateways

import (
	"fmt"
	"net/http"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestOtherPeoplesListenersSurviveEverything(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "legacy")
	id := s.CreateLoadBalancer()
	s.AddListener(id, "theirs", 8000, "legacy")
	theirs := ChildNames(s.LoadBalancer(id))

	g := s.Adopt(id)
	g.UnderLoad(GET("/").OnPort(8000), []string{"legacy"}, func() {
		s.RouteTo("shop").Await("Programmed=True")
		g.ExpectAnswer(GET("/shop"), "shop")
		g.AwaitIdle()
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("children", ChildNames(s.LoadBalancer(id)), theirs))
	s.Must(Equal("creations", len(g.Creations()), 0))
}

func TestPortThatSomeoneElseUsesIsNotTaken(t *testing.T) {
	s := Shared(t)
	s.Deploy("legacy")
	id := s.CreateLoadBalancer()
	s.AddListener(id, "theirs", 80, "legacy")
	s.ApplyConfig("adopted", "loadBalancerId: "+id)

	g := s.ApplyGateway("web", WithConfig("adopted"))
	g.Listener("http").Await("Programmed=False")
	g.Address = *s.LoadBalancer(id).IpAddresses[0].IpAddress
	s.Consistently(DriftInterval, func() error { return g.Answers(GET("/"), "legacy") })
}

func TestAdoptedSettingsChangeOnlyIfTheConfigSetsThem(t *testing.T) {
	s := Shared(t)
	id := s.CreateLoadBalancer()
	s.AtConsole(http.MethodPut, "/loadBalancers/"+id+"/networkSecurityGroups", fmt.Sprintf("networkSecurityGroupIds: [%s]", GroupA))
	g := s.Adopt(id)
	g.AwaitIdle()
	g.AwaitBandwidth("20-200")
	awaitSecurityGroups(g, GroupA)

	Patch(s.Fixture, kube.GatewayConfigs, "adopted", fmt.Sprintf("spec: {maximumBandwidthInMbps: 300, networkSecurityGroupIds: [%s]}", GroupB))
	g.AwaitBandwidth("20-300")
	awaitSecurityGroups(g, GroupB)
}

func TestAdoptingAMissingLoadBalancerSaysSo(t *testing.T) {
	s := Shared(t)
	s.ApplyConfig("adopted", "loadBalancerId: ocid1.loadbalancer.oc1..missing")
	g := s.ApplyGateway("web", WithConfig("adopted"))
	g.Await("Programmed=False", "NotAuthorizedOrNotFound")
	g.Await("Accepted=True")
	s.Must(Equal("creations", len(g.Creations()), 0))
}

func TestGatewaysCanShareALoadBalancer(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	g := s.Adopt(s.CreateLoadBalancer())
	s.ApplyGateway("second", WithConfig("adopted"), Listeners(HTTPListener("http", 8080)))
	s.RouteTo("shop").Await("Programmed=True")
	s.RouteTo("blog", "parentRefs: [{name: second}]").Await("Programmed=True")
	g.ExpectAnswer(GET("/blog").OnPort(8080), "blog")
	g.ExpectAnswer(GET("/blog"), BadGateway)

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() { Remove(s.Fixture, kube.Gateways, "second") })
	s.Must(Equal("ports", Ports(g.LoadBalancer()), []int{80}))
	g.AwaitNoSetOf("blog")
}
