package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// numbered gives names that sort in the order in which they are made.
func numbered(stem string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s%02d", stem, i))
	}
	return names
}

// One of the writes tags the adopted load balancer as this cluster's.
func TestFortyFiveRoutesCostNineteenWrites(t *testing.T) {
	s := shared(t)
	services, routes := numbered("svc", 15), numbered("route", 45)
	for i, name := range routes {
		s.applyRoute(name, rules(rule(prefix("/"+name), services[i%len(services)])))
	}
	s.Deploy(services...)

	g := s.adopt(s.CreateLoadBalancer())
	for i, name := range routes {
		s.route(name).await("Programmed=True")
		g.expectAnswer(get("/"+name), services[i%len(services)])
	}
	g.awaitAttachedRoutes("http", 45)
	g.awaitIdle()
	s.Must(Expect(len(g.writes()) <= 19, "%d writes: %v", len(g.writes()), summary(g.writes())))
}

func TestSetIsFilledBeforeAPolicyNamesIt(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	s.Deploy("blog")
	writes := g.writesDuring(func() { s.routeTo("blog").await("Programmed=True") })
	s.Must(Equal("writes", summary(writes), []string{"POST backendSets", "PUT routingPolicies"}))
	s.Must(Contains(string(writes[0].Body), List(s.Fixture, kube.Pods, "app=blog")[0].Status.PodIP))
}

func TestSwitchingServiceFailsNoRequest(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("blue")
	s.Deploy("green")
	writes := g.writesDuring(func() {
		g.underLoad(get("/blue"), []string{"blue", "green"}, func() {
			s.applyRoute("blue", rules(rule(prefix("/blue"), "green"))).await("Programmed=True")
			g.expectAnswer(get("/blue"), "green")
			g.awaitNoSetOf("blue")
		})
	})
	s.Must(Equal("writes", summary(writes), []string{"POST backendSets", "PUT routingPolicies", "DELETE backendSets"}))
}

func TestDeletingTheLastRouteLeavesOnlyTheListener(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.awaitNoSetOf("shop")
	g.awaitAttachedRoutes("http", 0)
	g.expectAnswer(get("/shop"), badGateway)
	s.Must(Equal("backend sets", len(g.loadBalancer().BackendSets), 1))
}

func TestIdleLoadBalancerIsOnlyRead(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.Scale("shop", 3) // OCI returns backends in an order of its own.
	g := s.programmedGateway()
	s.routeTo("shop").await("Programmed=True")
	g.awaitIdle()

	since, writesBefore, readsBefore := time.Now(), len(g.writes()), len(g.reads())
	Patch(s.Fixture, kube.HTTPRoutes, "shop", "metadata: {labels: {touched: once}}")
	Patch(s.Fixture, kube.Gateways, "web", "metadata: {labels: {touched: once}}")
	Patch(s.Fixture, kube.Services, "shop", "metadata: {labels: {touched: once}}")
	g.awaitIdle()
	s.Must(Equal("writes to OCI", summary(g.writes()[writesBefore:]), nil))
	s.Must(Equal("writes to Kubernetes", s.kubernetesWrites(since, s.Namespace), nil))

	reads := g.reads()[readsBefore:]
	s.Must(Equal("kinds of read", slices.Compact(slices.Sorted(slices.Values(summary(reads)))), []string{"GET health", "GET loadBalancer"}))
	allowed := len(s.replicas()) * (2 + int(time.Since(since)/driftInterval))
	s.Must(Expect(len(reads) <= allowed, "%d reads, want at most %d", len(reads), allowed))
}

func TestDriftIsRepaired(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	lb, set := g.loadBalancer(), g.setOf("shop")

	s.AtConsole(http.MethodPut, g.path("/backendSets/"+set), "{policy: ROUND_ROBIN, healthChecker: {protocol: TCP}, backends: []}")
	g.awaitBackends("shop")

	s.AtConsole(http.MethodPut, g.path("/routingPolicies/"+names(lb.RoutingPolicies)[0]), fmt.Sprintf(`
rules: [{name: edited, condition: "http.request.url.path eq '/edited'", actions: [{name: FORWARD_TO_BACKENDSET, backendSetName: %s}]}]`, set))
	g.awaitAnswer(get("/shop"), "shop")
	g.expectAnswer(get("/edited"), badGateway)

	s.AtConsole(http.MethodDelete, g.path("/listeners/"+names(lb.Listeners)[0]), "")
	g.awaitAnswer(get("/shop"), "shop")

	s.AtConsole(http.MethodPut, g.path("/updateShape"), "{shapeName: flexible, shapeDetails: {minimumBandwidthInMbps: 50, maximumBandwidthInMbps: 50}}")
	g.awaitBandwidth("10-100")
}

func TestListenerAddedToOurLoadBalancerOutlivesTheGateway(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	id := g.loadBalancerID()
	s.AddListener(id, "theirs", 8000, "shop")
	g.underLoad(get("/").onPort(8000), []string{"shop"}, func() {
		g.awaitIdle()
		Remove(s.Fixture, kube.Gateways, "web")
	})
	s.Must(Equal("listener and backend set", childNames(s.LoadBalancer(id)), []string{"theirs", "theirs"}))
	s.AtConsole(http.MethodDelete, "/loadBalancers/"+id, "")
}

func TestSeventeenthSetWaitsForRoom(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.programmedGateway()
	// The default set takes the sixteenth slot.
	services := numbered("svc", 16)
	fitting, newest := services[:15], services[15]
	for _, service := range services {
		s.Expose("shop", service)
	}
	for _, service := range fitting {
		s.routeTo(service)
	}
	for _, service := range fitting {
		s.route(service).await("Programmed=True")
	}

	g.underLoad(get("/"+fitting[14]), []string{"shop"}, func() {
		s.routeTo(newest).await("Accepted=False/LimitExceeded", "16", "backend set")
		Remove(s.Fixture, kube.HTTPRoutes, newest)
		s.routeTo(newest).await("Accepted=False/LimitExceeded")

		Delete(s.Fixture, kube.HTTPRoutes, fitting[0])
		s.route(newest).await("Programmed=True")
		g.expectAnswer(get("/"+newest), "shop")

		// With no slot to spare, the old set has to go before the new one comes.
		s.applyRoute(newest, rules(rule(prefix("/moved"), fitting[0])))
		g.awaitAnswer(get("/moved"), "shop")
	})
	g.expectNoWriteWasRefused()
}

func TestRouteThatOverfillsThePolicyIsRefused(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.programmedGateway()
	// 120 conditions: one such route fits in a policy, and two do not.
	applyLarge := func(name string) conditions {
		var each []string
		for paths := range slices.Chunk(numbered("/"+name, 120), 60) {
			each = append(each, fmt.Sprintf("{backendRefs: [{name: shop, port: 80}], matches: [{path: {type: Exact, value: %s}}]}",
				strings.Join(paths, "}}, {path: {type: Exact, value: ")))
		}
		return s.applyRoute(name, rules(each...))
	}
	applyLarge("a").await("Programmed=True")
	applyLarge("b").await("Accepted=False/LimitExceeded", "200")
	g.expectAnswer(get("/a119"), "shop")
	g.expectNoWriteWasRefused()
}

func (g *gateway) expectNoWriteWasRefused() {
	g.s.Helper()
	refused := filter(g.writes(), func(write oci.Write) bool { return write.Status >= http.StatusBadRequest })
	g.s.Must(Equal("writes that OCI refused", summary(refused), nil))
}
