package browser

import (
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci"
)

// layoutFaults names what scrolls sideways, and each text that leaves its card or is printed over a neighbour.
// Only the timeline's chart and the bar of pages are meant to scroll.
const layoutFaults = `() => {
	const name = (element) => element.tagName + "." + element.className + " " + element.textContent.slice(0, 40);
	const isWider = (element) => element.scrollWidth > element.clientWidth + 1;
	const boxes = "html, .card, .scroller, .notice, .attention, .dependencies, .queue, .details, .part > button, .part > button *";
	const cells = [...document.querySelectorAll("td")].filter((cell) => getComputedStyle(cell).textOverflow !== "ellipsis");
	return [...document.querySelectorAll(boxes), ...cells].filter(isWider).map(name);
}`

func TestLongNamesFitEveryWidth(t *testing.T) {
	s := shared(t)
	longest, service := strings.Repeat("w", 253), strings.Repeat("m", 50)
	s.Deploy(service)
	id := s.applyGateway()
	s.applyRoute(longest, Prefix("/"+longest), service)
	s.ApplyRoute(longest[1:], Rules(Rule(Prefix("/")+", method: POST", service), Rule(Prefix("/lost"), longest)))
	s.Eventually(func() error { return s.Route(longest).Has("Programmed=True/Programmed") })
	// This leaves an error, a queue and a difference to show.
	s.BreakOCI(oci.Fault{Path: id + "/listeners", Body: "troupe_http_81", FailWorkRequest: true, Message: longest})
	s.ApplyGateway("web", "gatewayClassName: oci", Listeners(HTTPListener("http", 80), HTTPListener(longest, 81)))

	tab := s.open("")
	for _, page := range [][2]string{
		{"#/load-balancers/" + id, card("Recent batches") + " .error"},
		{"#/load-balancers", "td"},
		{"#/", ".attention li"},
		{"#/tree?Supervisor/HTTPRoute=1", `.node a[title^="HTTPRoute/"]`},
		{"#/actors?namespace=" + s.Namespace, actorNames},
		{"#/actors/LoadBalancer/" + id, ".plot"},
		{"#/actors/" + s.ActorID("Gateway", "web"), card("Conditions")},
		{"#/actors/" + s.ActorID("HTTPRoute", longest[1:]), card("Traffic")},
		{"#/explain?gateway=" + s.Namespace + "/web&method=POST&url=http://shop.test/" + longest, card("Rules that lost")},
	} {
		tab.visit(page[0])
		tab.await(page[1])
		for _, width := range []int{360, 600, 768, 1280} {
			tab.resize(width)
			if faults := evaluate[[]string](tab, layoutFaults); len(faults) > 0 {
				t.Errorf("%.40s at %d px has no room for %q", page[0], width, faults)
			}
		}
	}
}
