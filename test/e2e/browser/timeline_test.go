package browser

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/input"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

// drawnReconcile is where the browser has put a bar, its marks, and both ends of each line between them.
type drawnReconcile struct {
	Left, Right, Top float64
	Marks            []point
	Ties             []struct{ From, To point }
}

type point struct{ X, Y float64 }

// Chromium keeps an SVG's geometry in single precision.
const tolerance = 0.01

func (p point) isAt(other point) bool { return math.Hypot(p.X-other.X, p.Y-other.Y) < tolerance }

func (t *tab) drawnReconciles() []drawnReconcile {
	t.Helper()
	return evaluate[[]drawnReconcile](t, `() => [...document.querySelectorAll(".plot .reconcile")].map((group) => {
		const bar = group.querySelector(".bar").getBBox();
		const along = (line, share) => (({x, y}) => ({x, y}))(line.getPointAtLength(share * line.getTotalLength()));
		return {
			left: bar.x, right: bar.x + bar.width, top: bar.y,
			marks: [...group.querySelectorAll(".mark")].map((mark) => ({x: mark.cx.baseVal.value, y: mark.cy.baseVal.value})),
			ties: [...group.querySelectorAll(".tie")].map((line) => ({from: along(line, 0), to: along(line, 1)})),
		};
	})`)
}

// expectFaithfulChart waits until the chart has a bar for each reconcile and a mark for each event that the API tells of.
func (t *tab) expectFaithfulChart(actor string) (drawn []drawnReconcile) {
	t.Helper()
	t.Eventually(func() error {
		var told struct{ Timeline []struct{ Triggers []any } }
		t.readAPI("actors/"+actor, &told)
		drawn = t.drawnReconciles()
		var marks, events []int
		for _, bar := range drawn {
			marks = append(marks, len(bar.Marks))
		}
		for _, reconcile := range told.Timeline {
			events = append(events, len(reconcile.Triggers))
		}
		return Equal("marks of each bar", marks, events)
	})
	for index, bar := range drawn {
		if index > 0 {
			before := drawn[index-1]
			t.Must(Expect(bar.Top == before.Top && bar.Left > before.Right-tolerance, "%+v does not follow %+v", bar, before))
		}
		for which, mark := range bar.Marks {
			tie := bar.Ties[which]
			t.Must(Expect(tie.From.isAt(mark) && tie.To.isAt(point{bar.Left, bar.Top}), "mark %d is not tied to its bar: %+v", which, bar))
			t.Must(Expect(mark.X < bar.Left+tolerance, "mark %d comes after its bar: %+v", which, bar))
		}
	}
	return drawn
}

func TestTimelineTiesEventsToBarsThatNeverOverlap(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop")
	id := s.applyGateway()
	actor := "LoadBalancer/" + id
	tab := s.open("#/actors/" + actor)
	tab.await("h1 .badge", "idle")
	tab.awaitAll(".plot .queued, .plot .running")

	// Routes that arrive during a slow write wait for the next reconcile.
	s.slowWrites()
	s.applyRoute("first", Prefix("/first"), "shop")
	tab.await(".plot .running .step.wait", "work request")
	s.hurryWrites()
	for index := range 3 {
		s.applyRoute(fmt.Sprint("later", index), Prefix(fmt.Sprint("/", index)), "shop")
	}
	tab.await(".plot .queued .mark")
	tab.await(".reconciles .waiting", "queued")
	tab.awaitAll(".plot .queued, .plot .running")
	tab.await(".plot .step.cloud", "shop")
	tab.await(".plot .break", "Idle for")

	drawn := tab.expectFaithfulChart(actor)
	isThin := func(bar drawnReconcile) bool { return bar.Right-bar.Left < 1 }
	s.Must(Expect(!slices.ContainsFunc(drawn, isThin), "a bar is too thin to see: %+v", drawn))
	hasWaited := false
	for index, bar := range drawn[1:] {
		hasWaited = hasWaited || len(bar.Marks) > 1 && bar.Marks[0].X < drawn[index].Right
	}
	s.Must(Expect(hasWaited, "no events are drawn over the reconcile that they waited for: %+v", drawn))

	tab.press('s')
	tab.awaitHash("scale=true")
	tab.awaitAll(".plot .break")
	tab.expectFaithfulChart(actor)
}

func TestReconcileIsChosenByKeyboardOrMouseAndShared(t *testing.T) {
	s := shared(t)
	s.applyGateway()
	tab := s.open("#/actors/" + s.ActorID("Gateway", "web"))
	tab.await(card("Conditions")+" tr", "Programmed", "True")
	tab.click(".plot .bar", "")
	tab.await(".details", "Reconcile at", "started", "finalizer")
	tab.await(".plot .selected .step.kubernetes", "finalizer")

	oldest := tab.texts(".reconciles li:last-child time")
	tab.reload()
	tab.awaitAll(".reconciles [aria-current=true] time", oldest...)

	tab.click(".reconciles [aria-current=true]", "")
	tab.press(input.ArrowUp)
	next := tab.texts(".reconciles li:nth-last-child(2) time")[0]
	tab.await(".reconciles li:nth-last-child(2) [aria-current=true]:focus")
	tab.await(".details h3", next)
	tab.await(".plot .selected > title", next)
}
