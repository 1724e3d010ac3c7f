package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// split is a rule for a prefix, with backends such as "stable: 90".
func split(path string, shares ...string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [%s]}", prefix(path), strings.Join(mapped(shares, func(share string) string {
		service, weight, _ := strings.Cut(share, ": ")
		return fmt.Sprintf("{name: %s, port: 80, weight: %s}", service, weight)
	}), ", "))
}

// expectShares sends one whole cycle of the only set in use, and wants each answer within a point of its percentage.
func (g *gateway) expectShares(r request, want map[string]float64) {
	g.s.Helper()
	sets, filled, cycle := g.loadBalancer().BackendSets, 0, 0
	for _, set := range sets {
		filled += min(1, len(set.Backends))
		for _, backend := range set.Backends {
			cycle += *backend.Weight
		}
	}
	g.s.Must(Expect(filled == 1, "of the sets %v, %d have backends", names(sets), filled))
	got := map[string]float64{}
	for range cycle {
		got[r.answerFrom(g.host())] += 100 / float64(cycle)
	}
	g.s.Must(Equal("answers", names(got), names(want)))
	for answer := range want {
		g.s.Must(Expect(math.Abs(got[answer]-want[answer]) <= 1.001, "of %d requests the shares are %v, want %v", cycle, got, want))
	}
}

// awaitPodsInSets waits until all the sets together hold that many backends.
func (g *gateway) awaitPodsInSets(count int) {
	g.s.Helper()
	g.s.Eventually(func() error {
		held := 0
		for _, set := range g.loadBalancer().BackendSets {
			held += len(set.Backends)
		}
		return Equal("backends", held, count)
	})
}

func TestSharesHoldWhateverThePodCounts(t *testing.T) {
	s := shared(t)
	s.Deploy("one", "two", "three", "idle")
	s.Scale("two", 2)
	s.Scale("three", 3)
	g := s.programmedGateway()
	s.applyRoute("shop", rules(split("/", "one: 700", "two: 50", "three: 250", "idle: 0"))).await("Programmed=True")
	g.awaitPodsInSets(6)
	want := map[string]float64{"one": 70, "two": 5, "three": 25}
	g.expectShares(get("/"), want)

	before := len(g.writes())
	s.Scale("two", 7)
	g.awaitPodsInSets(11)
	g.expectShares(get("/"), want)
	s.Must(Equal("kinds of write", slices.Compact(summary(g.writes()[before:])), []string{"PUT backendSets"}))
}

func TestCanarySamples(t *testing.T) {
	s := shared(t)
	s.applySamples("canary/apps.yaml", "canary/gateway.yaml")
	s.AwaitEndpoints("stable", 3)
	s.AwaitEndpoints("canary", 1)
	g, route := s.gateway("store"), s.route("store")
	s.applySamples("canary/route.yaml")
	route.await("Programmed=True")
	g.awaitPodsInSets(4)
	g.expectShares(get("/"), map[string]float64{"stable": 90, "canary": 10})

	step := func(file string) []string {
		return summary(g.writesDuring(func() {
			g.underLoad(get("/"), []string{"stable", "canary"}, func() {
				s.applySamples("canary/steps/" + file)
				route.await("Programmed=True")
			})
		}))
	}
	s.Must(Equal("writes", step("half.yaml"), []string{"PUT backendSets"}))
	g.expectShares(get("/"), map[string]float64{"stable": 50, "canary": 50})

	s.Must(Equal("writes", step("all.yaml"), []string{"POST backendSets", "PUT routingPolicies", "DELETE backendSets"}))
	g.expectShares(get("/"), map[string]float64{"canary": 100})
}

func TestProgrammedMeansThatTheNewWeightsAreServed(t *testing.T) {
	s := shared(t)
	s.Deploy("stable", "canary")
	g := s.programmedGateway()
	s.applyRoute("shop", rules(split("/", "stable: 9", "canary: 1"))).await("Programmed=True")
	s.breakOCI(oci.Fault{Path: g.path("/backendSets"), Delay: "1s", Count: 1})
	s.applyRoute("shop", rules(split("/", "stable: 1", "canary: 3"))).await("Programmed=True")
	g.expectShares(get("/"), map[string]float64{"stable": 25, "canary": 75})
}

func TestStatusSaysHowFarOffASplitIs(t *testing.T) {
	s := shared(t)
	s.Deploy("stable", "canary")
	s.Scale("canary", 0)
	g := s.programmedGateway()
	route := s.applyRoute("shop", rules(split("/", "stable: 80", "canary: 20")))
	route.await("Programmed=True", "20", "points")
	g.expectShares(get("/"), map[string]float64{"stable": 100})

	s.Scale("canary", 1)
	s.Eventually(func() error {
		message := route.await("Programmed=True").Message
		return Expect(!strings.Contains(message, "points"), "status still says: %s", message)
	})
	g.expectShares(get("/"), map[string]float64{"stable": 80, "canary": 20})

	Delete(s.Fixture, kube.Services, "canary")
	route.await("ResolvedRefs=False/BackendNotFound", "canary")
	g.awaitNoSetOf("canary")
	g.awaitPodsInSets(1)
	g.expectShares(get("/"), map[string]float64{"stable": 100})
}

func TestRulesToOneBackendShareASetAndSplitsDoNot(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	g := s.programmedGateway()
	g.expectAnswers([]conditions{
		s.applyRoute("single", rules(split("/a", "shop: 7"), split("/b", "shop: 1", "blog: 0"), split("/c", "shop: 1", "shop: 2"))),
		s.routeTo("shop"),
	}, []exchange{{get("/a"), "shop"}, {get("/b"), "shop"}, {get("/c"), "shop"}})
	s.Must(Equal("backend sets, with the default", len(g.loadBalancer().BackendSets), 2))

	s.applyRoute("splits", rules(split("/d", "shop: 99", "blog: 1"), split("/e", "shop: 1", "blog: 1"))).await("Programmed=True")
	s.Must(Equal("backend sets, with the default", len(g.loadBalancer().BackendSets), 4))
	s.Must(Equal("Pods that answer", len(g.repliesTo(get("/e"))), 2))
}
