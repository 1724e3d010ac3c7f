package plan

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Routes come in order of name, since that is what breaks a tie between those of one age.
// The Gateway comes last, so that its load balancer is created with the sets of both routes, however slow the machine is.
var store = app("cart", "198.18.200.1") + "\n---" + app("front", "198.18.200.2") + `
---
apiVersion: v1
kind: ConfigMap
metadata: {name: wide}
data: {maximumBandwidthInMbps: "400"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{path: {value: /cart}}, {headers: [{name: x-cart, value: "1"}]}]
      backendRefs: [{name: cart, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: front}
spec:
  parentRefs: [{name: web, sectionName: any}]
  rules: [{backendRefs: [{name: front, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: wide}}
  listeners:
    - {name: any, port: 80, protocol: HTTP}
    - {name: shop, port: 8080, protocol: HTTP, hostname: "*.shop.test"}
`

const mistakes = `
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: lost}
spec:
  parentRefs: [{name: web}, {name: web, sectionName: absent, namespace: NAMESPACE}]
  rules:
    - {matches: [{path: {value: /lost}}], backendRefs: [{name: absent, port: 80}]}
    - {matches: [{method: PUT}], backendRefs: [{name: cart, port: 80}]}
`

func (c *cluster) planOffline(manifests string, status int) plan {
	c.Helper()
	got := troupe(c.T, class+"\n---\n"+manifests, "plan", "--fallback=false", "-n", c.Namespace, "-o", "json", "-f", "-")
	c.Must(Expect(got.status == status, "%v", got))
	return decode[plan](c.T, got)
}

func TestTheControllerDoesWhatThePlanSaid(t *testing.T) {
	c := newCluster(t)
	manifests := store + strings.ReplaceAll(mistakes, "NAMESPACE", c.Namespace)
	planned := c.planOffline(manifests, refused)
	c.Must(Equal("objects with a status", len(planned.Objects), 6))
	c.Must(Equal("writes: a load balancer with its sets and rule sets, 2 policies and 2 listeners", len(planned.Writes), 5))
	c.carryOut(manifests, planned)

	exported := run(t, "", "kubectl", "get", "-n", c.Namespace, "-o", "yaml", "--show-managed-fields",
		"gateways,httproutes,services,endpointslices,configmaps").stdout
	c.Must(Contains(exported, "managedFields", "kind: List"))
	c.Must(Equal("writes planned from an export", c.describe(c.planOffline(exported, refused).Writes), c.describe(planned.Writes)))
}

func TestLiveShowsOnlyWhatDiffers(t *testing.T) {
	c := newCluster(t)
	c.carryOut(store, c.planOffline(store, 0))

	for _, args := range [][]string{{"plan", "-o", "json"}, {"plan", "-o", "json", "-f", "-"}} {
		got := c.live(store, args...)
		settled := decode[plan](t, got)
		c.Must(Expect(got.status == 0 && len(settled.Writes) == 0 && len(settled.LoadBalancers) == 1, "%v: %v", args, got))
		c.Must(Equal("load balancer", *settled.LoadBalancers[0].Id, *c.loadBalancer().Id))
	}

	edit := app("basket", "198.18.200.3") + `
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{path: {value: /basket}}], backendRefs: [{name: basket, port: 80}]}]`
	c.Must(Contains(c.live(edit, "plan", "-f", "-").stdout, "/basket", "/cart", "198.18.200.3"))
	c.Must(Equal("exit status", c.live(replaced(t, edit, "name: basket, port: 80", "name: basket, port: 81"), "plan", "-f", "-").status, refused))
	planned := decode[plan](t, c.live(edit, "plan", "-o", "json", "-f", "-"))
	c.Must(Expect(len(planned.Writes) >= 3, "too few writes: %s", c.describe(planned.Writes)))
	c.carryOut(edit, planned)
}

func TestLiveShowsWhatIsLackingAroundALoadBalancer(t *testing.T) {
	c := newCluster(t)
	c.carryOut(store, c.planOffline(store, 0))
	logged := replaced(t, store, `data: {maximumBandwidthInMbps: "400"}`, `data: {maximumBandwidthInMbps: "400", logGroupId: ocid1.loggroup.oc1..live}`)
	writes := func() string {
		return c.describe(decode[plan](t, c.live(logged, "plan", "-o", "json", "-f", "-")).Writes)
	}
	c.Must(Equal("logs to create", strings.Count(writes(), "POST /logGroups/ocid1.loggroup.oc1..live/logs"), 2))
	c.Must(c.Kube.Apply(c.Ctx, c.Namespace, logged))
	c.Eventually(func() error { return Equal("writes once it is applied", writes(), "\n") })
}

func TestLivePlansPastACreationThatIsUnderWay(t *testing.T) {
	c := newCluster(t)
	planned := c.planOffline(store, 0)
	c.beginWrite(store)
	c.Must(Equal("writes after the creation", c.describe(decode[plan](t, c.live("", "plan", "-o", "json")).Writes), c.describe(planned.Writes[1:])))
}

func TestLiveShowsDrift(t *testing.T) {
	c := newCluster(t)
	c.carryOut(store, c.planOffline(store, 0))
	c.Must(c.Sandbox.StopReplica(replica))
	t.Cleanup(func() { c.Must(c.Sandbox.StartReplica(replica)) })
	c.AtConsole(http.MethodDelete, "/loadBalancers/"+*c.loadBalancer().Id+"/listeners/troupe_http_80", "")

	planned := decode[plan](t, c.live("", "plan", "-o", "json"))
	c.Must(Equal("writes", len(planned.Writes), 1))
	c.Must(Contains(c.describe(planned.Writes), "POST /loadBalancers/ID/listeners", "troupe_http_80"))
}

func TestExplainFollowsARequestThroughTheLiveCluster(t *testing.T) {
	c := newCluster(t)
	c.carryOut(store, c.planOffline(store, 0))
	url := fmt.Sprintf("http://%s/cart/7", Get(c.Fixture, kube.Gateways, "web").Status.Addresses[0].Value)

	told := decode[explanation](t, c.live("", "explain", "-o", "json", url))
	c.Must(Equal("route", told.Route, c.Namespace+"/cart"))
	c.Must(Equal("load balancer", told.LoadBalancer, *c.loadBalancer().Id))
	c.Must(Expect(len(told.Backends) == 1 && told.Backends[0].Endpoints == 1, "backends: %v", told.Backends))
	c.Must(Equal("backend in OCI", *c.loadBalancer().BackendSets[told.Backends[0].BackendSet].Backends[0].IpAddress, "198.18.200.1"))
	c.Must(Contains(fmt.Sprint(told.Candidates), c.Namespace+"/front"))

	moved := replaced(t, store, "/cart", "/basket")
	c.Must(Equal("route after an edit", decode[explanation](t, c.live(moved, "explain", "-o", "json", url, "-f", "-")).Route, c.Namespace+"/front"))
}
