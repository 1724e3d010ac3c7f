package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"troupe/test/sandbox/control"
)

const (
	crowdRoutes = 10_000
	// Edits of one route, from which one sample is the median.
	editsPerSample = 20

	// They wait for a Gateway that never comes, so each is an actor and an entry for attention, and costs no write.
	crowdManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: crowd%d, annotations: {edit: "%d"}}
spec: {parentRefs: [{name: absent}]}`

	crowdActor = "/api/actors/HTTPRoute/default/crowd0"
)

// What the console's pages ask for each second.
var consoleReads = []struct{ name, path string }{
	{"the overview", "/api/overview"},
	{"a sorted page of 100", "/api/actors?sort=reconcileMs&order=desc&limit=100"},
	{"one actor", crowdActor},
}

func measureConsole(r *rig) ([]figure, error) {
	leader, _, err := r.leaderAndStandby()
	if err != nil {
		return nil, err
	}
	console := control.Client(leader.Console)
	if err := r.gatherCrowd(console); err != nil {
		return nil, err
	}
	var figures []figure
	for _, read := range consoleReads {
		row := figure{Name: "10,000 actors: " + read.name, Format: inMilliseconds, AtMost: 250}
		err = errors.Join(err, row.sample(r.Runs, func() (float64, error) { return timeRead(console, read.path) }))
		figures = append(figures, row)
	}

	react := func() (float64, error) { return r.timeReaction(console) }
	unread := figure{Name: "event to end of reconcile, console unread", Format: inMilliseconds, AtMost: 5}
	err = errors.Join(err, unread.sample(r.Runs, react))
	read := figure{Name: "event to end of reconcile, console read without pause", Format: inMilliseconds, AtMost: 5}
	stop := readWithoutPause(r.ctx, console)
	err = errors.Join(err, read.sample(r.Runs, react), stop())
	return append(figures, unread, read), err
}

func (r *rig) gatherCrowd(console control.Client) error {
	if err := inParallel(crowdRoutes, func(route int) error { return r.apply(crowdManifest, route, 0) }); err != nil {
		return err
	}
	return r.await(func() error {
		var overview struct{ AttentionTotal int }
		if err := readJSON(console, "/api/overview", &overview); err != nil || overview.AttentionTotal < crowdRoutes {
			return errors.Join(err, fmt.Errorf("%d routes have been reconciled", overview.AttentionTotal))
		}
		return nil
	})
}

func readJSON(console control.Client, path string, into any) error {
	_, body, err := console.Call(http.MethodGet, path, nil)
	return errors.Join(err, json.Unmarshal(body, into))
}

func milliseconds(span time.Duration) float64 { return span.Seconds() * 1000 }

func timeRead(console control.Client, path string) (float64, error) {
	started := time.Now()
	_, _, err := console.Call(http.MethodGet, path, nil)
	return milliseconds(time.Since(started)), err
}

func readWithoutPause(ctx context.Context, console control.Client) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		var err error
		for turn := 0; ctx.Err() == nil && err == nil; turn++ {
			_, err = timeRead(console, consoleReads[turn%len(consoleReads)].path)
		}
		ended <- err
	}()
	return func() error { cancel(); return <-ended }
}

// timeReaction edits a route, and only afterwards reads from its timeline how long each edit took it.
func (r *rig) timeReaction(console control.Client) (float64, error) {
	for range editsPerSample {
		if err := r.apply(crowdManifest, 0, time.Now().UnixNano()); err != nil {
			return 0, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	var actor struct {
		Timeline []struct {
			End      time.Time
			Triggers []struct{ At time.Time }
		}
	}
	if err := readJSON(console, crowdActor, &actor); err != nil || len(actor.Timeline) < editsPerSample {
		return 0, errors.Join(err, errors.New("the timeline lacks some edits"))
	}
	var reactions figure
	for _, reconcile := range actor.Timeline[len(actor.Timeline)-editsPerSample:] {
		reactions.Samples = append(reactions.Samples, milliseconds(reconcile.End.Sub(reconcile.Triggers[0].At)))
	}
	return reactions.median(), nil
}
