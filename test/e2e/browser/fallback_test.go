package browser

import (
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRulesAreShownWhereTheyAreServed(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	id := s.applyGateway()
	s.applyRoute("cart", Prefix("/cart"), "shop")
	s.applyRoute("orders", Prefix("/cart/orders")+", method: POST", "shop")

	rules := card("Where rules are served")
	tab := s.open("#/load-balancers/" + id)
	tab.await(rules+" header", "1 on OCI, 1 on the fallback proxy")
	tab.await(rules+" tr", "/cart", "OCI", "straight to backend set")
	tab.await(rules+" tr", "/orders", "fallback proxy with a guard", "method")
	tab.await(".part", "troupe_default", "the fallback proxy's pods", "in sync")
	tab.await(".part", "routing policy", "in sync")
	tab.click(".part button", "routing policy")
	tab.await(".diff td + td", "/cart/orders", "a guard, to the fallback proxy")
	tab.fill("route", " /ORD ")
	tab.awaitAll(rules+" td a", s.Namespace+"/orders")

	tab.click(".facts a", "ready pod")
	tab.click(actorNames, "ProxyFleet/"+control.Namespace+"/"+control.Fallback)
	tab.await(".page-heading", "certificate")
	tab.await(card("Dependents") + ` a[title="ProxyReceipt/` + id + `"]`)
	tab.visit("#/actors/ProxyReceipt/" + id)
	tab.click("a", "Configuration and writes")
	tab.awaitHash("#/load-balancers/" + id)

	explain := "#/explain?gateway=" + s.Namespace + "/web&url=http://shop.test"
	tab.visit(explain + "/cart")
	tab.await(card("Served by"), "OCI holds the rule")
	tab.visit(explain + "/cart/orders")
	tab.await(card("Served by"), "fallback proxy", "the guard on OCI for rule 0 of route "+s.Namespace+"/orders")
	tab.await(".facts div", "Route"+s.Namespace+"/cart")
	tab.visit(explain + "/cart/orders&method=POST")
	tab.await(".facts div", "Route"+s.Namespace+"/orders")
	tab.visit(explain + "/nothing")
	tab.await(".notice.warning", "the fallback proxy answers 404")
}

func TestThePlanIsNotShownAsFact(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	id := s.applyGateway()
	s.BreakOCI(oci.Fault{Path: id + "/listeners", Body: "troupe_http_81", FailWorkRequest: true, Message: "no such luck"})
	s.ApplyGateway("web", "gatewayClassName: "+control.Class, Listeners(HTTPListener("http", 80), HTTPListener("doomed", 81)))
	s.applyRoute("cart", Prefix("/cart"), "shop")

	rules := card("Where rules are served")
	tab := s.open("#/load-balancers/" + id)
	tab.awaitAll(rules+" td .badge", "failed")
	tab.await(rules, "0 on OCI", "1 failed", "Planned for OCI", "no such luck")
	tab.visit("#/explain?gateway=" + s.Namespace + "/web&url=http://shop.test:81/cart")
	tab.await(".notice.error", "Not live yet", "no such luck", "The plan: Rule 0")
	tab.awaitAll(card("Served by")+" .badge", "failed")
	tab.visit("#/explain?gateway=" + s.Namespace + "/web&url=http://shop.test/cart")
	tab.await(".notice.good", "Rule 0")

	inTerminal := s.ConsoleOf(s.leader).Command("actors", "LoadBalancer/"+id)
	s.Must(Contains(inTerminal, "  failed  HTTPRoute/", "planned for OCI, but", "only what "+s.leader.Name+" has done"))
	s.Must(Contains(s.ConsoleOf(s.standby).Command("top", "--once"), "writes not known"))

	standby := s.openOn(s.standby, "#/load-balancers/"+id)
	standby.awaitAll(rules+" td .badge", "not known")
}

func TestRouteShowsItsTrafficAndFailures(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.applyGateway()
	s.ApplyRoute("shop", Rules(Rule(Prefix("/shop"), "shop", "name: slow", "timeouts: {request: 1s}")))
	g := s.AwaitGateway("web")
	s.Eventually(func() error { return s.Route("shop").Has("Programmed=True/Programmed") })

	tab := s.open("#/actors/" + s.ActorID("HTTPRoute", "shop"))
	tab.await(card("Traffic")+" header", "Only requests through the fallback proxy are seen")
	tab.await(card("Traffic")+" tr", s.Namespace+"/shop", "1 of 1 healthy")
	tab.await(card("Latest failures"), "no request fail")

	pod := g.Send(GET("/shop")).Pod
	const markup = "<b>chosen</b>" // A client may choose its request's id.
	slow := GET("/shop?delay=5s", "X-Request-Id", markup)
	slow.Timeout = Patience
	g.Send(slow)
	tab.await(card("Traffic")+" .facts div", "Errors in the last minute", "1 (50%)")
	tab.await(card("Latest failures")+" tr", "504", "slow", pod, markup)
}
