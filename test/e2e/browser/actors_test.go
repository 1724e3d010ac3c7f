package browser

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/input"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const actorNames = "td.name a"

func TestTableFiltersAndSortsAndItsLinkCanBeShared(t *testing.T) {
	s := shared(t)
	tab := s.open("#/actors?kind=HTTPRoute&namespace=" + s.Namespace)
	tab.await(".empty", "No actor matches")
	for _, name := range []string{"cart", "cards", "login"} {
		s.applyRoute(name, Prefix("/"+name), "shop")
	}
	cards, cart, login := s.ActorID("HTTPRoute", "cards"), s.ActorID("HTTPRoute", "cart"), s.ActorID("HTTPRoute", "login")
	tab.awaitAll(actorNames, cards, cart, login)

	tab.fill("search", "/CAR ")
	tab.awaitAll(actorNames, cards, cart)
	tab.click("th button", "Actor")
	tab.awaitAll(actorNames, cart, cards)
	tab.reload()
	tab.awaitAll(actorNames, cart, cards)
	tab.awaitAll("[name=search], [name=kind], [aria-sort=descending]", "/CAR ", "HTTPRoute", "Actor")

	for _, minimum := range []string{"minMailbox", "minRestarts", "minReconcileMs"} {
		tab.fill(minimum, "999999")
		tab.awaitAll(actorNames)
		tab.fill(minimum, "0")
		tab.awaitAll(actorNames, cart, cards)
	}
	tab.click(".field span", "State")
	tab.typeText("q")
	tab.awaitHash("state=quarantined")
	tab.awaitAll(actorNames)

	tab.expectsRefusals = true
	tab.fill("minMailbox", "-1")
	tab.await(".notice.error", "minMailbox")
	tab.click("a", "Clear the filters")
	tab.awaitAll("[name=search], [name=minMailbox], .notice", "", "")
}

func TestManyActorsArePaged(t *testing.T) {
	const routes, pageSize, mostElements = 260, 50, 1500
	s := shared(t)
	for index := range routes {
		s.applyRoute(fmt.Sprintf("r%03d", index), Prefix("/"), "shop")
	}
	tab := s.open("#/actors?kind=HTTPRoute&namespace=" + s.Namespace)
	expectPage := func(rows string) {
		s.Helper()
		s.Must(Equal("rows", len(tab.texts(rows)), pageSize))
		elements := len(tab.texts("*"))
		s.Must(Expect(elements < mostElements, "the page has %d elements", elements))
	}
	tab.await(".pager", "1–50 of 260")
	expectPage(actorNames)
	tab.press(']')
	tab.await(actorNames, "r050")
	tab.click(".pager button", "Last")
	tab.await(".pager", "251–260 of 260")
	tab.await(actorNames, "r259")

	const routesInTree = `.node a[title^="HTTPRoute/"]`
	tab.visit("#/tree")
	tab.await(".node", "Supervisor/HTTPRoute")
	s.Must(Equal("requests for a closed branch", tab.requestsFor("parent=Supervisor%2FHTTPRoute"), 0))
	tab.click(`[aria-label="Children of Supervisor/HTTPRoute"]`, "")
	tab.click(".pager button", "Next")
	tab.awaitHash("Supervisor/HTTPRoute=2")
	tab.reload()
	tab.await(".pager", "51–100 of")
	expectPage(routesInTree)
}

func TestTreeFoldsByKeyboard(t *testing.T) {
	s := shared(t)
	const supervisor, class = `.node a[title="Supervisor/GatewayClass"]`, `ul ul a[title="GatewayClass/oci"]`
	tab := s.open("#/tree")
	tab.await(class)
	evaluate[any](tab, `(selector) => document.querySelector(selector).focus()`, supervisor)
	tab.press(input.ArrowLeft)
	tab.awaitAll(class)
	tab.press(input.ArrowRight)
	tab.await(class)
	tab.press(input.ArrowDown, input.Enter)
	tab.await("h1", "GatewayClass oci")
}

func TestButtonsReconcileAndRestart(t *testing.T) {
	s := shared(t)
	s.applyRoute("cart", Prefix("/cart"), "shop")
	tab := s.open("#/actors?search=" + s.Namespace)
	tab.click(actorNames, s.ActorID("HTTPRoute", "cart"))
	tab.awaitAll("h1 .badge", "idle")

	tab.click("button", "Reconcile now")
	tab.await(".receipt", "queued")
	tab.await(".reconciles li", "asked for in the console")
	tab.await(".facts div", "Restarts0")
	tab.click("button", "Restart actor")
	tab.await("dialog[open]", s.ActorID("HTTPRoute", "cart"), s.leader.Name)
	tab.press(input.Enter) // Cancel has the focus.
	tab.awaitAll("dialog[open]")
	tab.click("button", "Restart actor")
	confirm := tab.centreOf("dialog[open] button", "Restart")
	tab.clickAt(confirm, 2) // As if it had appeared under a double click.
	tab.awaitPolls(1)
	s.Must(Equal("restarts asked for", tab.requestsFor("/restart"), 0))
	tab.clickAt(confirm, 1)
	tab.await(".facts div", "Restarts1")

	tab.expectsRefusals = true
	Delete(s.Fixture, kube.HTTPRoutes, "cart")
	tab.await("main", "Not found", s.ActorID("HTTPRoute", "cart"))
}
