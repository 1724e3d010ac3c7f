package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	clusterTag        = "troupe-cluster"
	claimAnnotation   = ourGroup + "/claim"
	releaseAnnotation = ourGroup + "/release"
)

func (g *gateway) annotate(key, value string) {
	g.s.Helper()
	Patch(g.s.Fixture, kube.Gateways, g.name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

// lose takes the Gateway away as the loss of a cluster does, with no clean-up. No replica runs afterwards.
func (g *gateway) lose() {
	g.s.Helper()
	g.s.stopReplicas()
	Patch(g.s.Fixture, kube.Gateways, g.name, "metadata: {finalizers: null}")
	Remove(g.s.Fixture, kube.Gateways, g.name)
}

func TestRestoredGatewayGetsItsLoadBalancerBack(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	id, record := g.loadBalancerID(), g.object().Annotations[loadBalancerKey]

	g.underLoad(get("/shop"), []string{"shop"}, func() {
		for _, backup := range []string{record, ""} {
			g.lose()
			restored := s.applyGateway("web")
			if backup != "" {
				restored.annotate(loadBalancerKey, backup)
			}
			s.startReplicas()
			restored.await("Programmed=True")
			s.Must(Equal("load balancer", restored.loadBalancerID(), id))
			s.Must(Equal("creations", len(restored.creations()), 0))
		}
	})
}

func TestGatewayAppliedAgainAfterRetainHasItsReservedAddress(t *testing.T) {
	s := shared(t)
	reserved := Fetch(s.Fixture, s.Sandbox.ReservedIPs)[13]
	address := "addresses: [{value: " + reserved.Address + "}]"
	s.applyConfig("own", "deletionPolicy: Retain")
	id := s.programmedGateway(withConfig("own"), address).loadBalancerID()
	Remove(s.Fixture, kube.Gateways, "web")

	s.applyConfig("own", "deletionPolicy: Delete")
	g := s.programmedGateway(withConfig("own"), address)
	s.Must(Equal("load balancer and address", []string{g.loadBalancerID(), g.host()}, []string{id, reserved.Address}))
}

func TestCopyInAnotherClusterWritesNothingUntilItClaims(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	id, path := g.loadBalancerID(), g.path("")
	tags := maps.Clone(g.loadBalancer().FreeformTags)
	g.lose()
	tags[clusterTag] = "production/" + s.Namespace + "/web"
	body, err := json.Marshal(map[string]any{"freeformTags": tags})
	s.Must(err)
	s.AtConsole(http.MethodPut, path, string(body))
	writes := func() int {
		return len(filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool { return byReplica(write) }))
	}
	before := writes()

	copied := s.applyGateway("web")
	s.startReplicas()
	copied.await("Programmed=False/HeldByAnotherCluster", id, claimAnnotation)
	s.Must(Equal("writes", writes(), before))
	s.Must(Equal("addresses", len(copied.object().Status.Addresses), 0))

	copied.annotate(claimAnnotation, id)
	copied.await("Programmed=True")
	s.Must(Equal("load balancer", copied.loadBalancerID(), id))
	copied.awaitAnswer(get("/shop"), "shop")
}

func TestDeleteProtectionMeansRetain(t *testing.T) {
	s := shared(t)
	g := s.programmedGateway()
	id, path := g.loadBalancerID(), g.path("")
	g.awaitIdle()
	s.AtConsole(http.MethodPut, path, "isDeleteProtectionEnabled: true")
	g.awaitIdle()
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("state", s.LoadBalancer(id).LifecycleState, "ACTIVE"))
	s.gatewayUIDs = nil
}

func TestGatewaysEditorCannotTakeAnotherLoadBalancer(t *testing.T) {
	s := shared(t)
	victim := s.CreateLoadBalancer()
	s.applyConfig("defaults", location, "isPrivate: true")
	s.applyClass()
	for name, field := range map[string]string{
		"adopter": "loadBalancerId: " + victim, "public": "isPrivate: false",
		"subnet": "subnetIds: [ocid1.subnet.oc1..other]", "groups": "networkSecurityGroupIds: [" + groupA + "]",
	} {
		s.applyConfig(name, field)
		s.applyGateway(name, s.ownClass(), withConfig(name)).await("Accepted=False/InvalidParameters", "allowOverrides: true")
	}

	g := s.programmedGateway(s.ownClass())
	own := g.loadBalancerID()
	g.annotate(loadBalancerKey, fmt.Sprintf(`{"controller":%q,"gatewayUid":%q,"id":%q,"origin":"created"}`, s.controllerName, g.uid, victim))
	s.Eventually(func() error { return Contains(g.object().Annotations[loadBalancerKey], own) })
	g.awaitIdle()
	s.Must(Equal("what the other load balancer holds", childNames(s.LoadBalancer(victim)), nil))
}

func TestAllowRuleSetThatWasAttachedByHandStays(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	g.awaitIdle()
	s.AtConsole(http.MethodPost, g.path("/ruleSets"),
		"{name: office, items: [{action: ALLOW, conditions: [{attributeName: SOURCE_IP_ADDRESS, attributeValue: 192.0.2.0/24}]}]}")
	s.AtConsole(http.MethodPut, g.path("/listeners/troupe_http_80"), `{port: 80, protocol: HTTP, defaultBackendSetName: troupe_default,
		routingPolicyName: troupe_http_80, ruleSetNames: [office], connectionConfiguration: {idleTimeout: 300}}`)
	g.underLoad(get("/shop"), []string{"403"}, func() {
		s.Must(Equal("writes", len(g.writesDuring(func() {})), 0))
	})
	s.Must(Equal("idle timeout", *g.loadBalancer().Listeners["troupe_http_80"].ConnectionConfiguration.IdleTimeout, 300))
}
