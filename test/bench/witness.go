package main

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// This file watches the answers of a proxy's Pods while a route changes.

const (
	pollPause = 2 * time.Millisecond
	// afterglow is how long a route is still polled once it shows a change.
	afterglow = 100 * time.Millisecond
	// patrolPause is between two requests to the routes that do not change.
	patrolPause = 5 * time.Millisecond
	// shownFaults is how many wrong answers are printed. All are counted.
	shownFaults = 10
)

// transition is what one request is answered before a change, and after it.
type transition struct {
	before, after expectation
	// mayAlternate is true if old and new endpoints can take turns for a moment.
	mayAlternate bool
	hasShown     bool
}

// judge takes one Pod's answers in order, and says what is wrong with each.
func (t *transition) judge(a answer) error {
	switch {
	case t.after.fits(a):
		t.hasShown = true
		return nil
	case !t.before.fits(a):
		return fmt.Errorf("the answer %+v is neither the old one nor the new", a)
	case t.hasShown && !t.mayAlternate:
		return fmt.Errorf("the answer has gone back to %+v", a)
	default:
		return nil
	}
}

// witness keeps a connection to each Pod, since two Pods never take up a change at the same instant.
type witness struct {
	*crowd
	clients     []*client
	sent, wrong atomic.Int64
	stopping    atomic.Bool
	patrols     sync.WaitGroup
}

// witnessAt starts to go round the untouched routes.
func (c *crowd) witnessAt(pods []pod) *witness {
	w := &witness{crowd: c}
	for _, p := range pods {
		w.clients = append(w.clients, c.clientOf(p))
		w.patrols.Go(func() { w.patrol(c.clientOf(p)) })
	}
	return w
}

func (w *witness) stop() (sent, wrong float64) {
	w.stopping.Store(true)
	w.patrols.Wait()
	for _, each := range w.clients {
		each.close()
	}
	return float64(w.sent.Load()), float64(w.wrong.Load())
}

func (w *witness) note(route crowdRoute, fault error) {
	w.sent.Add(1)
	if fault != nil && w.wrong.Add(1) <= shownFaults {
		w.say("%s: %v", routeName(route.number), fault)
	}
}

func (w *witness) patrol(through *client) {
	defer through.close()
	for turn := 0; !w.stopping.Load(); turn++ {
		route := w.routes[turn%len(w.routes)]
		w.note(route, route.expectation().check(through.send(w.requestFor(route, ""))))
		time.Sleep(patrolPause)
	}
}

// timeChange runs from just before the change is sent to the API server, until the last Pod has first shown it.
func (w *witness) timeChange(route crowdRoute, t transition, send func() error) (took time.Duration, err error) {
	shown := make([]time.Time, len(w.clients))
	var polls sync.WaitGroup
	var isLost atomic.Bool
	began := time.Now()
	for index, through := range w.clients {
		polls.Go(func() {
			shown[index] = w.poll(through, route, t, func() bool { return isLost.Load() || time.Since(began) > w.Patience })
		})
	}
	err = send()
	isLost.Store(err != nil)
	polls.Wait()
	for _, at := range shown {
		if at.IsZero() {
			return 0, errors.Join(err, fmt.Errorf("a Pod has not shown the change of %s", routeName(route.number)))
		}
		took = max(took, at.Sub(began))
	}
	return took, err
}

// poll gives the time of the first new answer, or none if it has given up.
func (w *witness) poll(through *client, route crowdRoute, t transition, givesUp func() bool) (shown time.Time) {
	request := w.requestFor(route, "")
	for ; !givesUp() && (shown.IsZero() || time.Since(shown) < afterglow); time.Sleep(pollPause) {
		w.note(route, t.judge(through.send(request)))
		if t.hasShown && shown.IsZero() {
			shown = time.Now()
		}
	}
	return shown
}
