package browser

import (
	"testing"

	"github.com/go-rod/rod/lib/input"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestLoadBalancerShowsItsWritesAndTheDifference(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop", "cart")
	id := s.applyGateway()
	tab := s.open("#/load-balancers")
	tab.await("tr", s.Namespace+"/web", "203.0.113.", "ACTIVE")
	tab.visit("#/load-balancers/" + id)
	s.applyRoute("shop", Prefix("/shop"), "shop")
	tab.await(".gauge", "backend sets", "2 of 16")
	tab.await(".gauge", "conditions", " of 200")
	tab.await(".in-flight", "No write is in flight")

	// One slow write holds the others up for long enough to see them.
	s.slowWrites()
	s.applyRoute("cart", Prefix("/cart"), "cart")
	s.applyRoute("basket", Prefix("/basket"), "cart")
	tab.await(".in-flight.active", "backend set", "cart", "Work request ocid1.")
	s.hurryWrites()
	tab.await(".queue li", "routing policy")
	tab.await(".gauge", "backend sets", "2 of 16", "3 once the queue is empty")
	tab.await(".part", "backend set", "cart", "missing")
	tab.await(".diff ins", "/cart")
	tab.await(".diff td span", "/shop")

	tab.await(card("Recent batches")+" tr", "routing policy", "2 changes")
	tab.awaitAll(".diff, .queue li")
	tab.click(".part button", "routing policy")
	tab.await(".diff td + td span", "/basket")

	tab.click("a", "Actor and timeline")
	tab.clickAt(tab.centreOf("button", "Restart actor"), 2) // The second half of a double click.
	tab.awaitPolls(1)
	s.Must(Equal("dialogs and restarts", len(tab.texts("dialog[open]"))+tab.requestsFor("/restart"), 0))
	tab.click("a", "Configuration and writes")
	tab.awaitHash("#/load-balancers/" + id)

	standby := s.openOn(s.standby, "#/load-balancers")
	standby.await(".notice", "does not read OCI; the leader is "+s.leader.Name)
	standby.click(`a[title="`+id+`"]`, "")
	standby.await(".part", "not read")
}

func TestExplainAnswersAndItsLinkCanBeShared(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.applyGateway()
	s.applyRoute("stable", Prefix("/cart"), "shop")
	s.applyRoute("canary", Prefix("/cart")+`, headers: [{name: x-canary, value: "a&b"}]`, "shop")
	tab := s.open("#/explain")
	tab.fill("gateway", s.Namespace+"/web")
	tab.fill("url", "http://shop.example.com/cart?id=7&b=%20")
	tab.press(input.Enter)
	tab.await(".facts div", "Route"+s.Namespace+"/stable")
	tab.await(card("Backends")+" tr", s.Namespace+"/shop", "80")
	tab.await(card("Rules that lost")+" tr", "canary", "x-canary")

	tab.fill("headers", "Accept: text/html\nx-canary: a&b")
	tab.click("button", "Explain")
	tab.await(".facts div", "Route"+s.Namespace+"/canary")
	tab.reload()
	tab.await(".facts div", "Route"+s.Namespace+"/canary")
	tab.awaitAll("[name=url], [name=headers]", "http://shop.example.com/cart?id=7&b=%20", "Accept: text/html\nx-canary: a&b")

	tab.expectsRefusals = true
	tab.fill("url", "http://[")
	tab.press(input.Enter)
	tab.await(".notice.error", "URL")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x id=injected onerror=alert(1)>`
	s := shared(t)
	s.Deploy("shop")
	id := s.applyGateway()
	// The proxy is no way round a listener that OCI refuses, so the error stays in view.
	s.Must(s.Sandbox.BreakOCI(oci.Fault{Path: id + "/listeners", Body: "troupe_http_81", FailWorkRequest: true, Message: markup}))
	s.ApplyGateway("web", "gatewayClassName: "+control.Class, Listeners(HTTPListener("http", 80), HTTPListener("doomed", 81)))
	s.applyRoute("shop", `headers: [{name: x-tag, value: "`+markup+`"}]`, "shop")

	tab := s.open("")
	expectAsText := func(selector string) {
		s.Helper()
		tab.await(selector, markup)
		s.Must(Equal("elements made from text", len(tab.texts("#injected")), 0))
	}
	expectAsText(".attention li")
	tab.visit("#/actors/" + s.ActorID("Gateway", "web"))
	expectAsText(card("Conditions") + " td")
	tab.visit("#/load-balancers/" + id)
	expectAsText(card("Recent batches") + " .error")
	tab.visit("#/explain?url=http://shop.example.com/&gateway=" + s.Namespace + "/web")
	expectAsText(card("Rules that lost") + " td")
	tab.expectsRefusals = true
	tab.visit("#/actors/" + markup)
	expectAsText(".empty")
}
