package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func overlayStore(t *testing.T) string {
	return joined(
		replaced(t, app("cart", "198.18.200.1"), "spec: {", "spec: {type: NodePort, "),
		named("overlay", config("backendMode: NodePort")),
		named("web", object(gatewayAPI, "Gateway", `spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: overlay}}
  listeners: [{name: http, port: 80, protocol: HTTP}]`)),
		named("cart", route("parentRefs: [{name: web}], rules: [{backendRefs: [{name: cart, port: 80}]}]")),
	)
}

func node(name, address, isReady string) string {
	return named(name, object("v1", "Node", fmt.Sprintf(
		"status: {addresses: [{type: InternalIP, address: %s}], conditions: [{type: Ready, status: %q}]}", address, isReady)))
}

func (p plan) backends() (all []string) {
	for _, set := range p.LoadBalancers[0].BackendSets {
		for _, each := range set.Backends {
			all = append(all, fmt.Sprint(*each.IpAddress, ":", *each.Port))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func TestNodePortsArePlannedFromTheNodesInTheInput(t *testing.T) {
	t.Parallel()
	got := troupe(t, joined(overlayStore(t), node("a", "10.0.0.1", "True"), node("b", "10.0.0.2", "False")), "plan", "--fallback=false", "-o", "json", "-f", "-")
	Must(t, Expect(got.status == 0, "%v", got))
	Must(t, Equal("backends", decode[plan](t, got).backends(), []string{"10.0.0.1:30000"}))
	Must(t, Contains(strings.Join(decode[plan](t, got).Notes, "\n"), "numbered from 30000"))

	got = troupe(t, overlayStore(t), "plan", "--fallback=false", "-f", "-")
	Must(t, Expect(got.status == 0, "%v", got))
	Must(t, Contains(got.stdout, "The input has no Nodes"))
}

func TestLiveKeepsWhatTheClusterHasAssigned(t *testing.T) {
	c := newCluster(t)
	c.Must(c.Kube.Apply(c.Ctx, c.Namespace, overlayStore(t)))
	port := Get(c.Fixture, kube.Services, "cart").Spec.Ports[0].NodePort
	before := decode[plan](t, c.live("", "plan", "-o", "json")).backends()
	c.Must(Expect(len(before) > 0 && strings.HasSuffix(before[0], fmt.Sprint(":", port)), "backends: %v", before))

	bareNode := named(run(t, "", "kubectl", "get", "nodes", "-o", "jsonpath={.items[0].metadata.name}").stdout, object("v1", "Node", ""))
	after := decode[plan](t, c.live(joined(overlayStore(t), bareNode), "plan", "-o", "json", "-f", "-")).backends()
	c.Must(Equal("backends with the manifests laid over", after, before))
}
