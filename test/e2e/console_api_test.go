package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestLeaderAndStandbyBothShowTheirInsides(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	leader, standby := s.leaderAndStandby()
	for _, replica := range []control.Replica{leader, standby} {
		c := s.consoleOf(replica)
		c.checkOverview(replica, replica == leader)
		c.checkRouteActor("shop")
		s.Eventually(func() error { return c.listsLoadBalancer(g, replica == leader) })
		s.Must(Equal("desired backend sets", names(c.loadBalancer(g).Desired.BackendSets), names(g.loadBalancer().BackendSets)))
		s.Must(Equal("route", c.explain(g, get("/shop")).Route, s.Namespace+"/shop"))
	}

	timeline := s.consoleOf(leader).actor(s.actorID("Gateway", "web")).Timeline
	s.Must(Contains(fmt.Sprint(timeline), "add finalizer kubernetes", "create the load balancer cloud", "write status kubernetes"))
	for _, part := range s.consoleOf(standby).loadBalancer(g).Parts {
		s.Must(Equal("on a standby, the state of "+part.Name, part.State, "unknown"))
	}
}

func (c console) checkOverview(replica control.Replica, leads bool) {
	o := c.overview()
	c.s.Must(Equal("replica", []any{o.Replica.Name, o.Replica.IsLeader}, []any{replica.Name, leads}))
	c.s.Must(Expect(o.Replica.Version != "" && o.Replica.StartedAt.Before(o.Now.Time), "replica: %+v", o.Replica))
	c.s.Must(Expect(o.History.Bytes > 0 && o.History.Bytes <= o.History.LimitBytes, "history: %+v", o.History))
	c.s.Must(Expect(slices.Contains(o.Namespaces, c.s.Namespace), "namespaces: %v", o.Namespaces))
	c.s.Eventually(func() error {
		for _, watcher := range c.overview().Watchers {
			if watcher.Actor == "Watcher/HTTPRoute" {
				return Expect(watcher.Synced && watcher.Objects > 0 && !watcher.LastEvent.IsZero(), "watcher: %+v", watcher)
			}
		}
		return errors.New("no watcher of routes is listed")
	})
}

func (c console) checkRouteActor(name string) {
	id := c.s.actorID("HTTPRoute", name)
	c.s.Eventually(func() error {
		conditions := mapped(c.actor(id).Conditions, func(each shownCondition) string { return each.Scope + " " + each.Type + "=" + each.Status })
		return Contains(fmt.Sprint(conditions), "Gateway "+c.s.Namespace+"/web Accepted=True")
	})
	route := readConsole[actorInFull](c, "/api/actors/"+url.PathEscape(id))
	c.s.Must(Equal("names", []string{route.ID, route.Kind, route.Object, route.Namespace, route.Parent},
		[]string{id, "HTTPRoute", c.s.Namespace + "/" + name, c.s.Namespace, "Supervisor/HTTPRoute"}))
	c.s.Must(Expect(len(route.Timeline) > 0, "the timeline is empty"))
	for i, run := range route.Timeline {
		c.s.Must(Expect(len(run.Triggers) > 0 && !run.Triggers[0].At.After(run.Start.Time), "nothing queued %+v", run))
		c.s.Must(Expect(i == 0 || !run.Start.Before(route.Timeline[i-1].End.Time), "reconciles overlap: %+v", route.Timeline))
	}
}

func (c console) listsLoadBalancer(g *gateway, readsOCI bool) error {
	want := loadBalancerRow{ID: g.loadBalancerID(), Actor: g.loadBalancerActor(), Fallback: "off", Gateways: []string{c.s.Namespace + "/web"}}
	if readsOCI {
		want.State, want.Addresses = "ACTIVE", []string{g.host()}
	}
	all := readConsole[[]loadBalancerRow](c, "/api/load-balancers")
	return Equal("load balancer", filter(all, func(each loadBalancerRow) bool { return each.ID == want.ID }), []loadBalancerRow{want})
}

func TestActorsAreFilteredSortedAndPaged(t *testing.T) {
	s := shared(t)
	leader, _ := s.leaderAndStandby()
	c := s.consoleOf(leader)
	var routes []string
	for _, name := range []string{"a", "b", "c"} {
		s.routeTo(name)
		routes = append(routes, c.actor(s.actorID("HTTPRoute", name)).ID)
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
		s.Must(Equal(query, idsOf(c.actors(query)), want))
	}
	s.Must(Equal("total", c.send(http.MethodGet, "/api/actors?limit=1&"+ours).header.Get("X-Total-Count"), "3"))

	busiest := mapped(c.actors("sort=reconciles&order=desc"), func(actor actorRow) int { return actor.Reconciles })
	s.Must(Expect(busiest[0] > 0 && slices.IsSortedFunc(busiest, func(a, b int) int { return cmp.Compare(b, a) }), "reconciles: %v", busiest))

	for _, query := range []string{"sort=size", "order=up", "state=sad", "limit=-1", "offset=1x", "minMailbox=many"} {
		name, _, _ := strings.Cut(query, "=")
		s.Must(Contains(c.expect(http.StatusBadRequest, http.MethodGet, "/api/actors?"+query).body, name))
	}
	for _, path := range []string{"actors/" + s.actorID("HTTPRoute", "absent"), "load-balancers/ocid1.absent", "absent"} {
		c.expect(http.StatusNotFound, http.MethodGet, "/api/"+path)
	}
}

func TestConsoleListsTheReplicasAndFollowsAFailover(t *testing.T) {
	s := exclusive(t)
	first, second := s.leaderAndStandby()
	s.consoleOf(first).awaitRoles(first.Name, first.Name+" self leader ready", second.Name+" ready")
	c := s.consoleOf(second)
	c.awaitRoles(first.Name, first.Name+" leader ready", second.Name+" self ready")
	firstElected := c.overview().Leader.Since

	s.Must(s.Sandbox.StopReplica(first.Name))
	s.Eventually(func() error { return Equal("the standby leads", c.overview().Replica.IsLeader, true) })
	s.Must(s.Sandbox.StartReplica(first.Name))
	c.awaitRoles(second.Name, first.Name+" ready", second.Name+" self leader ready")
	s.Must(Expect(c.overview().Leader.Since.After(firstElected.Time), "the new leader has led since %v", firstElected))
}

func (c console) awaitRoles(leader string, want ...string) {
	c.s.Helper()
	slices.Sort(want)
	flag := func(isSet bool, word string) string { return map[bool]string{true: " " + word}[isSet] }
	c.s.Eventually(func() error {
		o := c.overview()
		var got []string
		for _, each := range o.Replicas {
			got = append(got, each.Name+flag(each.IsSelf, "self")+flag(each.IsLeader, "leader")+flag(each.Ready, "ready"))
		}
		return errors.Join(Equal("replicas", got, want), Expect(o.Leader != nil && o.Leader.Name == leader, "leader: %+v", o.Leader))
	})
}

func TestAttentionSaysWhyARouteIsNotLive(t *testing.T) {
	s, own := withOwnController(t)
	own.start()
	c, route := own.console(), s.actorID("HTTPRoute", "shop")
	s.routeTo("shop")
	c.awaitConcern(route, "warning: waiting for Gateway "+s.Namespace+"/web")

	s.markedGateway(oci.Fault{Status: http.StatusBadRequest, Code: "LimitExceeded", Message: "no more load balancers"})
	c.awaitConcern(s.actorID("Gateway", "web"), "error: ", "no more load balancers")

	s.applyConfig("marked", location)
	c.awaitConcern(route, "error: ", "Service "+s.Namespace+"/shop")

	s.Deploy("shop")
	c.awaitConcern(route, "warning: a rollout will fail requests")
	s.Eventually(func() error { return Equal("concerns", len(c.overview().Attention), 1) })
	s.gateway("web").awaitAnswer(get("/shop"), "shop")
}

func TestDependenciesLeadBothWays(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	leader, _ := s.leaderAndStandby()
	c, route, gateway := s.consoleOf(leader), s.actorID("HTTPRoute", "shop"), s.actorID("Gateway", "web")
	names := func(links []link, actor string) bool {
		return slices.ContainsFunc(links, func(each link) bool { return each.Actor == actor && each.What != "" })
	}
	for _, pair := range [][2]string{
		{route, gateway},
		{route, g.loadBalancerActor()},
		{gateway, "GatewayClass/" + s.class},
		{g.loadBalancerActor(), route},
		{g.loadBalancerActor(), s.actorID("Service", "shop")},
	} {
		s.Eventually(func() error {
			reader, author := c.actor(pair[0]), c.actor(pair[1])
			return errors.Join(Expect(names(reader.DependsOn, author.ID), "%s depends on %v, not %s", reader.ID, reader.DependsOn, author.ID),
				Expect(names(author.Dependents, reader.ID), "%s has dependents %v, not %s", author.ID, author.Dependents, reader.ID))
		})
	}

	Remove(s.Fixture, kube.HTTPRoutes, "shop")
	s.Eventually(func() error {
		return Expect(!names(c.actor(gateway).Dependents, route), "a deleted route is a dependent")
	})
}

func TestLoadBalancerShowsItsWriteItsQueueAndItsBatches(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	leader, _ := s.leaderAndStandby()
	c := s.consoleOf(leader)

	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	s.applyRoute("first", rules(rule(prefix("/first"), "shop")))
	s.Eventually(func() error {
		write := c.loadBalancer(g).InFlight
		return Expect(write != nil && write.WorkRequest != "", "in flight: %+v", write)
	})
	const merged = 3
	for i := range merged {
		s.applyRoute(fmt.Sprint("later", i), rules(rule(prefix(fmt.Sprint("/later", i)), "shop")))
	}
	var busy loadBalancerInFull
	s.Eventually(func() error {
		busy = c.loadBalancer(g)
		return Equal("changes in the queue", mapped(busy.Queue, func(write plannedWrite) int { return write.Changes }), []int{merged})
	})
	s.Must(Equal("writing", busy.Writing, busy.InFlight.Description))
	s.Must(Equal("parts out of step", busy.partsOutOfStep(), []string{"routingPolicy differs"}))
	_, workRequest, err := s.Sandbox.Call(http.MethodGet, "/oci/api/20170115/loadBalancerWorkRequests/"+busy.InFlight.WorkRequest, nil)
	s.Must(errors.Join(err, Contains(string(workRequest), g.loadBalancerID())))

	s.Must(s.Sandbox.SetWriteTime(defaultWriteTime))
	var idle loadBalancerInFull
	s.Eventually(func() error {
		idle = c.loadBalancer(g)
		return errors.Join(Equal("in flight", idle.InFlight, nil), Equal("queue", idle.Queue, nil), Equal("parts out of step", idle.partsOutOfStep(), nil))
	})
	s.Must(Equal("last batch", idle.Batches[0].plannedWrite, busy.Queue[0]))
	s.Must(Equal("the batch before", idle.Batches[1].WorkRequest, busy.InFlight.WorkRequest))
	s.Must(Equal("batches", len(idle.Batches), len(g.writes())))
	s.Must(Contains(fmt.Sprint(idle.Limits), "{listeners 1 1 16}", "{backend_sets 2 2 16}"))
	s.Must(Equal("observed backend sets", names(idle.Observed.BackendSets), names(g.loadBalancer().BackendSets)))
}

func (lb loadBalancerInFull) partsOutOfStep() (parts []string) {
	for _, part := range lb.Parts {
		if part.State != "inSync" {
			parts = append(parts, part.Type+" "+part.State)
		}
	}
	return parts
}

func TestLiveExplainAgreesWithTraffic(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop", "blog")
	s.applyRoute("special", rules(rule(exact("/shop/news"), "blog"), rule(allOf(prefix("/shop"), header("x-beta", "yes")), "blog"),
		rule(allOf(prefix("/blog"), query("buy", "1")), "shop"))).await("Programmed=True")
	s.applyRoute("broken", rules(rule(prefix("/shop/old"), "absent"))).await("ResolvedRefs=False")
	g.awaitAnswer(get("/shop/old"), badGateway)
	leader, _ := s.leaderAndStandby()
	c := s.consoleOf(leader)

	for _, r := range []request{
		get("/shop"), get("/shop/news"), get("/shop/news/1"), get("/shopping"), get("/shop/old/1"), get("/"),
		get("/shop", "X-Beta", "yes"), get("/shop", "X-Beta", "no"), get("/blog?buy=1"), get("/blog?buy=2"),
	} {
		predicted := badGateway
		for _, backend := range c.explain(g, r).Backends {
			predicted = strings.TrimPrefix(backend.Service, s.Namespace+"/")
			s.Must(Equal("backend set", backend.BackendSet, g.setOf(predicted)))
		}
		g.expectAnswer(r, predicted)
	}
	s.Must(Contains(fmt.Sprint(c.explain(g, get("/shop", "X-Beta", "no")).Candidates), s.Namespace+"/special", "x-beta"))
	c.expect(http.StatusBadRequest, http.MethodGet, "/api/explain")
}

func (c console) explain(g *gateway, r request) explanation {
	c.s.Helper()
	asked := url.Values{"url": {"http://" + g.host() + ":" + strconv.Itoa(r.port) + r.target}, "gateway": {c.s.Namespace + "/" + g.name}}
	for pair := range slices.Chunk(r.headers, 2) {
		asked.Add("header", pair[0]+": "+pair[1])
	}
	return readConsole[explanation](c, "/api/explain?"+asked.Encode())
}

func TestConsoleAnswersWhileAnActorHangsAndCanRestartIt(t *testing.T) {
	s, own := withOwnController(t)
	own.set("console-actions", "true")
	own.start()
	c, g := own.console(), s.servingGateway("shop")
	s.breakOCI(oci.Fault{Path: g.path("/routingPolicies"), Delay: "10m", Count: 1})
	s.applyRoute("shop", rules(rule(prefix("/moved"), "shop")))
	s.Eventually(func() error { return Expect(c.loadBalancer(g).InFlight != nil, "no write is in flight") })
	s.applyRoute("later", rules(rule(prefix("/later"), "shop")))

	var stuck actorInFull
	s.Eventually(func() error {
		stuck = c.actor(g.loadBalancerActor())
		return Contains(fmt.Sprint(stuck.Queued), s.Namespace+"/later")
	})
	run := stuck.Timeline[len(stuck.Timeline)-1]
	call := run.Steps[len(run.Steps)-1]
	s.Must(Expect(stuck.State == "reconciling" && run.End.IsZero() && call.Kind == "cloud" && call.End.IsZero(), "%s: %+v", stuck.State, run))
	c.readEverything()
	s.Must(Equal("reconciles while it hangs", c.actor(stuck.ID).Reconciles, stuck.Reconciles))

	c.expect(http.StatusAccepted, http.MethodPost, "/api/actors/"+stuck.ID+"/restart")
	g.awaitAnswer(get("/later"), "shop")
	s.Must(Equal("restarts", c.actor(stuck.ID).Restarts, 1))
	s.Must(Contains(own.log(), "restart asked for in the console"))
}

func TestReadingCausesNoReconcileAndShowsNoSecret(t *testing.T) {
	s, own := withOwnController(t)
	own.set("drift-interval", "0")
	own.requireToken(firstToken)
	own.start()
	c, g := own.console(), s.servingGateway("shop")
	reconciles := func() []int { return mapped(c.actors(""), func(actor actorRow) int { return actor.Reconciles }) }
	// The first rounds may meet the last events of the start.
	s.Eventually(func() error {
		before := reconciles()
		c.readEverything()
		return Equal("reconciles after reading", reconciles(), before)
	})

	s.breakOCI(oci.Fault{Path: g.path("/routingPolicies"), Status: http.StatusUnauthorized})
	s.applyRoute("shop", rules(rule(prefix("/moved"), "shop")))
	s.Eventually(func() error { return Contains(fmt.Sprint(c.loadBalancer(g).Errors), "NotAuthenticated") })
	own.secrets = append(own.secrets, s.adminConfig().BearerToken)
	own.expectSecretsKept()
}
