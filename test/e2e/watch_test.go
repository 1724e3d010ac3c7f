package e2e

import (
	"net/http"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const routeCollection = "/httproutes$"

func lists(reads []apiproxy.Request) []apiproxy.Request {
	return filter(reads, func(read apiproxy.Request) bool { return !read.Watch })
}

func TestSilentWatchIsReplaced(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	s.breakKubernetes(apiproxy.Fault{Path: routeCollection, Watch: apiproxy.Silence})
	s.Must(s.Sandbox.ClearFaults()) // The watches that were open stay silent.
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.awaitAnswer(get("/shop"), badGateway)
}

func TestWatchThatEndsCleanlyIsResumedWithoutAList(t *testing.T) {
	s := exclusive(t)
	s.servingGateway("shop")
	since := time.Now()
	s.Eventually(func() error {
		return Expect(len(s.kubernetesReads(since, "httproutes")) >= 2, "the watches have not timed out yet")
	})
	s.Must(Equal("lists", lists(s.kubernetesReads(since, "httproutes")), nil))
}

func TestExpiredWatchRelistsAndActsOnWhatItMissed(t *testing.T) {
	for _, expiry := range []string{apiproxy.ExpireAsEvent, apiproxy.ExpireAsStatus} {
		t.Run(expiry, func(t *testing.T) {
			s := exclusive(t)
			g := s.servingGateway("kept", "deleted", "replaced")
			g.underLoad(get("/kept"), []string{"kept"}, func() {
				s.breakKubernetes(apiproxy.Fault{Path: routeCollection, Watch: apiproxy.Silence})
				Delete(s.Fixture, kube.HTTPRoutes, "deleted")
				Delete(s.Fixture, kube.HTTPRoutes, "replaced")
				replacement := s.applyRoute("replaced", rules(rule(prefix("/new"), "kept")))
				s.breakKubernetes(apiproxy.Fault{Path: routeCollection, Watch: expiry})

				replacement.await("Programmed=True")
				g.expectAnswer(get("/new"), "kept")
				g.awaitAnswer(get("/deleted"), badGateway)
				g.awaitAnswer(get("/replaced"), badGateway)
			})
		})
	}
}

func TestListIsReadToItsLastPage(t *testing.T) {
	s := exclusive(t)
	s.breakKubernetes(apiproxy.Fault{Path: "/configmaps$", Watch: apiproxy.Silence})
	for _, name := range numbered("filler", 500) {
		s.applyConfigMap(name, "{}")
	}
	s.applyConfigMap("last", `{maximumBandwidthInMbps: "77"}`)
	s.breakKubernetes(apiproxy.Fault{Path: "/configmaps$", Watch: apiproxy.ExpireAsEvent})
	s.programmedGateway(withConfigMap("last")).awaitBandwidth("10-77")
}

func TestForbiddenListIsNotAnEmptyOne(t *testing.T) {
	for _, resource := range []string{"httproutes", "endpointslices"} {
		t.Run(resource, func(t *testing.T) {
			s := exclusive(t)
			g := s.servingGateway("shop")
			before := len(g.writes())

			s.stopReplicas()
			since := time.Now()
			s.breakKubernetes(apiproxy.Fault{Path: "/" + resource + "$", Status: http.StatusForbidden})
			s.startReplicas()
			s.Eventually(func() error {
				return Expect(len(s.kubernetesReads(since, resource)) >= 4, "the replicas have not tried twice each")
			})
			s.awaitPage(s.replicas()[0], "/readyz", http.StatusServiceUnavailable)

			s.Must(s.Sandbox.ClearFaults())
			s.awaitReplicasReady()
			s.Must(Equal("writes", summary(g.writes()[before:]), nil))
		})
	}
}

func TestLeaderThatCannotWatchYields(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	s.breakKubernetes(apiproxy.Fault{Replica: s.leaderName(), Path: routeCollection, Watch: apiproxy.Silence})
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.awaitAnswer(get("/shop"), badGateway)
}
