package browser

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

// tab shows one replica's console. Its methods end the test if they fail.
type tab struct {
	*scenario
	page   *rod.Page
	origin string

	mutex      sync.Mutex
	requests   []string
	complaints []string
	// expectsRefusals excuses requests that fail, which Chromium logs as errors.
	expectsRefusals bool
}

// open shows a page of the leader's console, such as "#/tree".
func (s *scenario) open(hash string) *tab {
	s.Helper()
	return s.openOn(s.leader, hash)
}

func (s *scenario) openOn(replica control.Replica, hash string) *tab {
	s.Helper()
	browser := Fetch(s.Fixture, sharedChromium)
	port, err := browser.forward(replica.Console)
	s.Must(err)
	page, err := browser.Page(proto.TargetCreateTarget{})
	s.Must(err)
	t := &tab{scenario: s, page: page, origin: "http://" + port.Addr().String()}
	s.Cleanup(func() {
		t.checkConduct()
		_ = page.Close()
		_ = port.Close()
	})
	t.watchConduct()
	// This also keeps a tab in the background visible.
	s.Must(proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call(page))
	t.resize(1280)
	t.visit(hash)
	return t
}

func (t *tab) watchConduct() {
	note := func(list *[]string, text string) {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		*list = append(*list, text)
	}
	go t.page.EachEvent(
		func(event *proto.NetworkRequestWillBeSent) { note(&t.requests, event.Request.URL) },
		func(event *proto.RuntimeConsoleAPICalled) { note(&t.complaints, "console."+string(event.Type)) },
		func(event *proto.RuntimeExceptionThrown) {
			note(&t.complaints, event.ExceptionDetails.Exception.Description)
		},
		func(event *proto.LogEntryAdded) {
			if entry := event.Entry; entry.Level == proto.LogLogEntryLevelError {
				note(&t.complaints, fmt.Sprintf("%s: %s %s", entry.Source, entry.Text, entry.URL))
			}
		},
	)()
}

func (t *tab) checkConduct() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, complaint := range t.complaints {
		if !t.expectsRefusals || !strings.HasPrefix(complaint, "network:") {
			t.Error("the browser complained:", complaint)
		}
	}
	for _, request := range t.requests {
		if !strings.HasPrefix(request, t.origin+"/") {
			t.Error("the page asked for", request)
		}
	}
}

// requestsFor counts the requests so far whose URL has the part.
func (t *tab) requestsFor(part string) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(slices.DeleteFunc(slices.Clone(t.requests), func(request string) bool { return !strings.Contains(request, part) }))
}

// awaitPolls returns when that many polls have been made and drawn.
func (t *tab) awaitPolls(count int) {
	t.Helper()
	before := t.requestsFor("/api/overview")
	t.Eventually(func() error { return Expect(t.requestsFor("/api/overview") > before+count, "the page does not poll") })
}

func (t *tab) visit(hash string) {
	t.Helper()
	t.Must(t.page.Navigate(t.origin + "/" + hash))
	t.await("nav")
}

// reload starts the page afresh, with nothing but its URL and the browser's storage.
func (t *tab) reload() {
	t.Helper()
	t.Must(t.page.Reload())
	t.await("nav")
}

func (t *tab) resize(width int) {
	t.Helper()
	t.Must(t.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 700}))
}

// evaluate calls a JavaScript function in the page.
func evaluate[T any](t *tab, function string, arguments ...any) (value T) {
	t.Helper()
	result, err := t.page.Eval(function, arguments...)
	t.Must(err)
	t.Must(json.Unmarshal([]byte(result.Value.JSON("", "")), &value))
	return value
}

// texts has the text of each element that matches, or the value of a field.
func (t *tab) texts(selector string) []string {
	t.Helper()
	return evaluate[[]string](t, `(selector) => [...document.querySelectorAll(selector)]
		.map((each) => each.matches("input, select, textarea") ? each.value : each.textContent)`, selector)
}

// await waits for an element that matches and has all the parts in its text.
func (t *tab) await(selector string, parts ...string) {
	t.Helper()
	t.Eventually(func() error {
		found := t.texts(selector)
		hasAll := func(text string) bool { return Contains(text, parts...) == nil }
		return Expect(slices.ContainsFunc(found, hasAll), "no %s has %q; they have %q", selector, parts, found)
	})
}

// awaitAll waits until the elements that match have exactly these texts.
func (t *tab) awaitAll(selector string, want ...string) {
	t.Helper()
	t.Eventually(func() error { return Equal(selector, fmt.Sprintf("%q", t.texts(selector)), fmt.Sprintf("%q", want)) })
}

// awaitHash waits until the URL's hash, decoded, has all the parts.
func (t *tab) awaitHash(parts ...string) {
	t.Helper()
	t.Eventually(func() error {
		hash, _ := url.PathUnescape(evaluate[string](t, `() => location.hash`))
		return Contains(hash, parts...)
	})
}

// click uses the mouse on the first element that matches and has the text.
func (t *tab) click(selector, text string) {
	t.Helper()
	t.clickAt(t.centreOf(selector, text), 1)
}

// centreOf scrolls to the first element that matches and has the text.
func (t *tab) centreOf(selector, text string) (centre *proto.Point) {
	t.Helper()
	t.Eventually(func() error {
		centre = evaluate[*proto.Point](t, `(selector, text) => {
			const target = [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
			if (!target) return null;
			target.scrollIntoView({block: "center", inline: "center"});
			const box = target.getClientRects()[0];
			return {x: box.x + box.width / 2, y: box.y + box.height / 2};
		}`, selector, text)
		return Expect(centre != nil, "no %s has %q", selector, text)
	})
	return centre
}

// clickAt takes a count of 2 for the second click of a double click.
func (t *tab) clickAt(centre *proto.Point, count int) {
	t.Helper()
	// Moving there first would wait for a frame, which a tab in the background is slow to draw.
	for _, kind := range []proto.InputDispatchMouseEventType{"mousePressed", "mouseReleased"} {
		t.Must(proto.InputDispatchMouseEvent{Type: kind, X: centre.X, Y: centre.Y, Button: "left", ClickCount: count}.Call(t.page))
	}
}

func (t *tab) press(keys ...input.Key) {
	t.Helper()
	t.Must(t.page.Keyboard.Type(keys...))
}

func (t *tab) typeText(text string) {
	t.Helper()
	t.press([]input.Key(text)...)
}

// fill types over what a field holds.
func (t *tab) fill(name, text string) {
	t.Helper()
	t.click(fmt.Sprintf("[name=%s]", name), "")
	evaluate[any](t, `() => document.activeElement.select()`)
	t.Must(t.page.InsertText(text))
}

func card(title string) string { return fmt.Sprintf("[aria-label=%q]", title) }
