package routing

import (
	"slices"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// awaitPodsInSets waits until all the sets together hold that many backends.
func awaitPodsInSets(g *Gateway, count int) {
	g.Helper()
	g.Eventually(func() error {
		held := 0
		for _, set := range g.LoadBalancer().BackendSets {
			held += len(set.Backends)
		}
		return Equal("backends", held, count)
	})
}

func TestSharesHoldWhateverThePodCounts(t *testing.T) {
	s := Shared(t)
	s.Deploy("one", "two", "three", "idle")
	s.Scale("two", 2)
	s.Scale("three", 3)
	g := s.ProgrammedGateway()
	s.ApplyRoute("shop", Rules(Split("/", "one: 700", "two: 50", "three: 250", "idle: 0"))).Await("Programmed=True")
	awaitPodsInSets(g, 6)
	want := map[string]float64{"one": 70, "two": 5, "three": 25}
	g.ExpectShares(GET("/"), want)

	before := len(g.Writes())
	s.Scale("two", 7)
	awaitPodsInSets(g, 11)
	g.ExpectShares(GET("/"), want)
	s.Must(Equal("kinds of write", slices.Compact(Summary(g.Writes()[before:])), []string{"PUT backendSets"}))
}

func TestCanarySamples(t *testing.T) {
	s := Shared(t)
	s.ApplySamples("canary/apps.yaml", "canary/gateway.yaml")
	s.AwaitEndpoints("stable", 3)
	s.AwaitEndpoints("canary", 1)
	g, route := s.Gateway("store"), s.Route("store")
	s.ApplySamples("canary/route.yaml")
	route.Await("Programmed=True")
	awaitPodsInSets(g, 4)
	g.ExpectShares(GET("/"), map[string]float64{"stable": 90, "canary": 10})

	step := func(file string) []string {
		return Summary(g.WritesDuring(func() {
			g.UnderLoad(GET("/"), []string{"stable", "canary"}, func() {
				s.ApplySamples("canary/steps/" + file)
				route.Await("Programmed=True")
			})
		}))
	}
	s.Must(Equal("writes", step("half.yaml"), []string{"PUT backendSets"}))
	g.ExpectShares(GET("/"), map[string]float64{"stable": 50, "canary": 50})

	s.Must(Equal("writes", step("all.yaml"), []string{"POST backendSets", "PUT routingPolicies", "DELETE backendSets"}))
	g.ExpectShares(GET("/"), map[string]float64{"canary": 100})
}

func TestProgrammedMeansThatTheNewWeightsAreServed(t *testing.T) {
	s := Shared(t)
	s.Deploy("stable", "canary")
	g := s.ProgrammedGateway()
	s.ApplyRoute("shop", Rules(Split("/", "stable: 9", "canary: 1"))).Await("Programmed=True")
	s.BreakOCI(oci.Fault{Path: g.Path("/backendSets"), Delay: "1s", Count: 1})
	s.ApplyRoute("shop", Rules(Split("/", "stable: 1", "canary: 3"))).Await("Programmed=True")
	g.ExpectShares(GET("/"), map[string]float64{"stable": 25, "canary": 75})
}

func TestStatusSaysHowFarOffASplitIs(t *testing.T) {
	s := Shared(t)
	s.Deploy("stable", "canary")
	s.Scale("canary", 0)
	g := s.ProgrammedGateway()
	route := s.ApplyRoute("shop", Rules(Split("/", "stable: 80", "canary: 20")))
	route.Await("Programmed=True", "20", "points")
	g.ExpectShares(GET("/"), map[string]float64{"stable": 100})

	s.Scale("canary", 1)
	s.Eventually(func() error {
		message := route.Await("Programmed=True").Message
		return Expect(!strings.Contains(message, "points"), "status still says: %s", message)
	})
	g.ExpectShares(GET("/"), map[string]float64{"stable": 80, "canary": 20})

	Delete(s.Fixture, kube.Services, "canary")
	route.Await("ResolvedRefs=False/BackendNotFound", "canary")
	g.AwaitNoSetOf("canary")
	awaitPodsInSets(g, 1)
	g.ExpectShares(GET("/"), map[string]float64{"stable": 100})
}

func TestRulesToOneBackendShareASetAndSplitsDoNot(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	g := s.ProgrammedGateway()
	g.ExpectAnswers([]Conditions{
		s.ApplyRoute("single", Rules(Split("/a", "shop: 7"), Split("/b", "shop: 1", "blog: 0"), Split("/c", "shop: 1", "shop: 2"))),
		s.RouteTo("shop"),
	}, []Exchange{{GET("/a"), "shop"}, {GET("/b"), "shop"}, {GET("/c"), "shop"}})
	s.Must(Equal("backend sets, with the default", len(g.LoadBalancer().BackendSets), 2))

	s.ApplyRoute("splits", Rules(Split("/d", "shop: 99", "blog: 1"), Split("/e", "shop: 1", "blog: 1"))).Await("Programmed=True")
	s.Must(Equal("backend sets, with the default", len(g.LoadBalancer().BackendSets), 4))
	s.Must(Equal("Pods that answer", len(g.RepliesTo(GET("/e"))), 2))
}
