package e2e

import (
	"fmt"
	"testing"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

// awaitNodes waits until the Service's set holds its node port on the Nodes with these numbers.
func (g *gateway) awaitNodes(service string, numbers ...int) {
	g.s.Helper()
	port := Get(g.s.Fixture, kube.Services, service).Spec.Ports[0].NodePort
	want := mapped(numbers, func(number int) string { return fmt.Sprintf("10.0.10.%d:%d", number, port) })
	g.s.Eventually(func() error { return Equal("backends of "+service, g.backendsOf(service), want) })
}

// nodePortGateway routes /shop to a Service of type NodePort with no Pods yet.
func (s *scenario) nodePortGateway(serviceFields ...string) *gateway {
	s.Helper()
	s.applySpec("v1", "Service", "shop", append(serviceFields, "type: NodePort", "selector: {app: shop}", "ports: [{port: 80, targetPort: 3000}]")...)
	s.applyConfig("nodes", "backendMode: NodePort")
	s.routeTo("shop")
	return s.programmedGateway(withConfig("nodes"))
}

func (s *scenario) runShopOn(nodeName string) {
	s.Helper()
	s.Apply("{apiVersion: v1, kind: Pod, metadata: {name: shop-%[1]s, labels: {app: shop}}, spec: {nodeName: %[1]s, containers: [{name: echo, image: echo}]}}", nodeName)
}

// It changes Nodes, which all tests share.
func TestNodePortBackendsFollowTheNodes(t *testing.T) {
	const excluded = "node.kubernetes.io/exclude-from-external-load-balancers"
	s := exclusive(t)
	restore := func() {
		Patch(s.Fixture, kube.Nodes, "node-1", fmt.Sprintf("metadata: {annotations: {%s: null}}", node.UnreadyAnnotation))
		Patch(s.Fixture, kube.Nodes, "node-2", fmt.Sprintf("metadata: {labels: {%s: null}}", excluded))
	}
	s.Cleanup(restore)
	s.runShopOn("node-3")
	g := s.nodePortGateway()
	s.route("shop").await("Programmed=True")
	g.awaitNodes("shop", 1, 2, 3)
	g.awaitAnswer(get("/shop"), "shop")

	Patch(s.Fixture, kube.Nodes, "node-1", fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, node.UnreadyAnnotation))
	g.awaitNodes("shop", 2, 3)
	Patch(s.Fixture, kube.Nodes, "node-2", fmt.Sprintf(`metadata: {labels: {%s: ""}}`, excluded))
	g.awaitNodes("shop", 3)
	g.expectAnswer(get("/shop"), "shop")
	restore()
	g.awaitNodes("shop", 1, 2, 3)
}

func TestLocalServiceUsesOnlyNodesWithAReadyPod(t *testing.T) {
	s := shared(t)
	g := s.nodePortGateway("externalTrafficPolicy: Local")
	s.route("shop").await("Programmed=False/NoReadyEndpoints")
	s.runShopOn("node-1")
	s.runShopOn("node-3")
	g.awaitNodes("shop", 1, 3)
	s.Eventually(func() error { return Equal("Pods that answer", len(g.repliesTo(get("/shop"))), 2) })

	Delete(s.Fixture, kube.Pods, "shop-node-1")
	g.awaitNodes("shop", 3)
	Patch(s.Fixture, kube.Services, "shop", "spec: {externalTrafficPolicy: Cluster}")
	g.awaitNodes("shop", 1, 2, 3)
}

func TestBackendModeCanChangeWhileServing(t *testing.T) {
	s := shared(t)
	s.runShopOn("node-1")
	g := s.nodePortGateway()
	g.awaitAnswer(get("/shop"), "shop")
	s.Deploy("blog")
	s.routeTo("blog").await("Programmed=False/NoReadyEndpoints", "no nodePort")

	g.underLoad(get("/shop"), []string{"shop"}, func() {
		s.applyConfig("nodes", "backendMode: Pod")
		s.route("blog").await("Programmed=True")
		s.Eventually(func() error { return Equal("sets of shop", len(g.setsOf("shop")), 1) })
		g.awaitBackends("shop")
	})
	g.expectAnswer(get("/blog"), "blog")
}
