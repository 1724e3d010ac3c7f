package routing

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// One of the writes tags the adopted load balancer as this cluster's.
func TestFortyFiveRoutesCostTwentyWrites(t *testing.T) {
	s := Shared(t)
	services, routes := Numbered("svc", 15), Numbered("route", 45)
	for i, name := range routes {
		s.ApplyRoute(name, Rules(Rule(Prefix("/"+name), services[i%len(services)])))
	}
	s.Deploy(services...)

	g := s.Adopt(s.CreateLoadBalancer())
	for i, name := range routes {
		s.Route(name).Await("Programmed=True")
		g.ExpectAnswer(GET("/"+name), services[i%len(services)])
	}
	g.AwaitAttachedRoutes("http", 45)
	g.AwaitIdle()
	s.Must(Expect(len(g.Writes()) <= 20, "%d writes: %v", len(g.Writes()), Summary(g.Writes())))
}

func TestSetIsFilledBeforeAPolicyNamesIt(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	s.Deploy("blog")
	writes := g.WritesDuring(func() { s.RouteTo("blog").Await("Programmed=True") })
	s.Must(Equal("writes", Summary(writes), []string{"POST backendSets", "PUT routingPolicies"}))
	s.Must(Contains(string(writes[0].Body), List(s.Fixture, kube.Pods, "app=blog")[0].Status.PodIP))
}

func TestSwitchingServiceFailsNoRequest(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("blue")
	s.Deploy("green")
	writes := g.WritesDuring(func() {
		g.UnderLoad(GET("/blue"), []string{"blue", "green"}, func() {
			s.ApplyRoute("blue", Rules(Rule(Prefix("/blue"), "green"))).Await("Programmed=True")
			g.ExpectAnswer(GET("/blue"), "green")
			g.AwaitNoSetOf("blue")
		})
	})
	s.Must(Equal("writes", Summary(writes), []string{"POST backendSets", "PUT routingPolicies", "DELETE backendSets"}))
}

func TestDeletingTheLastRouteLeavesOnlyTheListener(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.AwaitNoSetOf("shop")
	g.AwaitAttachedRoutes("http", 0)
	g.ExpectAnswer(GET("/shop"), BadGateway)
	s.Must(Equal("backend sets", len(g.LoadBalancer().BackendSets), 1))
}

func TestIdleLoadBalancerIsOnlyRead(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.Scale("shop", 3) // OCI returns backends in an order of its own.
	g := s.ProgrammedGateway()
	s.RouteTo("shop").Await("Programmed=True")
	g.AwaitIdle()

	since, writesBefore, readsBefore := time.Now(), len(g.Writes()), len(g.Reads())
	Patch(s.Fixture, kube.HTTPRoutes, "shop", "metadata: {labels: {touched: once}}")
	Patch(s.Fixture, kube.Gateways, "web", "metadata: {labels: {touched: once}}")
	Patch(s.Fixture, kube.Services, "shop", "metadata: {labels: {touched: once}}")
	g.AwaitIdle()
	s.Must(Equal("writes to OCI", Summary(g.Writes()[writesBefore:]), nil))
	s.Must(Equal("writes to Kubernetes", s.KubernetesWrites(since, s.Namespace), nil))

	reads := g.Reads()[readsBefore:]
	s.Must(Equal("kinds of read", slices.Compact(slices.Sorted(slices.Values(Summary(reads)))), []string{"GET health", "GET loadBalancer"}))
	allowed := len(s.Replicas()) * (2 + int(time.Since(since)/DriftInterval))
	s.Must(Expect(len(reads) <= allowed, "%d reads, want at most %d", len(reads), allowed))
}

func TestDriftIsRepaired(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	lb, set := g.LoadBalancer(), g.SetOf("shop")

	s.AtConsole(http.MethodPut, g.Path("/backendSets/"+set), "{policy: ROUND_ROBIN, healthChecker: {protocol: TCP}, backends: []}")
	g.AwaitBackends("shop")

	s.AtConsole(http.MethodPut, g.Path("/routingPolicies/"+Names(lb.RoutingPolicies)[0]), fmt.Sprintf(`
rules: [{name: edited, condition: "http.request.url.path eq '/edited'", actions: [{name: FORWARD_TO_BACKENDSET, backendSetName: %s}]}]`, set))
	g.AwaitAnswer(GET("/shop"), "shop")
	g.ExpectAnswer(GET("/edited"), BadGateway)

	s.AtConsole(http.MethodDelete, g.Path("/listeners/"+Names(lb.Listeners)[0]), "")
	g.AwaitAnswer(GET("/shop"), "shop")

	s.AtConsole(http.MethodPut, g.Path("/updateShape"), "{shapeName: flexible, shapeDetails: {minimumBandwidthInMbps: 50, maximumBandwidthInMbps: 50}}")
	g.AwaitBandwidth("10-100")
}

func TestListenerAddedToOurLoadBalancerOutlivesTheGateway(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	id := g.LoadBalancerID()
	s.AddListener(id, "theirs", 8000, "shop")
	g.UnderLoad(GET("/").OnPort(8000), []string{"shop"}, func() {
		g.AwaitIdle()
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("listener and backend set", ChildNames(s.LoadBalancer(id)), []string{"theirs", "theirs"}))
	s.AtConsole(http.MethodDelete, "/loadBalancers/"+id, "")
}

func TestSeventeenthSetWaitsForRoom(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	g := s.ProgrammedGateway()
	// The default set takes the sixteenth slot.
	services := Numbered("svc", 16)
	fitting, newest := services[:15], services[15]
	for _, service := range services {
		s.Expose("shop", service)
	}
	for _, service := range fitting {
		s.RouteTo(service)
	}
	for _, service := range fitting {
		s.Route(service).Await("Programmed=True")
	}

	g.UnderLoad(GET("/"+fitting[14]), []string{"shop"}, func() {
		s.RouteTo(newest).Await("Accepted=False/LimitExceeded", "16", "backend set")
		Remove(s.Fixture, kube.HTTPRoutes, newest)
		s.RouteTo(newest).Await("Accepted=False/LimitExceeded")

		Delete(s.Fixture, kube.HTTPRoutes, fitting[0])
		s.Route(newest).Await("Programmed=True")
		g.ExpectAnswer(GET("/"+newest), "shop")

		// With no slot to spare, the old set has to go before the new one comes.
		s.ApplyRoute(newest, Rules(Rule(Prefix("/moved"), fitting[0])))
		g.AwaitAnswer(GET("/moved"), "shop")
	})
	g.ExpectNoWriteWasRefused()
}

func TestRouteThatOverfillsThePolicyIsRefused(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	g := s.ProgrammedGateway()
	applyLarge := func(name string, matches int) Conditions {
		var each []string
		for paths := range slices.Chunk(Numbered("/"+name, matches), 60) {
			each = append(each, fmt.Sprintf("{backendRefs: [{name: shop, port: 80}], matches: [{path: {type: Exact, value: %s}}]}",
				strings.Join(paths, "}}, {path: {type: Exact, value: ")))
		}
		return s.ApplyRoute(name, Rules(each...))
	}
	applyLarge("a", 60).Await("Programmed=True")
	applyLarge("b", 60).Await("Accepted=False/LimitExceeded", "100 rules")
	applyLarge("a", 120).Await("Accepted=False/LimitExceeded", "keeps the rules that it had")
	s.Scale("shop", 2)
	g.AwaitBackends("shop")
	g.ExpectAnswer(GET("/a59"), "shop")
	g.ExpectNoWriteWasRefused()
}
