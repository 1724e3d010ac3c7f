package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestOtherPeoplesListenersSurviveEverything(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "legacy")
	id := s.CreateLoadBalancer()
	s.AddListener(id, "theirs", 8000, "legacy")
	theirs := childNames(s.LoadBalancer(id))

	g := s.adopt(id)
	g.underLoad(get("/").onPort(8000), []string{"legacy"}, func() {
		s.routeTo("shop").await("Programmed=True")
		g.expectAnswer(get("/shop"), "shop")
		g.awaitIdle()
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("children", childNames(s.LoadBalancer(id)), theirs))
	s.Must(Equal("creations", len(g.creations()), 0))
}

func TestPortThatSomeoneElseUsesIsNotTaken(t *testing.T) {
	s := shared(t)
	s.Deploy("legacy")
	id := s.CreateLoadBalancer()
	s.AddListener(id, "theirs", 80, "legacy")
	s.applyConfig("adopted", "loadBalancerId: "+id)

	g := s.applyGateway("web", withConfig("adopted"))
	g.listener("http").await("Programmed=False")
	g.address = *s.LoadBalancer(id).IpAddresses[0].IpAddress
	s.Consistently(driftInterval, func() error { return g.answers(get("/"), "legacy") })
}

func TestAdoptedSettingsChangeOnlyIfTheConfigSetsThem(t *testing.T) {
	s := shared(t)
	id := s.CreateLoadBalancer()
	s.AtConsole(http.MethodPut, "/loadBalancers/"+id+"/networkSecurityGroups", fmt.Sprintf("networkSecurityGroupIds: [%s]", groupA))
	g := s.adopt(id)
	g.awaitIdle()
	g.awaitBandwidth("20-200")
	g.awaitSecurityGroups(groupA)

	Patch(s.Fixture, kube.GatewayConfigs, "adopted", fmt.Sprintf("spec: {maximumBandwidthInMbps: 300, networkSecurityGroupIds: [%s]}", groupB))
	g.awaitBandwidth("20-300")
	g.awaitSecurityGroups(groupB)
}

func TestAdoptingAMissingLoadBalancerSaysSo(t *testing.T) {
	s := shared(t)
	s.applyConfig("adopted", "loadBalancerId: ocid1.loadbalancer.oc1..missing")
	g := s.applyGateway("web", withConfig("adopted"))
	g.await("Programmed=False", "NotAuthorizedOrNotFound")
	g.await("Accepted=True")
	s.Must(Equal("creations", len(g.creations()), 0))
}

func TestGatewaysCanShareALoadBalancer(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	g := s.adopt(s.CreateLoadBalancer())
	s.applyGateway("second", withConfig("adopted"), listeners(httpListener("http", 8080)))
	s.routeTo("shop").await("Programmed=True")
	s.routeTo("blog", "parentRefs: [{name: second}]").await("Programmed=True")
	g.expectAnswer(get("/blog").onPort(8080), "blog")
	g.expectAnswer(get("/blog"), badGateway)

	g.underLoad(get("/shop"), []string{"shop"}, func() { Remove(s.Fixture, kube.Gateways, "second") })
	s.Must(Equal("ports", ports(g.loadBalancer()), []int{80}))
	g.awaitNoSetOf("blog")
}
