package main

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"troupe/test/sandbox/kube"
)

// This file is the benchmark `arrival`: how soon a proxy shows a new route or an edit, and what it answers meanwhile.

const (
	// A pause of up to twice arrivalPause keeps the samples from falling in step with a proxy's timers.
	arrivalPause = 100 * time.Millisecond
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
	if err != nil {
		return nil, err
	}
	byKubectl, kubectlErr := c.measureArrivalsByKubectl()
	controller, usageErr := c.usage()
	figures = slices.Concat(figures, []figure{measured("the controller's resident memory", inMebibytes, noTarget, controller.residentMiB)}, byKubectl)
	return figures, errors.Join(kubectlErr, usageErr)
}

func (c *crowd) measureChanges(pods []pod) ([]figure, error) {
	arrivals, err := c.watchRounds(pods, "adding routes", c.Arrivals, func(w *witness, round int) ([]float64, error) {
		return w.timeArrival(round%2 == 1, "")
	})
	if err != nil {
		return nil, err
	}
	edits, err := c.watchRounds(pods, "editing routes", c.EditRounds, (*witness).timeEdits)
	if err != nil {
		return nil, err
	}
	memory, err := largestMemory(pods)
	return []figure{
		measured("a new route to its first 200", inMilliseconds, noTarget, arrivals.took...).charted(),
		measured("a new route to its first 200, p99", inMilliseconds, mostArrival, percentile(arrivals.took, 99)).charted(),
		measured("requests while routes were added", asCount, noTarget, arrivals.sent),
		measured("wrong answers while routes were added", asCount, 0, arrivals.wrong).compared(),
		measured("an edit to its first answer", inMilliseconds, noTarget, edits.took...).compared(),
		measured("requests during edits", asCount, noTarget, edits.sent),
		measured("wrong answers during edits", asCount, 0, edits.wrong).compared(),
		measured("a Pod's resident memory", inMebibytes, noTarget, memory.resident).charted(),
		measured("a Pod's memory without its programs' files", inMebibytes, noTarget, memory.anonymous).compared(),
	}, err
}

// measureArrivalsByKubectl has Troupe wait for a policy, as it does for every tool that applies manifests.
func (c *crowd) measureArrivalsByKubectl() ([]figure, error) {
	arrivals, err := c.watchRounds(c.proxies, "adding routes as kubectl", c.Runs, func(w *witness, round int) ([]float64, error) {
		return w.timeArrival(round%2 == 1, "kubectl-create")
	})
	return []figure{
		measured("a new route from kubectl to its first 200", inMilliseconds, noTarget, arrivals.took...),
		measured("wrong answers while kubectl added routes", asCount, 0, arrivals.wrong),
	}, err
}

type watched struct {
	took        []float64 // In milliseconds.
	sent, wrong float64
}

func (c *crowd) watchRounds(pods []pod, what string, rounds int, run func(*witness, int) ([]float64, error)) (seen watched, err error) {
	c.say("%s", what)
	w, began := c.witnessAt(pods), time.Now()
	for round := 0; round < rounds && err == nil && time.Since(began) < c.SampleTime; round++ {
		var took []float64
		took, err = run(w, round)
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

func (w *witness) timeArrival(hasOwnService bool, tool string) ([]float64, error) {
	route, err := w.nextRoute(hasOwnService)
	if err != nil {
		return nil, err
	}
	return w.timeSteps(route, w.arrivalOf(route, tool))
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
