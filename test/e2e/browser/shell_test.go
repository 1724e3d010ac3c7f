package browser

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

func TestKeysReachEveryPage(t *testing.T) {
	s := shared(t)
	tab := s.open("#/no-such-page")
	tab.await("h1", "Not found")
	for index, title := range []string{"Overview", "Supervision tree", "Actors", "Load balancers", "Explain a request"} {
		tab.press(input.Key('1' + index))
		tab.awaitAll("h1", title)
	}
	tab.press('?')
	tab.await("dialog[open]", "Pause or resume")
	tab.press(input.Escape)
	tab.awaitAll("dialog[open]")

	tab.press('/')
	tab.await("[name=search]:focus")
	tab.typeText("watcher/gateway") // Its letters are no shortcuts here.
	tab.awaitAll(actorNames, "Watcher/Gateway", "Watcher/GatewayClass", "Watcher/GatewayConfig")
	tab.press(input.Escape, 'j', 'j', 'j', 'k', input.Enter)
	tab.await("h1", "Watcher GatewayClass")
	evaluate[any](tab, `() => history.back()`)
	tab.awaitAll("[name=search]", "watcher/gateway")
}

func TestThemeFollowsTheSystemUntilItIsSwitched(t *testing.T) {
	s := shared(t)
	tab := s.open("")
	expectDark := func(want bool) {
		s.Helper()
		s.Eventually(func() error {
			return Equal("light text on a dark page", evaluate[bool](tab, `() => {
				const red = (colour) => Number(colour.match(/\d+/)[0]);
				return red(getComputedStyle(document.body).color) > red(getComputedStyle(document.documentElement).backgroundColor);
			}`), want)
		})
	}
	for _, system := range []string{"light", "dark"} {
		preference := []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: system}}
		s.Must(proto.EmulationSetEmulatedMedia{Features: preference}.Call(tab.page))
		expectDark(system == "dark")
		tab.press('t')
		expectDark(system != "dark")
		tab.reload()
		expectDark(system != "dark")
		tab.press('t')
		expectDark(system == "dark")
	}
}

func TestUpdatesLeaveTheReaderAlone(t *testing.T) {
	s := shared(t)
	s.applyRoute("one", Prefix("/"), "shop")
	s.applyRoute("two", Prefix("/"), "shop")
	one, two := s.ActorID("HTTPRoute", "one"), s.ActorID("HTTPRoute", "two")
	tab := s.open("#/actors?kind=HTTPRoute&namespace=" + s.Namespace)
	tab.awaitAll(actorNames, one, two)

	// The row with the focus and the selection moves to the top, and a new row appears.
	tab.press('j', 'j')
	evaluate[any](tab, `() => { getSelection().selectAllChildren(document.activeElement); location.hash += "&order=desc"; }`)
	s.applyRoute("three", Prefix("/"), "shop")
	tab.awaitAll(actorNames, two, s.ActorID("HTTPRoute", "three"), one)
	tab.awaitAll(":focus", two)
	s.Must(Equal("selection", evaluate[string](tab, `() => String(getSelection())`), two))

	tab.visit("#/explain")
	tab.resize(375)
	tab.fill("url", "http://hf")
	tab.press(input.ArrowLeft)
	scrolled := evaluate[int](tab, `() => { scrollTo(0, 20); return scrollY; }`)
	tab.awaitPolls(1)
	s.Must(Expect(scrolled > 0 && evaluate[int](tab, `() => scrollY`) == scrolled, "the page is no longer scrolled by %d", scrolled))
	tab.typeText("al")
	tab.awaitAll(":focus", "http://half")
}

func TestPollingRestsWhilePausedOrHidden(t *testing.T) {
	s := shared(t)
	tab := s.open("")
	expectRest := func() {
		s.Helper()
		// By the page's own clock, so that a slow machine cannot hide a poll.
		s.Must(Equal("polls at rest", evaluate[int](tab, `async () => {
			const real = fetch;
			let calls = 0;
			fetch = (...given) => (calls++, real(...given));
			await new Promise((resume) => setTimeout(resume, 2500));
			fetch = real;
			return calls;
		}`), 0))
	}
	tab.await(".connection", "Live")
	tab.press('p')
	tab.await(".connection", "Paused")
	expectRest()
	tab.press('p')
	tab.awaitPolls(1)

	// Headless Chromium never hides a tab by itself.
	const setHidden = `(value) => {
		Object.defineProperty(document, "hidden", {value, configurable: true});
		document.dispatchEvent(new Event("visibilitychange"));
	}`
	evaluate[any](tab, setHidden, true)
	expectRest()
	evaluate[any](tab, setHidden, false)
	tab.awaitPolls(1)
}

func TestTokenIsAskedForAndKeptOutOfURLs(t *testing.T) {
	s := shared(t)
	token, file := rand.Text(), filepath.Join(t.TempDir(), "token")
	s.Must(os.WriteFile(file, []byte(token+"\n"), 0o600))
	tab := s.openOn(s.startSpare("TROUPE_CONSOLE_TOKEN_FILE="+file).Replica, "#/tree")
	tab.expectsRefusals = true
	tab.await("[name=token]:focus")
	tab.typeText("wrong")
	tab.press(input.Enter)
	tab.await(".token-prompt", "refused")

	tab.fill("token", token)
	tab.press(input.Enter)
	tab.await("h1", "Supervision tree")
	tab.reload()
	tab.await("h1", "Supervision tree")
	s.Must(Equal("URLs with the token", tab.requestsFor(token), 0))
	s.Must(Equal("hash and lasting storage", evaluate[string](tab, `() => location.hash + JSON.stringify(localStorage) + document.cookie`), "#/tree{}"))
}

func TestLostReplicaIsShownAndFoundAgain(t *testing.T) {
	s := shared(t)
	replica := s.startSpare("TROUPE_CONSOLE_ACTIONS=false")
	tab := s.openOn(replica.Replica, "#/actors?kind=GatewayClass")
	tab.expectsRefusals = true
	tab.click(actorNames, "GatewayClass/oci")
	tab.await("h1", "GatewayClass")
	s.Must(Equal("buttons while actions are off", tab.texts(".page-heading button"), nil))

	replica.stop()
	tab.await("[role=alert]", replica.Name+" does not answer")
	tab.await(".connection", "Disconnected")
	tab.await("main.stale h1", "GatewayClass")
	tab.await("[role=alert]", "keeps trying")
	tab.press('p')
	tab.await("[role=alert]", "paused")
	s.Must(Expect(Contains(tab.texts("[role=alert]")[0], "keeps trying") != nil, "a paused page says that it keeps trying"))
	tab.press('p')
	replica.start()
	tab.await(".connection", "Live")
	tab.awaitAll("[role=alert] *, .stale")

	tab.await(".news", replica.Name+" has restarted")
	tab.await(card("Timeline"), "only what "+replica.Name+" has done", "standby")
	tab.click(".news button", "Dismiss")
	tab.awaitAll(".news *")
}

func TestNoAnswerIsShownUnderAnotherQuestion(t *testing.T) {
	s := shared(t)
	replica := s.startSpare()
	explain := s.openOn(replica.Replica, "#/explain?url=http://shop.test:7001/")
	actors := s.openOn(replica.Replica, "#/actors?search=watcher/")
	explain.expectsRefusals, actors.expectsRefusals = true, true
	explain.await("main .notice", "port 7001")
	actors.await(actorNames, "Watcher/")

	replica.stop()
	explain.fill("url", "http://shop.test:7002/")
	explain.press(input.Enter)
	explain.awaitAll(".verdict")
	explain.await(".empty", "no answer")
	actors.fill("search", "supervisor/")
	actors.awaitAll(actorNames)

	replica.start()
	explain.await("main .notice", "port 7002")
	actors.await(actorNames, "Supervisor/")
}
