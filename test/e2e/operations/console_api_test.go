package operations

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestLeaderAndStandbyBothShowTheirInsides(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	leader, standby := s.LeaderAndStandby()
	for _, replica := range []control.Replica{leader, standby} {
		c := s.ConsoleOf(replica)
		checkOverview(c, replica, replica == leader)
		checkRouteActor(c, "shop")
		s.Eventually(func() error { return listsLoadBalancer(c, g, replica == leader) })
		s.Must(Equal("desired backend sets", Names(c.LoadBalancer(g).Desired.BackendSets), Names(g.LoadBalancer().BackendSets)))
		s.Must(Equal("route", c.Explain(g, GET("/shop")).Route, s.Namespace+"/shop"))
	}

	timeline := s.ConsoleOf(leader).Actor(s.ActorID("Gateway", "web")).Timeline
	s.Must(Contains(fmt.Sprint(timeline), "add finalizer kubernetes", "create the load balancer cloud", "write status kubernetes"))
	for _, part := range s.ConsoleOf(standby).LoadBalancer(g).Parts {
		s.Must(Equal("on a standby, the state of "+part.Name, part.State, "unknown"))
	}
}

func checkOverview(c ConsoleClient, replica control.Replica, leads bool) {
	o := c.Overview()
	c.Must(Equal("replica", []any{o.Replica.Name, o.Replica.IsLeader}, []any{replica.Name, leads}))
	c.Must(Expect(o.Replica.Version != "" && o.Replica.StartedAt.Before(o.Now.Time), "replica: %+v", o.Replica))
	c.Must(Expect(o.History.Bytes > 0 && o.History.Bytes <= o.History.LimitBytes, "history: %+v", o.History))
	c.Must(Expect(slices.Contains(o.Namespaces, c.Namespace), "namespaces: %v", o.Namespaces))
	c.Eventually(func() error {
		for _, watcher := range c.Overview().Watchers {
			if watcher.Actor == "Watcher/HTTPRoute" {
				return Expect(watcher.Synced && watcher.Objects > 0 && !watcher.LastEvent.IsZero(), "watcher: %+v", watcher)
			}
		}
		return errors.New("no watcher of routes is listed")
	})
}

func checkRouteActor(c ConsoleClient, name string) {
	id := c.Scenario.ActorID("HTTPRoute", name)
	c.Eventually(func() error {
		conditions := Mapped(c.Actor(id).Conditions, func(each ShownCondition) string { return each.Scope + " " + each.Type + "=" + each.Status })
		return Contains(fmt.Sprint(conditions), "Gateway "+c.Namespace+"/web Accepted=True")
	})
	route := ReadConsole[ActorInFull](c, "/api/actors/"+url.PathEscape(id))
	c.Must(Equal("names", []string{route.ID, route.Kind, route.Object, route.Namespace, route.Parent},
		[]string{id, "HTTPRoute", c.Namespace + "/" + name, c.Namespace, "Supervisor/HTTPRoute"}))
	c.Must(Expect(len(route.Timeline) > 0, "the timeline is empty"))
	for i, run := range route.Timeline {
		c.Must(Expect(len(run.Triggers) > 0 && !run.Triggers[0].At.After(run.Start.Time), "nothing queued %+v", run))
		c.Must(Expect(i == 0 || !run.Start.Before(route.Timeline[i-1].End.Time), "reconciles overlap: %+v", route.Timeline))
	}
}

func listsLoadBalancer(c ConsoleClient, g *Gateway, readsOCI bool) error {
	want := LoadBalancerRow{ID: g.LoadBalancerID(), Actor: g.LoadBalancerActor(), Type: "loadBalancer", WritesKnown: readsOCI, Fallback: "off", Gateways: []string{c.Namespace + "/web"}}
	if readsOCI {
		want.State, want.Addresses = "ACTIVE", []string{g.Host()}
	}
	all := ReadConsole[[]LoadBalancerRow](c, "/api/load-balancers")
	return Equal("load balancer", Filter(all, func(each LoadBalancerRow) bool { return each.ID == want.ID }), []LoadBalancerRow{want})
}

func TestActorsAreFilteredSortedAndPaged(t *testing.T) {
	s := Shared(t)
	leader, _ := s.LeaderAndStandby()
	c := s.ConsoleOf(leader)
	var routes []string
	for _, name := range []string{"a", "b", "c"} {
		s.RouteTo(name)
		routes = append(routes, c.Actor(s.ActorID("HTTPRoute", name)).ID)
	}
	ours := "kind=HTTPRoute&namespace=" + s.Namespace
	for query, want := range map[string][]string{
		ours:                                      routes,
		ours + "&state=&search=&limit=":           routes,
		ours + "&order=desc":                      {routes[2], routes[1], routes[0]},
		ours + "&sort=kind&order=desc":            routes,
		ours + "&offset=1&limit=1":                routes[1:2],
		ours + "&offset=9":                        nil,
		ours + "&state=quarantined":               nil,
		ours + "&minRestarts=1":                   nil,
		ours + "&minMailbox=1000":                 nil,
		ours + "&minReconcileMs=3600000":          nil,
		ours + "&parent=none":                     nil,
		ours + "&parent=Supervisor/HTTPRoute":     routes,
		"search=" + strings.ToUpper(routes[1]):    routes[1:2],
		"parent=none&search=supervisor/httproute": {"Supervisor/HTTPRoute"},
	} {
		s.Must(Equal(query, IDsOf(c.Actors(query)), want))
	}
	s.Must(Equal("total", c.Send(http.MethodGet, "/api/actors?limit=1&"+ours).Header.Get("X-Total-Count"), "3"))

	busiest := Mapped(c.Actors("sort=reconciles&order=desc"), func(actor ActorRow) int { return actor.Reconciles })
	s.Must(Expect(busiest[0] > 0 && slices.IsSortedFunc(busiest, func(a, b int) int { return cmp.Compare(b, a) }), "reconciles: %v", busiest))

	for _, query := range []string{"sort=size", "order=up", "state=sad", "limit=-1", "offset=1x", "minMailbox=many"} {
		name, _, _ := strings.Cut(query, "=")
		s.Must(Contains(c.Expect(http.StatusBadRequest, http.MethodGet, "/api/actors?"+query).Body, name))
	}
	for _, path := range []string{"actors/" + s.ActorID("HTTPRoute", "absent"), "load-balancers/ocid1.absent", "absent"} {
		c.Expect(http.StatusNotFound, http.MethodGet, "/api/"+path)
	}
}

func TestConsoleListsTheReplicasAndFollowsAFailover(t *testing.T) {
	s := Exclusive(t)
	first, second := s.LeaderAndStandby()
	awaitRoles(s.ConsoleOf(first), first.Name, first.Name+" self leader ready", second.Name+" ready")
	c := s.ConsoleOf(second)
	awaitRoles(c, first.Name, first.Name+" leader ready", second.Name+" self ready")
	firstElected := c.Overview().Leader.Since

	s.Must(s.Sandbox.StopReplica(first.Name))
	s.Eventually(func() error { return Equal("the standby leads", c.Overview().Replica.IsLeader, true) })
	s.Must(s.Sandbox.StartReplica(first.Name))
	awaitRoles(c, second.Name, first.Name+" ready", second.Name+" self leader ready")
	s.Must(Expect(c.Overview().Leader.Since.After(firstElected.Time), "the new leader has led since %v", firstElected))
}

func awaitRoles(c ConsoleClient, leader string, want ...string) {
	c.Helper()
	slices.Sort(want)
	flag := func(isSet bool, word string) string { return map[bool]string{true: " " + word}[isSet] }
	c.Eventually(func() error {
		o := c.Overview()
		var got []string
		for _, each := range o.Replicas {
			got = append(got, each.Name+flag(each.IsSelf, "self")+flag(each.IsLeader, "leader")+flag(each.Ready, "ready"))
		}
		return errors.Join(Equal("replicas", got, want), Expect(o.Leader != nil && o.Leader.Name == leader, "leader: %+v", o.Leader))
	})
}

func TestAttentionSaysWhyARouteIsNotLive(t *testing.T) {
	s, own := WithOwnController(t)
	own.Start()
	c, route := own.ConsoleClient(), s.ActorID("HTTPRoute", "shop")
	s.RouteTo("shop")
	c.AwaitConcern(route, "warning: waiting for Gateway "+s.Namespace+"/web")

	s.MarkedGateway(oci.Fault{Status: http.StatusBadRequest, Code: "LimitExceeded", Message: "no more load balancers"})
	c.AwaitConcern(s.ActorID("Gateway", "web"), "error: ", "no more load balancers")

	s.ApplyConfig("marked", Location)
	c.AwaitConcern(route, "error: ", "Service "+s.Namespace+"/shop")

	s.Deploy("shop")
	c.AwaitConcern(route, "warning: a rollout will fail requests")
	s.Eventually(func() error { return Equal("concerns", len(c.Overview().Attention), 1) })
	s.Gateway("web").AwaitAnswer(GET("/shop"), "shop")
}

func TestDependenciesLeadBothWays(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	leader, _ := s.LeaderAndStandby()
	c, route, gateway := s.ConsoleOf(leader), s.ActorID("HTTPRoute", "shop"), s.ActorID("Gateway", "web")
	names := func(links []Link, actor string) bool {
		return slices.ContainsFunc(links, func(each Link) bool { return each.Actor == actor && each.What != "" })
	}
	for _, pair := range [][2]string{
		{route, gateway},
		{route, g.LoadBalancerActor()},
		{gateway, "GatewayClass/" + s.Class},
		{g.LoadBalancerActor(), route},
		{g.LoadBalancerActor(), s.ActorID("Service", "shop")},
	} {
		s.Eventually(func() error {
			reader, author := c.Actor(pair[0]), c.Actor(pair[1])
			return errors.Join(Expect(names(reader.DependsOn, author.ID), "%s depends on %v, not %s", reader.ID, reader.DependsOn, author.ID),
				Expect(names(author.Dependents, reader.ID), "%s has dependents %v, not %s", author.ID, author.Dependents, reader.ID))
		})
	}

	Remove(s.Fixture, kube.HTTPRoutes, "shop")
	s.Eventually(func() error {
		return Expect(!names(c.Actor(gateway).Dependents, route), "a deleted route is a dependent")
	})
}

func TestLoadBalancerShowsItsWriteItsQueueAndItsBatches(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	leader, _ := s.LeaderAndStandby()
	c := s.ConsoleOf(leader)

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	s.ApplyRoute("first", Rules(Rule(Prefix("/first"), "shop")))
	s.Eventually(func() error {
		write := c.LoadBalancer(g).InFlight
		return Expect(write != nil && write.WorkRequest != "", "in flight: %+v", write)
	})
	const merged = 3
	for i := range merged {
		s.ApplyRoute(fmt.Sprint("later", i), Rules(Rule(Prefix(fmt.Sprint("/later", i)), "shop")))
	}
	var busy LoadBalancerInFull
	s.Eventually(func() error {
		busy = c.LoadBalancer(g)
		return Equal("changes in the queue", Mapped(busy.Queue, func(write PlannedWrite) int { return write.Changes }), []int{merged})
	})
	s.Must(Equal("writing", busy.Writing, busy.InFlight.Description))
	s.Must(Equal("parts out of step", partsOutOfStep(busy), []string{"routingPolicy differs"}))
	_, workRequest, err := s.Sandbox.Call(http.MethodGet, "/oci/api/20170115/loadBalancerWorkRequests/"+busy.InFlight.WorkRequest, nil)
	s.Must(errors.Join(err, Contains(string(workRequest), g.LoadBalancerID())))

	s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime))
	var idle LoadBalancerInFull
	s.Eventually(func() error {
		idle = c.LoadBalancer(g)
		return errors.Join(Equal("in flight", idle.InFlight, nil), Equal("queue", idle.Queue, nil), Equal("parts out of step", partsOutOfStep(idle), nil))
	})
	s.Must(Equal("last batch", idle.Batches[0].PlannedWrite, busy.Queue[0]))
	s.Must(Equal("the batch before", idle.Batches[1].WorkRequest, busy.InFlight.WorkRequest))
	s.Must(Equal("batches", len(idle.Batches), len(g.Writes())))
	s.Must(Contains(fmt.Sprint(idle.Limits), "{listeners 1 1 16}", "{backend_sets 2 2 16}"))
	s.Must(Equal("observed backend sets", Names(idle.Observed.BackendSets), Names(g.LoadBalancer().BackendSets)))
}

func partsOutOfStep(lb LoadBalancerInFull) (parts []string) {
	for _, part := range lb.Parts {
		if part.State != "inSync" {
			parts = append(parts, part.Type+" "+part.State)
		}
	}
	return parts
}

func TestLiveExplainAgreesWithTraffic(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop", "blog")
	s.ApplyRoute("special", Rules(Rule(Exact("/shop/news"), "blog"), Rule(AllOf(Prefix("/shop"), Header("x-beta", "yes")), "blog"),
		Rule(AllOf(Prefix("/blog"), Query("buy", "1")), "shop"))).Await("Programmed=True")
	s.ApplyRoute("broken", Rules(Rule(Prefix("/shop/old"), "absent"))).Await("ResolvedRefs=False")
	g.AwaitAnswer(GET("/shop/old"), BadGateway)
	leader, _ := s.LeaderAndStandby()
	c := s.ConsoleOf(leader)

	for _, r := range []Request{
		GET("/shop"), GET("/shop/news"), GET("/shop/news/1"), GET("/shopping"), GET("/shop/old/1"), GET("/"),
		GET("/shop", "X-Beta", "yes"), GET("/shop", "X-Beta", "no"), GET("/blog?buy=1"), GET("/blog?buy=2"),
	} {
		predicted := BadGateway
		for _, backend := range c.Explain(g, r).Backends {
			predicted = strings.TrimPrefix(backend.Service, s.Namespace+"/")
			s.Must(Equal("backend set", backend.BackendSet, g.SetOf(predicted)))
		}
		g.ExpectAnswer(r, predicted)
	}
	s.Must(Contains(fmt.Sprint(c.Explain(g, GET("/shop", "X-Beta", "no")).Candidates), s.Namespace+"/special", "x-beta"))
	c.Expect(http.StatusBadRequest, http.MethodGet, "/api/explain")
}

func TestConsoleAnswersWhileAnActorHangsAndCanRestartIt(t *testing.T) {
	s, own := WithOwnController(t)
	own.Set("console-actions", "true")
	own.Start()
	c, g := own.ConsoleClient(), s.ServingGateway("shop")
	s.BreakOCI(oci.Fault{Path: g.Path("/routingPolicies"), Delay: "10m", Count: 1})
	s.ApplyRoute("shop", Rules(Rule(Prefix("/moved"), "shop")))
	s.Eventually(func() error { return Expect(c.LoadBalancer(g).InFlight != nil, "no write is in flight") })
	s.ApplyRoute("later", Rules(Rule(Prefix("/later"), "shop")))

	var stuck ActorInFull
	s.Eventually(func() error {
		stuck = c.Actor(g.LoadBalancerActor())
		return Contains(fmt.Sprint(stuck.Queued), s.Namespace+"/later")
	})
	run := stuck.Timeline[len(stuck.Timeline)-1]
	call := run.Steps[len(run.Steps)-1]
	s.Must(Expect(stuck.State == "reconciling" && run.End.IsZero() && call.Kind == "cloud" && call.End.IsZero(), "%s: %+v", stuck.State, run))
	c.ReadEverything()
	s.Must(Equal("reconciles while it hangs", c.Actor(stuck.ID).Reconciles, stuck.Reconciles))

	c.Expect(http.StatusAccepted, http.MethodPost, "/api/actors/"+stuck.ID+"/restart")
	g.AwaitAnswer(GET("/later"), "shop")
	s.Must(Equal("restarts", c.Actor(stuck.ID).Restarts, 1))
	s.Must(Contains(own.Log(), "restart asked for in the console"))
}

func TestReadingCausesNoReconcileAndShowsNoSecret(t *testing.T) {
	s, own := WithOwnController(t)
	own.Set("drift-interval", "0")
	requireToken(own, firstToken)
	own.Start()
	c, g := own.ConsoleClient(), s.ServingGateway("shop")
	reconciles := func() []int { return Mapped(c.Actors(""), func(actor ActorRow) int { return actor.Reconciles }) }
	// The first rounds may meet the last events of the start.
	s.Eventually(func() error {
		before := reconciles()
		c.ReadEverything()
		return Equal("reconciles after reading", reconciles(), before)
	})

	s.BreakOCI(oci.Fault{Path: g.Path("/routingPolicies"), Status: http.StatusUnauthorized})
	s.ApplyRoute("shop", Rules(Rule(Prefix("/moved"), "shop")))
	s.Eventually(func() error { return Contains(fmt.Sprint(c.LoadBalancer(g).Errors), "NotAuthenticated") })
	own.Secrets = append(own.Secrets, s.AdminConfig().BearerToken)
	own.ExpectSecretsKept()
}
