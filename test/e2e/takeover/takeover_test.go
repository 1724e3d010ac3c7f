package takeover

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// What both controllers serve alike, from 14 of the load balancer's 16 backend sets.
var shop = answers{
	"http://shop.example.com/":                             "front",
	"https://shop.example.com/":                            "front",
	"http://shop.example.com/cart/7":                       "cart",
	"https://shop.example.com/logout":                      "login",
	"http://shop.example.com/login/help":                   "front",
	"https://www.example.com/search":                       "search",
	"http://other.example.com/search":                      "front",
	"http://shop.example.com/ X-Channel=beta":              "beta",
	"http://shop.example.com/ X-Client=mobile-7":           "mobile",
	"http://shop.example.com/ X-Origin=north.partner.test": "partners",
	"http://shop.example.com/advice":                       "advice",
	"https://shop.example.com/pay":                         "payments",
	"http://shop.example.com/pay":                          "front",
	"https://shop.example.com:8443/admin":                  "admin",
	"https://shop.example.com:8443/":                       badGateway,
}

// What following the specification changes, as the answer before and after.
var shopChanges = map[string][2]string{
	"http://shop.example.com/cartoons":             {"cart", "front"},
	"http://shop.example.com/ X-Channel=BETA":      {"beta", "front"},
	"http://shop.example.com/login X-Channel=beta": {"beta", "login"},
	"http://shop.example.com/images":               {badGateway, "images"},
}

func (s *site) expectChanges(stage int) {
	s.Helper()
	for request, answer := range shopChanges {
		s.Expect(answers{request: answer[stage]})
	}
}

func TestAShopFromTakeoverToDeletion(t *testing.T) {
	s := replay(t, "shop")
	c := s.install()
	s.expectChanges(0)

	planned := c.plan()
	s.Must(Equal("exit status of plan", planned.status, 0))
	s.Must(Contains(strings.Join(planned.Notes, "\n"),
		"shop/cart, rule 0: its prefix /cart no longer takes paths such as /cartx",
		"shop/store, rule 0: HTTPRoute shop/cart, rule 1 now outranks it; the value of the header x-channel becomes case-sensitive",
		"shop/images, rule 0: it goes to port 8080 of its backends, not 80"))

	s.underLoad(shop, func() {
		c.start("--take-over")
		s.awaitTakeover()
		// The old controller never deletes the set of a Service that a route has stopped using.
		s.expectNoCopies("shop-retired-8080")
		s.expectWritesOf(planned)
	})
	s.expectChanges(1)
	s.expectInherited("https-admin", "http_policy", "shop-recommendationsa9616d6f8080", "edge-default", recording.Names(s.Recorded.Certificates)[0])
	s.Must(Equal("policy's ancestors", len(Get(s.Fixture, kube.TLSPolicies, "payments").Status.Ancestors), 1))
	c.expectQuietRestart("--take-over")

	s.underLoad(shop, func() {
		s.moveToOwnClass()
		c.stop()
		c.grant("--set=fallback.enabled=false")
		c.start()
		c.awaitReads(2)
		s.awaitRelease()
		s.expectNoCopies("shop-retired-8080")
	})

	Remove(s.Fixture, kube.HTTPRoutes, "search")
	s.expectNoCopies("shop-retired-8080", "shop-search-8080")
	s.deleteGateway()
}

func (s *site) expectInherited(children ...string) {
	s.Helper()
	record := recording.Decode[fields](s.Site, []byte(s.gateway().Annotations[ourGroup+"/load-balancer"]))
	s.Must(Contains(s.Encode(record["inherited"]), children...))
}

func (s *site) moveToOwnClass() {
	s.Helper()
	s.Apply("{apiVersion: %s/v1, kind: GatewayConfig, metadata: {name: adopted}, spec: {loadBalancerId: %s}}", ourGroup, s.ID)
	Patch(s.Fixture, kube.Gateways, gatewayName, "spec: {gatewayClassName: "+control.Class+
		", infrastructure: {parametersRef: {group: "+ourGroup+", kind: GatewayConfig, name: adopted}}}")
	s.await("Programmed", "True")
	s.Eventually(func() error {
		return Equal("condition "+takenOver, meta.FindStatusCondition(s.gateway().Status.Conditions, takenOver), nil)
	})
	s.Eventually(func() error {
		for _, route := range List(s.Fixture, kube.HTTPRoutes, "") {
			for _, parent := range route.Status.Parents {
				if parent.ControllerName != control.ControllerName {
					return Expect(false, "%s has an entry from %s", route.Name, parent.ControllerName)
				}
			}
		}
		return nil
	})
}

// The emulator's HTTP2 listener carries no gRPC calls, so the load is the other requests on that port.
func TestGRPCRoutesKeepTheirListenerAndSets(t *testing.T) {
	for name, answer := range map[string]string{"rpc": badGateway, "mixed": "site"} {
		t.Run(name, func(t *testing.T) {
			s := replay(t, name)
			s.takeOver(answers{"https://api.example.com/": answer})
			s.expectNoCopies()
			s.Must(Equal("protocol", s.LoadBalancer().Listeners["https"]["protocol"], "HTTP2"))
			s.deleteGateway()
		})
	}
}

func TestWhatOthersPutOnTheLoadBalancerStays(t *testing.T) {
	s := replay(t, "shared")
	s.AddListener(s.ID, "by-hand", 81, "site")
	s.AtConsole(http.MethodPost, "/loadBalancers/"+s.ID+"/backendSets", "{name: spare, policy: ROUND_ROBIN, healthChecker: {protocol: TCP}}")
	s.AtConsole(http.MethodPost, "/loadBalancers/"+s.ID+"/ruleSets", "{name: stamp, items: [{action: ADD_HTTP_RESPONSE_HEADER, header: x-stamp, value: one}]}")
	s.AtConsole(http.MethodPut, "/loadBalancers/"+s.ID+"/listeners/http",
		"{port: 80, protocol: HTTP, defaultBackendSetName: edge-default, routingPolicyName: http_policy, ruleSetNames: [stamp]}")
	c := s.install()

	s.underLoad(answers{"http://a.example.com:81/": "site"}, func() {
		c.start("--take-over")
		s.awaitTakeover()
		s.Must(Equal("rule sets", s.Encode(s.LoadBalancer().Listeners["http"]["ruleSetNames"]), `["stamp","troupe_http_80"]`))
		Remove(s.Fixture, kube.Gateways, gatewayName)
	})
	s.Must(Equal("what is left", slices.Compact(s.LoadBalancer().Children()), []string{"by-hand", "spare", "stamp"}))
}
