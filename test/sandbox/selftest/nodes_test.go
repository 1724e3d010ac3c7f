package selftest

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

func TestEveryNodeForwardsANodePort(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", "nodeName: node-2")
	port := exposeOnNodes(f, corev1.ServiceExternalTrafficPolicyCluster)
	for carried, name := range node.Names {
		f.Eventually(func() error { return reachesPod(f, name, port) })
		f.Must(Equal("Nodes that have carried a request", carriers(f), node.Names[:carried+1]))
	}

	Patch(f, kube.Pods, "one", fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, node.UnreadyAnnotation))
	f.Eventually(func() error { return isRefused(f, "node-2", port) })
}

func TestLocalNodePortReachesOnlyTheNodesOwnPods(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", "nodeName: node-2")
	port := exposeOnNodes(f, corev1.ServiceExternalTrafficPolicyLocal)
	f.Eventually(func() error { return reachesPod(f, "node-2", port) })
	f.Must(errors.Join(isRefused(f, "node-1", port), isRefused(f, "node-3", port)))

	Delete(f, kube.Services, "one")
	f.Eventually(func() error { return isRefused(f, "node-2", port) })
}

func TestUnreadyNodeKeepsItsPodsAndLabels(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", "nodeName: node-3")
	awaitCondition(f, corev1.PodReady, true)
	Patch(f, kube.Nodes, "node-3", `metadata: {labels: {example.com/pool: spare}}`)
	for _, ready := range []bool{false, true} {
		Patch(f, kube.Nodes, "node-3", fmt.Sprintf(`metadata: {annotations: {%s: "%t"}}`, node.UnreadyAnnotation, !ready))
		f.Eventually(func() error { return Equal("Ready", node.IsReady(Get(f, kube.Nodes, "node-3")), ready) })
		f.Must(answers(awaitCondition(f, corev1.PodReady, true), "3000"))
	}
	f.Must(Equal("label", Get(f, kube.Nodes, "node-3").Labels["example.com/pool"], "spare"))
}

func exposeOnNodes(f *Fixture, policy corev1.ServiceExternalTrafficPolicy) (nodePort int32) {
	f.Helper()
	Patch(f, kube.Pods, "one", `metadata: {labels: {app: one}}`)
	f.Apply(`
apiVersion: v1
kind: Service
metadata: {name: one}
spec:
  type: NodePort
  externalTrafficPolicy: %s
  selector: {app: one}
  ports: [{name: h2c, port: 81, targetPort: 3001}, {name: http, port: 80, targetPort: 3000}]`, policy)
	return Get(f, kube.Services, "one").Spec.Ports[1].NodePort
}

func reachesPod(f *Fixture, nodeName string, port int32) error {
	reply, err := echo.Get(fmt.Sprintf("http://%s:%d", Get(f, kube.Nodes, nodeName).Status.Addresses[0].Address, port))
	return errors.Join(err, Equal("reply", reply, echo.Reply{Status: 200, Pod: "one", Namespace: f.Namespace, Port: "3000"}))
}

func isRefused(f *Fixture, nodeName string, port int32) error {
	err := reachesPod(f, nodeName, port)
	return Expect(errors.Is(err, syscall.ECONNREFUSED), "%s did not refuse the connection (error: %v)", nodeName, err)
}

func carriers(f *Fixture) (names []string) {
	for _, port := range Fetch(f, f.Sandbox.NodePorts) {
		if port.Service == f.Namespace+"/one" && port.Bytes > 0 {
			names = append(names, port.Node)
		}
	}
	slices.Sort(names)
	return names
}
