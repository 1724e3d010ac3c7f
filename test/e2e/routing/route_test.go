package routing

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestParentRefChoosesListeners(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	g := s.ProgrammedGateway(Listeners(HTTPListener("one", 81), HTTPListener("two", 82)))
	attach := func(name, parent string) Conditions {
		return s.ApplyRoute(name, Rules(Rule(Prefix("/"+name), "shop")), "parentRefs: ["+parent+"]")
	}
	g.ExpectAnswers([]Conditions{
		attach("all", "{name: web}"),
		attach("section", "{name: web, sectionName: one}"),
		attach("port", "{name: web, port: 82}"),
	}, []Exchange{
		{GET("/all").OnPort(81), "shop"},
		{GET("/all").OnPort(82), "shop"},
		{GET("/section").OnPort(81), "shop"},
		{GET("/section").OnPort(82), BadGateway},
		{GET("/port").OnPort(81), BadGateway},
		{GET("/port").OnPort(82), "shop"},
	})
	attach("no-section", "{name: web, sectionName: three}").Await("Accepted=False/NoMatchingParent")
	attach("no-port", "{name: web, sectionName: one, port: 82}").Await("Accepted=False/NoMatchingParent")
	g.AwaitAttachedRoutes("one", 2)
	g.AwaitAttachedRoutes("two", 2)
}

func TestEachParentHasItsOwnStatus(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	web, second := s.ApplyGateway("web"), s.ApplyGateway("second")
	s.RouteTo("shop", "parentRefs: [{name: web}, {name: second, sectionName: absent}]").Await("Programmed=True")
	s.RouteParent("shop", 1).Await("Accepted=False/NoMatchingParent")

	s.RouteTo("shop", "parentRefs: [{name: second}]").Await("Programmed=True")
	second.ExpectAnswer(GET("/shop"), "shop")
	s.Must(Equal("status entries", len(Get(s.Fixture, kube.HTTPRoutes, "shop").Status.Parents), 1))
	web.AwaitAnswer(GET("/shop"), BadGateway)
	web.AwaitAttachedRoutes("http", 0)
}

func TestAllowedRoutesAdmitOtherNamespaces(t *testing.T) {
	s := Shared(t)
	guest := s.Neighbour()
	guest.Deploy("shop")
	g := s.ProgrammedGateway()
	route := guest.RouteTo("shop", fmt.Sprintf("parentRefs: [{name: web, namespace: %s}]", s.Namespace))
	allow := func(namespaces string) {
		s.ProgrammedGateway(Listeners(HTTPListener("http", 80, "allowedRoutes: {namespaces: "+namespaces+"}")))
	}
	awaitRefused := func() {
		route.Await("Accepted=False/NotAllowedByListeners")
		g.AwaitAnswer(GET("/shop"), BadGateway)
		g.AwaitAttachedRoutes("http", 0)
	}
	awaitRefused()

	allow("{from: All}")
	g.AwaitAnswer(GET("/shop"), "shop")
	allow("{from: Selector, selector: {matchLabels: {guest: welcome}}}")
	awaitRefused()

	Patch(s.Fixture, kube.Namespaces, guest.Namespace, "metadata: {labels: {guest: welcome}}")
	g.ExpectAnswers([]Conditions{route}, []Exchange{{GET("/shop"), "shop"}})
	Patch(s.Fixture, kube.Namespaces, guest.Namespace, "metadata: {labels: {guest: null}}")
	awaitRefused()
}

func TestBackendInAnotherNamespaceNeedsAGrant(t *testing.T) {
	s := Shared(t)
	other := s.Neighbour()
	other.Deploy("shop")
	g := s.ProgrammedGateway()
	other.Grant(s, "another")
	route := s.RouteAcross(other, "shop")
	route.Await("ResolvedRefs=False/RefNotPermitted")
	g.ExpectAnswer(GET("/shop"), BadGateway)

	other.Grant(s, "shop")
	route.Await("ResolvedRefs=True")
	g.AwaitAnswer(GET("/shop"), "shop")

	Delete(other.Fixture, kube.ReferenceGrants, "routes")
	route.Await("ResolvedRefs=False/RefNotPermitted")
	g.AwaitAnswer(GET("/shop"), BadGateway)
}

func TestBrokenBackendFailsClosed(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	for name, test := range map[string]struct{ backend, condition string }{
		"absent": {"{name: absent, port: 80}", "ResolvedRefs=False/BackendNotFound"},
		"port":   {"{name: shop, port: 81}", "ResolvedRefs=False"},
		"kind":   {"{group: example.com, kind: Bucket, name: shop}", "ResolvedRefs=False/InvalidKind"},
		"none":   {"", "Accepted=True"},
		"zero":   {"{name: shop, port: 80, weight: 0}", "ResolvedRefs=True"},
	} {
		route := s.ApplyRoute(name, fmt.Sprintf("rules: [{matches: [{%s}], backendRefs: [%s]}]", Prefix("/"+name), test.backend))
		route.Await(test.condition)
		route.Await("Accepted=True")
		g.AwaitAnswer(GET("/"+name), BadGateway)
	}
	s.Expose("shop", "absent")
	g.AwaitAnswer(GET("/absent"), "shop")
	Delete(s.Fixture, kube.Services, "absent")
	s.Route("absent").Await("ResolvedRefs=False/BackendNotFound")
	g.AwaitAnswer(GET("/absent"), BadGateway)
	g.ExpectAnswer(GET("/"), "rest")
}

const rewritesTheHost = "filters: [{type: URLRewrite, urlRewrite: {hostname: example.org}}]"

func TestUnsupportedFieldIsRefusedByName(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	for name, test := range map[string]struct{ rule, field string }{
		"filter":    {Rule(Prefix("/filter"), "shop", rewritesTheHost), "filters"},
		"timeout":   {Rule(Prefix("/timeout"), "shop", "timeouts: {request: 1s}"), "timeouts"},
		"method":    {Rule(AllOf(Prefix("/method"), "method: GET"), "shop"), "method"},
		"regex":     {Rule("path: {type: RegularExpression, value: '/regex/[0-9]+'}", "shop"), "path"},
		"quote":     {Rule(AllOf(Prefix("/quote"), Header("X-A", "it's")), "shop"), "headers"},
		"backslash": {Rule(AllOf(Prefix("/backslash"), Query("a", `b\c`)), "shop"), "queryParams"},
	} {
		s.ApplyRoute(name, Rules(test.rule)).Await("Accepted=False/UnsupportedValue", test.field)
		g.AwaitAnswer(GET("/"+name+"/1"), BadGateway)
	}
	g.AwaitIdle()
	g.ExpectAnswer(GET("/filter"), BadGateway)
	g.ExpectAnswer(GET("/timeout"), BadGateway)
	g.ExpectAnswer(GET("/"), "rest")
	s.Must(Equal("backend sets of the refused routes", g.SetsOf("shop"), nil))
}

func TestLaterRouteDoesNotGainTheRequestsOfARefusedOne(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	s.ApplyRoute("admin", Rules(Rule(AllOf(Prefix("/admin"), "method: POST"), "shop"))).Await("Accepted=False/UnsupportedValue")
	later := s.ApplyRoute("later", Rules(Rule(Prefix("/admin"), "shop"), Rule(Prefix("/cart"), "shop")))
	later.Await("Programmed=False/Suspended", s.Namespace+"/admin")
	g.AwaitAnswer(GET("/cart"), "shop")
	g.AwaitIdle()
	g.ExpectAnswer(GET("/admin"), BadGateway)

	s.ApplyRoute("admin", Rules(Rule(Prefix("/admin/keys"), "rest")))
	later.Await("Programmed=True")
	g.AwaitAnswer(GET("/admin"), "shop")
}

func TestGoodRulesOfAPartlyUnsupportedRouteAreServed(t *testing.T) {
	s := Shared(t)
	g := s.GatewayWithCatchAll()
	route := s.ApplyRoute("shop", Rules(Rule(Prefix("/good"), "shop"), Rule(Prefix("/bad"), "shop", rewritesTheHost)))
	route.Await("PartiallyInvalid=True/UnsupportedValue", "filters")
	route.Await("Accepted=True")
	g.ExpectAnswers([]Conditions{route}, []Exchange{{GET("/good"), "shop"}, {GET("/bad"), BadGateway}})

	s.ApplyRoute("shop", Rules(Rule(Prefix("/good"), "shop"))).Await("Programmed=True")
	_, conditions := route.Read()
	s.Must(Expect(meta.FindStatusCondition(conditions, "PartiallyInvalid") == nil, "PartiallyInvalid outlived its cause"))
}

func TestOtherControllersStatusIsKept(t *testing.T) {
	const other = "example.com/other"
	s := Shared(t)
	s.Deploy("shop")
	s.RouteTo("shop", "parentRefs: [{name: web}, {name: foreign}]")
	s.Must(kube.HTTPRoutes.In(s.Kube, s.Namespace).Patch(s.Ctx, "shop", `
status:
  parents:
    - parentRef: {name: foreign}
      controllerName: `+other+`
      conditions: [{type: Accepted, status: "True", reason: Accepted, message: theirs, lastTransitionTime: "2020-01-01T00:00:00Z"}]`, "status"))
	theirEntries := func() string {
		text, _ := json.Marshal(EntriesOf(other, Get(s.Fixture, kube.HTTPRoutes, "shop")))
		return string(text)
	}
	before := theirEntries()

	s.BreakKubernetes(apiproxy.Fault{Path: s.Namespace + "/httproutes/shop/status", Status: http.StatusConflict, Count: 2})
	s.ProgrammedGateway()
	s.Route("shop").Await("Programmed=True")
	s.Must(Equal("their entries", theirEntries(), before))

	s.RouteTo("shop", "parentRefs: [{name: foreign}]")
	s.Eventually(func() error {
		return Equal("our entries", len(EntriesOf(control.ControllerName, Get(s.Fixture, kube.HTTPRoutes, "shop"))), 0)
	})
	s.Must(Equal("their entries", theirEntries(), before))
}

func TestRecreatedRouteInheritsNothing(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	s.Deploy("blog")
	s.Must(Equal("finalizers", Get(s.Fixture, kube.HTTPRoutes, "shop").Finalizers, nil))

	// The new route has the old one's name and generation.
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	s.ApplyRoute("shop", Rules(Rule(Prefix("/blog"), "blog"))).Await("Programmed=True")
	g.ExpectAnswer(GET("/blog"), "blog")
	g.ExpectAnswer(GET("/shop"), BadGateway)
	g.AwaitAttachedRoutes("http", 1)
	g.AwaitNoSetOf("shop")
}

func TestBurstOfEditsEndsOnTheLast(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	for edit := range 30 {
		s.ApplyRoute("shop", Rules(Rule(Prefix(fmt.Sprint("/v", edit)), "shop")))
	}
	g.ExpectAnswers([]Conditions{s.Route("shop")}, []Exchange{{GET("/v29"), "shop"}, {GET("/v28"), BadGateway}})
}

func TestSlowReconcilesDelayNoOtherObject(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	// More stuck routes than the controller can have threads on a small machine.
	s.BreakKubernetes(apiproxy.Fault{Path: s.Namespace + "/httproutes/stuck", Delay: "10m"})
	for i := range 8 {
		s.ApplyRoute(fmt.Sprint("stuck-", i), Rules(Rule(Prefix("/stuck"), "shop")))
	}
	s.ApplyRoute("quick", Rules(Rule(Prefix("/quick"), "shop"))).Await("Programmed=True")
	g.ExpectAnswer(GET("/quick"), "shop")
	s.Must(Equal("stuck requests that had ended by then", s.KubernetesWrites(time.Time{}, s.Namespace+"/httproutes/stuck"), nil))
}
