package gateways

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	clusterTag      = "troupe-cluster"
	claimAnnotation = OurGroup + "/claim"
)

// lose takes the Gateway away as the loss of a cluster does, with no clean-up. No replica runs afterwards.
func lose(g *Gateway) {
	g.Helper()
	g.Scenario.StopReplicas()
	Patch(g.Fixture, kube.Gateways, g.Name, "metadata: {finalizers: null}")
	Remove(g.Fixture, kube.Gateways, g.Name)
}

func TestRestoredGatewayGetsItsLoadBalancerBack(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	id, record := g.LoadBalancerID(), g.Object().Annotations[LoadBalancerKey]

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		for _, backup := range []string{record, ""} {
			lose(g)
			restored := s.ApplyGateway("web")
			if backup != "" {
				restored.Annotate(LoadBalancerKey, backup)
			}
			s.StartReplicas()
			restored.Await("Programmed=True")
			s.Must(Equal("load balancer", restored.LoadBalancerID(), id))
			s.Must(Equal("creations", len(restored.Creations()), 0))
		}
	})
}

func TestGatewayAppliedAgainAfterRetainHasItsReservedAddress(t *testing.T) {
	s := Shared(t)
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[13]
	address := "addresses: [{value: " + reserved.Address + "}]"
	s.ApplyConfig("own", "deletionPolicy: Retain")
	id := s.ProgrammedGateway(WithConfig("own"), address).LoadBalancerID()
	Remove(s.Fixture, kube.Gateways, "web")

	s.ApplyConfig("own", "deletionPolicy: Delete")
	g := s.ProgrammedGateway(WithConfig("own"), address)
	s.Must(Equal("load balancer and address", []string{g.LoadBalancerID(), g.Host()}, []string{id, reserved.Address}))
}

func TestCopyInAnotherClusterWritesNothingUntilItClaims(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	id, path := g.LoadBalancerID(), g.Path("")
	tags := maps.Clone(g.LoadBalancer().FreeformTags)
	lose(g)
	tags[clusterTag] = "production/" + s.Namespace + "/web"
	body, err := json.Marshal(map[string]any{"freeformTags": tags})
	s.Must(err)
	s.AtConsole(http.MethodPut, path, string(body))
	writes := func() int {
		return len(Filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool { return ByReplica(write) }))
	}
	before := writes()

	copied := s.ApplyGateway("web")
	s.StartReplicas()
	copied.Await("Programmed=False/HeldByAnotherCluster", id, claimAnnotation)
	s.Must(Equal("writes", writes(), before))
	s.Must(Equal("addresses", len(copied.Object().Status.Addresses), 0))

	copied.Annotate(claimAnnotation, id)
	copied.Await("Programmed=True")
	s.Must(Equal("load balancer", copied.LoadBalancerID(), id))
	copied.AwaitAnswer(GET("/shop"), "shop")
}

func TestDeleteProtectionMeansRetain(t *testing.T) {
	s := Shared(t)
	g := s.ProgrammedGateway()
	id, path := g.LoadBalancerID(), g.Path("")
	g.AwaitIdle()
	s.AtConsole(http.MethodPut, path, "isDeleteProtectionEnabled: true")
	g.AwaitIdle()
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("state", s.LoadBalancer(id).LifecycleState, "ACTIVE"))
	s.GatewayUIDs = nil
}

func TestGatewaysEditorCannotTakeAnotherLoadBalancer(t *testing.T) {
	s := Shared(t)
	victim := s.CreateLoadBalancer()
	s.ApplyConfig("defaults", Location, "isPrivate: true")
	s.ApplyClass()
	for name, field := range map[string]string{
		"adopter": "loadBalancerId: " + victim, "public": "isPrivate: false",
		"subnet": "subnetIds: [ocid1.subnet.oc1..other]", "groups": "networkSecurityGroupIds: [" + GroupA + "]",
	} {
		s.ApplyConfig(name, field)
		s.ApplyGateway(name, s.OwnClass(), WithConfig(name)).Await("Accepted=False/InvalidParameters", "allowOverrides: true")
	}

	g := s.ProgrammedGateway(s.OwnClass())
	own := g.LoadBalancerID()
	g.Annotate(LoadBalancerKey, fmt.Sprintf(`{"controller":%q,"gatewayUid":%q,"id":%q,"origin":"created"}`, s.ControllerName, g.UID, victim))
	s.Eventually(func() error { return Contains(g.Object().Annotations[LoadBalancerKey], own) })
	g.AwaitIdle()
	s.Must(Equal("what the other load balancer holds", ChildNames(s.LoadBalancer(victim)), nil))
}

func TestAllowRuleSetThatWasAttachedByHandStays(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	g.AwaitIdle()
	s.AtConsole(http.MethodPost, g.Path("/ruleSets"),
		"{name: office, items: [{action: ALLOW, conditions: [{attributeName: SOURCE_IP_ADDRESS, attributeValue: 192.0.2.0/24}]}]}")
	s.AtConsole(http.MethodPut, g.Path("/listeners/troupe_http_80"), `{port: 80, protocol: HTTP, defaultBackendSetName: troupe_default,
		routingPolicyName: troupe_http_80, ruleSetNames: [office], connectionConfiguration: {idleTimeout: 300}}`)
	g.UnderLoad(GET("/shop"), []string{"403"}, func() {
		s.Must(Equal("writes", len(g.WritesDuring(func() {})), 0))
	})
	s.Must(Equal("idle timeout", *g.LoadBalancer().Listeners["troupe_http_80"].ConnectionConfiguration.IdleTimeout, 300))
}
