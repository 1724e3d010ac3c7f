package replicas

import (
	"net/http"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func lists(reads []apiproxy.Request) []apiproxy.Request {
	return Filter(reads, func(read apiproxy.Request) bool { return !read.Watch })
}

func TestSilentWatchIsReplaced(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	s.BreakKubernetes(apiproxy.Fault{Path: RouteCollection, Watch: apiproxy.Silence})
	s.Must(s.Sandbox.ClearFaults()) // The watches that were open stay silent.
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.AwaitAnswer(GET("/shop"), BadGateway)
}

func TestWatchThatEndsCleanlyIsResumedWithoutAList(t *testing.T) {
	s := Exclusive(t)
	s.ServingGateway("shop")
	since := time.Now()
	s.Eventually(func() error {
		return Expect(len(s.KubernetesReads(since, "httproutes")) >= 2, "the watches have not timed out yet")
	})
	s.Must(Equal("lists", lists(s.KubernetesReads(since, "httproutes")), nil))
}

func TestExpiredWatchRelistsAndActsOnWhatItMissed(t *testing.T) {
	for _, expiry := range []string{apiproxy.ExpireAsEvent, apiproxy.ExpireAsStatus} {
		t.Run(expiry, func(t *testing.T) {
			s := Exclusive(t)
			g := s.ServingGateway("kept", "deleted", "replaced")
			g.UnderLoad(GET("/kept"), []string{"kept"}, func() {
				s.BreakKubernetes(apiproxy.Fault{Path: RouteCollection, Watch: apiproxy.Silence})
				Delete(s.Fixture, kube.HTTPRoutes, "deleted")
				Delete(s.Fixture, kube.HTTPRoutes, "replaced")
				replacement := s.ApplyRoute("replaced", Rules(Rule(Prefix("/new"), "kept")))
				s.BreakKubernetes(apiproxy.Fault{Path: RouteCollection, Watch: expiry})

				replacement.Await("Programmed=True")
				g.ExpectAnswer(GET("/new"), "kept")
				g.AwaitAnswer(GET("/deleted"), BadGateway)
				g.AwaitAnswer(GET("/replaced"), BadGateway)
			})
		})
	}
}

func TestListIsReadToItsLastPage(t *testing.T) {
	s := Exclusive(t)
	s.BreakKubernetes(apiproxy.Fault{Path: "/configmaps$", Watch: apiproxy.Silence})
	for _, name := range Numbered("filler", 500) {
		s.ApplyConfigMap(name, "{}")
	}
	s.ApplyConfigMap("last", `{maximumBandwidthInMbps: "77"}`)
	s.BreakKubernetes(apiproxy.Fault{Path: "/configmaps$", Watch: apiproxy.ExpireAsEvent})
	s.ProgrammedGateway(WithConfigMap("last")).AwaitBandwidth("10-77")
}

func TestForbiddenListIsNotAnEmptyOne(t *testing.T) {
	for _, resource := range []string{"httproutes", "endpointslices"} {
		t.Run(resource, func(t *testing.T) {
			s := Exclusive(t)
			g := s.ServingGateway("shop")
			before := len(g.Writes())

			s.StopReplicas()
			since := time.Now()
			s.BreakKubernetes(apiproxy.Fault{Path: "/" + resource + "$", Status: http.StatusForbidden})
			s.StartReplicas()
			s.Eventually(func() error {
				return Expect(len(s.KubernetesReads(since, resource)) >= 4, "the replicas have not tried twice each")
			})
			s.AwaitPage(s.Replicas()[0], "/readyz", http.StatusServiceUnavailable)

			s.Must(s.Sandbox.ClearFaults())
			s.AwaitReplicasReady()
			s.Must(Equal("writes", Summary(g.Writes()[before:]), nil))
		})
	}
}

func TestLeaderThatCannotWatchYields(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	s.BreakKubernetes(apiproxy.Fault{Replica: s.LeaderName(), Path: RouteCollection, Watch: apiproxy.Silence})
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.AwaitAnswer(GET("/shop"), BadGateway)
}
