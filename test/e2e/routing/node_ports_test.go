package routing

import (
	"fmt"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

// awaitNodes waits until the Service's set holds its node port on the Nodes with these numbers.
func awaitNodes(g *Gateway, service string, numbers ...int) {
	g.Helper()
	port := Get(g.Fixture, kube.Services, service).Spec.Ports[0].NodePort
	want := Mapped(numbers, func(number int) string { return fmt.Sprintf("10.0.10.%d:%d", number, port) })
	g.Eventually(func() error { return Equal("backends of "+service, g.BackendsOf(service), want) })
}

// nodePortGateway routes /shop to a Service of type NodePort with no Pods yet.
func nodePortGateway(s *Scenario, serviceFields ...string) *Gateway {
	s.Helper()
	s.ApplySpec("v1", "Service", "shop", append(serviceFields, "type: NodePort", "selector: {app: shop}", "ports: [{port: 80, targetPort: 3000}]")...)
	s.ApplyConfig("nodes", "backendMode: NodePort")
	s.RouteTo("shop")
	return s.ProgrammedGateway(WithConfig("nodes"))
}

func runShopOn(s *Scenario, nodeName string) {
	s.Helper()
	s.Apply("{apiVersion: v1, kind: Pod, metadata: {name: shop-%[1]s, labels: {app: shop}}, spec: {nodeName: %[1]s, containers: [{name: echo, image: echo}]}}", nodeName)
}

// It changes Nodes, which all tests share.
func TestNodePortBackendsFollowTheNodes(t *testing.T) {
	const excluded = "node.kubernetes.io/exclude-from-external-load-balancers"
	s := Exclusive(t)
	restore := func() {
		Patch(s.Fixture, kube.Nodes, "node-1", fmt.Sprintf("metadata: {annotations: {%s: null}}", node.UnreadyAnnotation))
		Patch(s.Fixture, kube.Nodes, "node-2", fmt.Sprintf("metadata: {labels: {%s: null}}", excluded))
	}
	s.Cleanup(restore)
	runShopOn(s, "node-3")
	g := nodePortGateway(s)
	s.Route("shop").Await("Programmed=True")
	awaitNodes(g, "shop", 1, 2, 3)
	g.AwaitAnswer(GET("/shop"), "shop")

	Patch(s.Fixture, kube.Nodes, "node-1", fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, node.UnreadyAnnotation))
	awaitNodes(g, "shop", 2, 3)
	Patch(s.Fixture, kube.Nodes, "node-2", fmt.Sprintf(`metadata: {labels: {%s: ""}}`, excluded))
	awaitNodes(g, "shop", 3)
	g.ExpectAnswer(GET("/shop"), "shop")
	restore()
	awaitNodes(g, "shop", 1, 2, 3)
}

func TestLocalServiceUsesOnlyNodesWithAReadyPod(t *testing.T) {
	s := Shared(t)
	g := nodePortGateway(s, "externalTrafficPolicy: Local")
	s.Route("shop").Await("Programmed=False/NoReadyEndpoints")
	runShopOn(s, "node-1")
	runShopOn(s, "node-3")
	awaitNodes(g, "shop", 1, 3)
	s.Eventually(func() error { return Equal("Pods that answer", len(g.RepliesTo(GET("/shop"))), 2) })

	Delete(s.Fixture, kube.Pods, "shop-node-1")
	awaitNodes(g, "shop", 3)
	Patch(s.Fixture, kube.Services, "shop", "spec: {externalTrafficPolicy: Cluster}")
	awaitNodes(g, "shop", 1, 2, 3)
}

func TestBackendModeCanChangeWhileServing(t *testing.T) {
	s := Shared(t)
	runShopOn(s, "node-1")
	g := nodePortGateway(s)
	g.AwaitAnswer(GET("/shop"), "shop")
	s.Deploy("blog")
	s.RouteTo("blog").Await("Programmed=False/NoReadyEndpoints", "no nodePort")

	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		s.ApplyConfig("nodes", "backendMode: Pod")
		s.Route("blog").Await("Programmed=True")
		s.Eventually(func() error { return Equal("sets of shop", len(g.SetsOf("shop")), 1) })
		g.AwaitBackends("shop")
	})
	g.ExpectAnswer(GET("/blog"), "blog")
}
