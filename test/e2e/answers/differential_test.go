package answers

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	defaultSeeds    = 8
	requestsPerSite = 200
	// A seed gives up after that many differences, which tend to have one cause.
	mostDifferences = 3
)

// SEEDS and FIRST_SEED choose the sites, as they do for the simulation.
func TestBothWaysAndExplainGiveOneAnswer(t *testing.T) {
	t.Parallel()
	first, count := numberIn(t, "FIRST_SEED", 1), numberIn(t, "SEEDS", defaultSeeds)
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		t.Log(seen.counts)
		// A few seeds of someone's choosing may well lack some sort of request.
		if !t.Failed() && first == 1 && seen.counts["requests"] >= defaultSeeds*requestsPerSite {
			seen.expectVariety(t)
		}
	})
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { trySeed(Shared(t), seed, seen) })
	}
}

func numberIn(t *testing.T, variable string, byDefault uint64) uint64 {
	number, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), fmt.Sprint(byDefault)), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return number
}

func trySeed(s *Scenario, seed uint64, seen *tally) {
	made := newSite(seed)
	routes := made.routes()
	s.Cleanup(func() {
		if s.Failed() {
			specs := Mapped(routes, func(fields []string) string { return strings.Join(fields, "; ") })
			s.Logf("FIRST_SEED=%d SEEDS=1 repeats this, with:\n%s\n%s", seed, made.listenersField(), strings.Join(specs, "\n"))
		}
	})
	w, client := openSite(s, made, routes)
	differences := 0
	for _, sent := range several(requestsPerSite, made.visit) {
		if err := w.compare(sent, client, seen); err != nil {
			s.Error(err)
			if differences++; differences == mostDifferences {
				return
			}
		}
	}
}

// openSite also returns the TLS of its clients.
func openSite(s *Scenario, made *site, routes [][]string) (*twins, *tls.Config) {
	s.Helper()
	authority := s.NewAuthority("root")
	s.ApplySecret("public", authority.Issue("a.shop.test"))
	s.DeployStandIns(append(slices.Clone(apps), canary)...)
	s.Expose("nobody", idle)
	w := openTwins(s, made.listenersField())
	// Their names rank them as their ages do, so it does not matter where a second ends.
	for index, name := range Numbered("route", len(routes)) {
		w.route(name, routes[index]...)
	}
	w.awaitRest()
	return w, authority.TrustedBy("a.shop.test")
}

// answer is what comes of a request. The last three are as a backend sees it.
type answer struct {
	status            int
	location          string
	app, host, target string
}

// outcome is every answer that a request can get, of which a weighted rule has two.
type outcome struct {
	answers    []answer
	isStraight bool
}

func (o outcome) String() string {
	return fmt.Sprintf("%+v (straight from OCI: %t)", o.answers, o.isStraight)
}

func (o *outcome) add(one answer) {
	if !slices.Contains(o.answers, one) {
		o.answers = append(o.answers, one)
		slices.SortFunc(o.answers, func(a, b answer) int { return a.status - b.status })
	}
}

func (w *twins) compare(sent visit, client *tls.Config, seen *tally) error {
	r := GET(sent.path+sent.query, sent.headers...).At(sent.host).OnPort(sent.port).Raw()
	if sent.port == securePort {
		r = r.Over(client)
	}
	direct, proxy := outcomeAt(w.direct, r), outcomeAt(w.proxy, r)
	seen.count(sent, direct)
	if !slices.Equal(direct.answers, proxy.answers) || proxy.isStraight {
		return fmt.Errorf("%v\nDirect: %v\nProxy:  %v", r, direct, proxy)
	}
	// explain takes a URL, and says so of a path that none can hold.
	if strings.ContainsFunc(sent.path, func(letter rune) bool { return letter == '\\' || letter > unicode.MaxASCII }) {
		return nil
	}
	return cmp.Or(agreesWithExplain(w.direct, r, sent, direct), agreesWithExplain(w.proxy, r, sent, proxy))
}

// outcomeAt repeats a request that may have met an even split, of which it misses a half once in 2^39.
func outcomeAt(g *Gateway, r Request) (got outcome) {
	g.Helper()
	for range 40 {
		reply, err := r.SendTo(g.Host())
		g.Must(Expect(err == nil, "%v at Gateway %s: %v", r, g.Name, err))
		got.add(answer{reply.Status, reply.Received.Header.Get("Location"), reply.Pod, reply.Host, reply.Path})
		got.isStraight = got.isStraight || reply.WentStraight()
		if len(got.answers) > 1 || reply.Status != http.StatusServiceUnavailable && reply.Pod != canary {
			break
		}
	}
	return got
}

func agreesWithExplain(g *Gateway, r Request, sent visit, got outcome) error {
	g.Helper()
	want, verdict := explain(g, r, sent)
	return Expect(slices.Equal(got.answers, want.answers) && got.isStraight == want.isStraight,
		"%v at Gateway %s\ngot:     %v\nexplain: %v\n%s", r, g.Name, got, want, verdict)
}

func explain(g *Gateway, r Request, sent visit) (want outcome, verdict string) {
	g.Helper()
	told := g.ConsoleOf(g.Replicas()[0]).Explain(g, r)
	if told.Redirect != nil {
		return outcome{answers: []answer{{status: told.Status, location: told.Redirect.Location}}}, told.Verdict
	}
	if told.Status != 0 {
		return outcome{answers: []answer{{status: told.Status}}}, told.Verdict
	}
	host, path := sent.host, sent.path
	if told.Rewrite != nil {
		host, path = told.Rewrite.Host, told.Rewrite.Path
	}
	for _, backend := range told.Backends {
		if backend.Endpoints == 0 {
			want.add(answer{status: http.StatusServiceUnavailable})
		} else {
			want.add(answer{http.StatusOK, "", strings.TrimPrefix(backend.Service, g.Namespace+"/"), host, path + sent.query})
		}
	}
	want.isStraight = told.ServedBy == "oci"
	return want, told.Verdict
}

// tally counts what came of the requests to the Gateways with the placement Direct.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (t *tally) count(sent visit, got outcome) {
	t.Lock()
	defer t.Unlock()
	first := got.answers[0]
	for sort, applies := range map[string]bool{
		"requests":                 true,
		"straight":                 got.isStraight,
		"weighted":                 len(got.answers) > 1,
		"rewritten":                first.app != "" && strings.HasPrefix(first.target, "/new"),
		"redirected":               first.location != "",
		strconv.Itoa(first.status): true,
		"secure":                   sent.port == securePort,
	} {
		if applies {
			t.counts[sort]++
		}
	}
}

// expectVariety keeps the test from passing because the proxy serves everything, or nothing matches.
func (t *tally) expectVariety(test *testing.T) {
	if t.counts["straight"] < t.counts["requests"]/6 {
		test.Error("too few requests went straight from OCI")
	}
	for _, sort := range []string{"weighted", "rewritten", "redirected", "secure", "400", "404", "500", "503"} {
		if t.counts[sort] == 0 {
			test.Errorf("no request counts as %s", sort)
		}
	}
}
