package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestParentRefChoosesListeners(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.programmedGateway(listeners(httpListener("one", 81), httpListener("two", 82)))
	attach := func(name, parent string) conditions {
		return s.applyRoute(name, rules(rule(prefix("/"+name), "shop")), "parentRefs: ["+parent+"]")
	}
	g.expectAnswers([]conditions{
		attach("all", "{name: web}"),
		attach("section", "{name: web, sectionName: one}"),
		attach("port", "{name: web, port: 82}"),
	}, []exchange{
		{get("/all").onPort(81), "shop"},
		{get("/all").onPort(82), "shop"},
		{get("/section").onPort(81), "shop"},
		{get("/section").onPort(82), badGateway},
		{get("/port").onPort(81), badGateway},
		{get("/port").onPort(82), "shop"},
	})
	attach("no-section", "{name: web, sectionName: three}").await("Accepted=False/NoMatchingParent")
	attach("no-port", "{name: web, sectionName: one, port: 82}").await("Accepted=False/NoMatchingParent")
	g.awaitAttachedRoutes("one", 2)
	g.awaitAttachedRoutes("two", 2)
}

func TestEachParentHasItsOwnStatus(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	web, second := s.applyGateway("web"), s.applyGateway("second")
	s.routeTo("shop", "parentRefs: [{name: web}, {name: second, sectionName: absent}]").await("Programmed=True")
	s.routeParent("shop", 1).await("Accepted=False/NoMatchingParent")

	s.routeTo("shop", "parentRefs: [{name: second}]").await("Programmed=True")
	second.expectAnswer(get("/shop"), "shop")
	s.Must(Equal("status entries", len(Get(s.Fixture, kube.HTTPRoutes, "shop").Status.Parents), 1))
	web.awaitAnswer(get("/shop"), badGateway)
	web.awaitAttachedRoutes("http", 0)
}

func TestAllowedRoutesAdmitOtherNamespaces(t *testing.T) {
	s := shared(t)
	guest := s.neighbour()
	guest.Deploy("shop")
	g := s.programmedGateway()
	route := guest.routeTo("shop", fmt.Sprintf("parentRefs: [{name: web, namespace: %s}]", s.Namespace))
	allow := func(namespaces string) {
		s.programmedGateway(listeners(httpListener("http", 80, "allowedRoutes: {namespaces: "+namespaces+"}")))
	}
	awaitRefused := func() {
		route.await("Accepted=False/NotAllowedByListeners")
		g.awaitAnswer(get("/shop"), badGateway)
		g.awaitAttachedRoutes("http", 0)
	}
	awaitRefused()

	allow("{from: All}")
	g.awaitAnswer(get("/shop"), "shop")
	allow("{from: Selector, selector: {matchLabels: {guest: welcome}}}")
	awaitRefused()

	Patch(s.Fixture, kube.Namespaces, guest.Namespace, "metadata: {labels: {guest: welcome}}")
	g.expectAnswers([]conditions{route}, []exchange{{get("/shop"), "shop"}})
	Patch(s.Fixture, kube.Namespaces, guest.Namespace, "metadata: {labels: {guest: null}}")
	awaitRefused()
}

func TestBackendInAnotherNamespaceNeedsAGrant(t *testing.T) {
	s := shared(t)
	other := s.neighbour()
	other.Deploy("shop")
	g := s.programmedGateway()
	other.grant(s, "another")
	route := s.routeAcross(other, "shop")
	route.await("ResolvedRefs=False/RefNotPermitted")
	g.expectAnswer(get("/shop"), badGateway)

	other.grant(s, "shop")
	route.await("ResolvedRefs=True")
	g.awaitAnswer(get("/shop"), "shop")

	Delete(other.Fixture, kube.ReferenceGrants, "routes")
	route.await("ResolvedRefs=False/RefNotPermitted")
	g.awaitAnswer(get("/shop"), badGateway)
}

// gatewayWithCatchAll serves every path, so that a rule that fell through would show.
func (s *scenario) gatewayWithCatchAll() *gateway {
	s.Helper()
	s.Deploy("shop", "rest")
	g := s.programmedGateway()
	s.applyRoute("rest", rules(rule(prefix("/"), "rest"))).await("Programmed=True")
	return g
}

func TestBrokenBackendFailsClosed(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	for name, test := range map[string]struct{ backend, condition string }{
		"absent": {"{name: absent, port: 80}", "ResolvedRefs=False/BackendNotFound"},
		"port":   {"{name: shop, port: 81}", "ResolvedRefs=False"},
		"kind":   {"{group: example.com, kind: Bucket, name: shop}", "ResolvedRefs=False/InvalidKind"},
		"none":   {"", "Accepted=True"},
		"zero":   {"{name: shop, port: 80, weight: 0}", "ResolvedRefs=True"},
	} {
		route := s.applyRoute(name, fmt.Sprintf("rules: [{matches: [{%s}], backendRefs: [%s]}]", prefix("/"+name), test.backend))
		route.await(test.condition)
		route.await("Accepted=True")
		g.awaitAnswer(get("/"+name), badGateway)
	}
	s.Expose("shop", "absent")
	g.awaitAnswer(get("/absent"), "shop")
	Delete(s.Fixture, kube.Services, "absent")
	s.route("absent").await("ResolvedRefs=False/BackendNotFound")
	g.awaitAnswer(get("/absent"), badGateway)
	g.expectAnswer(get("/"), "rest")
}

const rewritesTheHost = "filters: [{type: URLRewrite, urlRewrite: {hostname: example.org}}]"

func TestUnsupportedFieldIsRefusedByName(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	for name, test := range map[string]struct {
		rule, field string
		// Only a rule whose match OCI can express is able to fail closed.
		failsClosed bool
	}{
		"filter":    {rule(prefix("/filter"), "shop", rewritesTheHost), "filters", true},
		"timeout":   {rule(prefix("/timeout"), "shop", "timeouts: {request: 1s}"), "timeouts", true},
		"method":    {rule(allOf(prefix("/method"), "method: GET"), "shop"), "method", false},
		"regex":     {rule("path: {type: RegularExpression, value: '/regex/[0-9]+'}", "shop"), "path", false},
		"quote":     {rule(allOf(prefix("/quote"), header("X-A", "it's")), "shop"), "headers", false},
		"backslash": {rule(allOf(prefix("/backslash"), query("a", `b\c`)), "shop"), "queryParams", false},
	} {
		s.applyRoute(name, rules(test.rule)).await("Accepted=False/UnsupportedValue", test.field)
		if test.failsClosed {
			g.awaitAnswer(get("/"+name), badGateway)
		}
	}
	g.awaitIdle()
	g.expectAnswer(get("/"), "rest")
	s.Must(Equal("backend sets of the refused routes", g.setsOf("shop"), nil))
}

func TestGoodRulesOfAPartlyUnsupportedRouteAreServed(t *testing.T) {
	s := shared(t)
	g := s.gatewayWithCatchAll()
	route := s.applyRoute("shop", rules(rule(prefix("/good"), "shop"), rule(prefix("/bad"), "shop", rewritesTheHost)))
	route.await("PartiallyInvalid=True/UnsupportedValue", "filters")
	route.await("Accepted=True")
	g.expectAnswers([]conditions{route}, []exchange{{get("/good"), "shop"}, {get("/bad"), badGateway}})

	s.applyRoute("shop", rules(rule(prefix("/good"), "shop"))).await("Programmed=True")
	_, conditions := route.read()
	s.Must(Expect(meta.FindStatusCondition(conditions, "PartiallyInvalid") == nil, "PartiallyInvalid outlived its cause"))
}

func TestOtherControllersStatusIsKept(t *testing.T) {
	const other = "example.com/other"
	s := shared(t)
	s.Deploy("shop")
	s.routeTo("shop", "parentRefs: [{name: web}, {name: foreign}]")
	s.Must(kube.HTTPRoutes.In(s.Kube, s.Namespace).Patch(s.Ctx, "shop", `
status:
  parents:
    - parentRef: {name: foreign}
      controllerName: `+other+`
      conditions: [{type: Accepted, status: "True", reason: Accepted, message: theirs, lastTransitionTime: "2020-01-01T00:00:00Z"}]`, "status"))
	theirEntries := func() string {
		text, _ := json.Marshal(entriesOf(other, Get(s.Fixture, kube.HTTPRoutes, "shop")))
		return string(text)
	}
	before := theirEntries()

	s.breakKubernetes(apiproxy.Fault{Path: s.Namespace + "/httproutes/shop/status", Status: http.StatusConflict, Count: 2})
	s.programmedGateway()
	s.route("shop").await("Programmed=True")
	s.Must(Equal("their entries", theirEntries(), before))

	s.routeTo("shop", "parentRefs: [{name: foreign}]")
	s.Eventually(func() error {
		return Equal("our entries", len(entriesOf(control.ControllerName, Get(s.Fixture, kube.HTTPRoutes, "shop"))), 0)
	})
	s.Must(Equal("their entries", theirEntries(), before))
}

func TestRecreatedRouteInheritsNothing(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	s.Deploy("blog")
	s.Must(Equal("finalizers", Get(s.Fixture, kube.HTTPRoutes, "shop").Finalizers, nil))

	// The new route has the old one's name and generation.
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	s.applyRoute("shop", rules(rule(prefix("/blog"), "blog"))).await("Programmed=True")
	g.expectAnswer(get("/blog"), "blog")
	g.expectAnswer(get("/shop"), badGateway)
	g.awaitAttachedRoutes("http", 1)
	g.awaitNoSetOf("shop")
}

func TestBurstOfEditsEndsOnTheLast(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	for edit := range 30 {
		s.applyRoute("shop", rules(rule(prefix(fmt.Sprint("/v", edit)), "shop")))
	}
	g.expectAnswers([]conditions{s.route("shop")}, []exchange{{get("/v29"), "shop"}, {get("/v28"), badGateway}})
}

func TestSlowReconcilesDelayNoOtherObject(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	// More stuck routes than the controller can have threads on a small machine.
	s.breakKubernetes(apiproxy.Fault{Path: s.Namespace + "/httproutes/stuck", Delay: "10m"})
	for i := range 8 {
		s.applyRoute(fmt.Sprint("stuck-", i), rules(rule(prefix("/stuck"), "shop")))
	}
	s.applyRoute("quick", rules(rule(prefix("/quick"), "shop"))).await("Programmed=True")
	g.expectAnswer(get("/quick"), "shop")
	s.Must(Equal("stuck requests that had ended by then", s.kubernetesWrites(time.Time{}, s.Namespace+"/httproutes/stuck"), nil))
}
