package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/sandboxtest"
)

// reactionPause keeps the benchmark's own requests away from the controller's, and a sample within the rate limit.
const reactionPause = 150 * time.Millisecond

func measureReaction(r *rig) (figures []figure, err error) {
	// Nothing here waits for a write to end, so none need take time.
	r.WriteTime = 0
	s, err := r.openSite(0, r.Services, r.FirstRoutes)
	if err := errors.Join(err, r.awaitQuiet()); err != nil {
		return nil, err
	}
	for _, change := range []change{
		{"An endpoint change", kube.EndpointSlices.In(r.kube, s.namespace).Dynamic, serviceName(0), func() error { return s.moveEndpoint(0) }},
		{"A route edit", kube.HTTPRoutes.In(r.kube, s.namespace).Dynamic, routeName(0), func() error { return s.editRoute(0) }},
	} {
		var fromEvent, fromRequest []float64
		for range r.Reactions {
			took, err := s.timeChange(change)
			if err != nil {
				return nil, err
			}
			fromEvent, fromRequest = append(fromEvent, milliseconds(took.fromEvent)), append(fromRequest, milliseconds(took.fromRequest))
		}
		figures = append(figures,
			measured(change.name+": watch event to OCI write", inMilliseconds, noTarget, fromEvent...),
			measured(change.name+": watch event to OCI write, p99", inMilliseconds, 25, percentile(fromEvent, 99)),
			measured(change.name+": client's request to OCI write", inMilliseconds, noTarget, fromRequest...),
			measured(change.name+": client's request to OCI write, p99", inMilliseconds, noTarget, percentile(fromRequest, 99)))
	}
	return figures, s.awaitHeld()
}

type change struct {
	name     string
	resource dynamic.ResourceInterface
	object   string
	send     func() error
}

// reaction ends when the write reaches the emulator. The event is that of the benchmark's own watch.
type reaction struct{ fromRequest, fromEvent time.Duration }

func (s *site) timeChange(c change) (reaction, error) {
	object, err := c.resource.Get(s.ctx, c.object, metav1.GetOptions{})
	if err != nil {
		return reaction{}, err
	}
	events, err := c.resource.Watch(s.ctx, metav1.SingleObject(metav1.ObjectMeta{Name: c.object, ResourceVersion: "0"}))
	if err != nil {
		return reaction{}, err
	}
	defer events.Stop()
	arrival := nextGeneration(events, object.GetGeneration())
	time.Sleep(reactionPause)
	sent := time.Now()
	if err := c.send(); err != nil {
		return reaction{}, err
	}
	seen, ok := <-arrival
	if !ok {
		return reaction{}, fmt.Errorf("the watch of %s has ended", c.object)
	}
	time.Sleep(reactionPause)
	write, err := s.awaitWrite(s.controller, sent)
	if err != nil {
		return reaction{}, err
	}
	return reaction{write.Time.Sub(sent), write.Time.Sub(seen)}, s.awaitPoll(write.Time)
}

// nextGeneration gives the time of the first event that changes more than the status.
func nextGeneration(events watch.Interface, current int64) <-chan time.Time {
	arrival := make(chan time.Time, 1)
	go func() {
		defer close(arrival)
		for event := range events.ResultChan() {
			if object, ok := event.Object.(metav1.Object); ok && object.GetGeneration() > current {
				arrival <- time.Now()
				return
			}
		}
	}()
	return arrival
}

// awaitPoll waits until the controller knows that its write has ended, and so takes the load balancer for idle.
func (r *rig) awaitPoll(written time.Time) error {
	return r.await(func() error {
		reads, err := r.readsSince(written)
		polled := slices.ContainsFunc(reads, func(read oci.Write) bool { return strings.Contains(read.Path, "/loadBalancerWorkRequests/") })
		return errors.Join(err, sandboxtest.Expect(polled, "the controller has not asked after its work request"))
	})
}
