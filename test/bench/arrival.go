package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"troupe/test/sandbox/kube"
)

// This file is the benchmark `arrival`: how soon a proxy shows a new route or an edit, and what it answers meanwhile.

const (
	// Changes are from one to two arrivalPauses apart, so that they do not fall in step with a proxy's timers.
	arrivalPause = 80 * time.Millisecond
	mostArrival  = 50 // In milliseconds, at the 99th percentile.
)

func compareArrivals(l *launcher) ([]figure, error) {
	return l.inTurn(order{Trial: "arrival", Routes: l.plan.largestCrowd(), setup: onDefaults})
}

func measureArrivals(r *rig) ([]figure, error) {
	c, err := r.openCrowd(onTroupe)
	if err != nil {
		return nil, err
	}
	figures, err := c.measureChanges(c.proxies)
	controller, usageErr := c.usage()
	figures = append(figures, measured("the controller's resident memory", inMebibytes, noTarget, controller.residentMiB))
	if err := errors.Join(err, usageErr); err != nil || !r.WithTraefik {
		return figures, err
	}
	if err := c.handOverToTraefik(); err != nil {
		return nil, err
	}
	for _, with := range []traefikSetup{defaultTraefik, unthrottledTraefik} {
		theirs, err := c.measureChangesOfTraefik(with)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", with.name, err)
		}
		figures = beside(figures, series{Who: with.name, IsPeer: true}, theirs)
	}
	return figures, nil
}

func (c *crowd) measureChangesOfTraefik(with traefikSetup) ([]figure, error) {
	p, err := c.startTraefik(with)
	if err != nil {
		return nil, err
	}
	figures, err := c.measureChanges([]pod{p})
	return figures, errors.Join(err, inOrder(func() error { return c.stopTraefik(p) }, c.removeAdditions))
}

// phase is rounds of one kind of change. It ends early once it has taken its time.
type phase struct {
	name   string
	rounds int
	time   time.Duration
	run    func(w *witness, round int) (took []float64, err error)
}

// measureChanges has routes that come alone too, which is the best case of a proxy that throttles.
// From a tool that applies manifests, Troupe holds a route for any policy that may follow.
func (c *crowd) measureChanges(pods []pod) ([]figure, error) {
	phases := []phase{
		{"adding routes", c.Arrivals, c.SampleTime, arrivalsBy("", 0)},
		{"adding lone routes", c.Runs, c.SampleTime, arrivalsBy("", c.LonePause)},
		{"adding lone routes as kubectl", c.Runs, c.SampleTime, arrivalsBy("kubectl-create", c.LonePause)},
		{"editing routes", c.EditRounds, c.SampleTime / 2, (*witness).timeEdits},
	}
	var seen []watched
	for _, each := range phases {
		next, err := c.watch(pods, each)
		if err != nil {
			return nil, err
		}
		seen = append(seen, next)
	}
	arrivals, lone, byKubectl, edits := seen[0], seen[1], seen[2], seen[3]
	memory, err := largestMemory(pods)
	return []figure{
		measured("a new route to its first 200", inMilliseconds, noTarget, arrivals.took...).charted(),
		measured("a new route to its first 200, p99", inMilliseconds, mostArrival, percentile(arrivals.took, 99)).charted(),
		measured("a lone new route to its first 200", inMilliseconds, noTarget, lone.took...).compared(),
		measured("a lone new route from kubectl to its first 200", inMilliseconds, noTarget, byKubectl.took...).charted(),
		measured("requests while routes were added", asCount, noTarget, arrivals.sent+lone.sent+byKubectl.sent),
		measured("wrong answers while routes were added", asCount, 0, arrivals.wrong+lone.wrong+byKubectl.wrong).compared(),
		measured("an edit to its first answer", inMilliseconds, noTarget, edits.took...).compared(),
		measured("requests during edits", asCount, noTarget, edits.sent),
		measured("wrong answers during edits", asCount, 0, edits.wrong).compared(),
		measured("a Pod's resident memory", inMebibytes, noTarget, memory.resident).charted(),
		measured("a Pod's memory without its programs' files", inMebibytes, noTarget, memory.anonymous).compared(),
	}, err
}

type watched struct {
	took        []float64 // In milliseconds.
	sent, wrong float64
}

func (c *crowd) watch(pods []pod, p phase) (seen watched, err error) {
	c.say("%s", p.name)
	w, began := c.witnessAt(pods), time.Now()
	for round := 0; round < p.rounds && err == nil && time.Since(began) < p.time; round++ {
		var took []float64
		took, err = p.run(w, round)
		seen.took = append(seen.took, took...)
	}
	seen.sent, seen.wrong = w.stop()
	return seen, err
}

// step is one change of a route or its Service.
type step struct {
	transition
	send func() error
}

func (w *witness) timeSteps(route crowdRoute, steps ...step) (took []float64, err error) {
	for _, each := range steps {
		time.Sleep(arrivalPause + rand.N(arrivalPause))
		span, err := w.timeChange(route, each.transition, each.send)
		if err != nil {
			return nil, err
		}
		took = append(took, milliseconds(span))
	}
	return took, nil
}

func (w *witness) arrivalOf(route crowdRoute, tool string) step {
	return step{transition{before: notFound, after: route.expectation()}, func() error { return w.createRoute(route, tool) }}
}

// arrivalsBy gives every other route a Service of its own.
func arrivalsBy(tool string, pause time.Duration) func(*witness, int) ([]float64, error) {
	return func(w *witness, round int) ([]float64, error) {
		route, err := w.nextRoute(round%2 == 1)
		if err != nil {
			return nil, err
		}
		time.Sleep(pause)
		return w.timeSteps(route, w.arrivalOf(route, tool))
	}
}

// timeEdits adds a route, and then replaces its Service's endpoints, gives it another Service, and deletes it.
func (w *witness) timeEdits(round int) ([]float64, error) {
	route, err := w.nextRoute(true)
	if err != nil {
		return nil, err
	}
	if _, err := w.timeSteps(route, w.arrivalOf(route, "")); err != nil {
		return nil, err
	}
	moved, repointed := route.expectation(), route
	moved.endpoints = addressBlock(route.service, 0)[crowdEndpoints : 2*crowdEndpoints]
	repointed.service = w.routes[round%len(w.routes)].service
	routes, name := kube.HTTPRoutes.In(w.kube, w.namespace), routeName(route.number)
	return w.timeSteps(route,
		step{transition{before: route.expectation(), after: moved, mayAlternate: true},
			func() error { return w.setEndpoints(serviceName(route.service), moved.endpoints) }},
		step{transition{before: moved, after: repointed.expectation()},
			func() error { return routes.Patch(w.ctx, name, "spec: {rules: "+repointed.rules()+"}") }},
		step{transition{before: repointed.expectation(), after: notFound},
			func() error { return routes.Delete(w.ctx, name) }})
}
