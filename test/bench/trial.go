package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const trialFlag = "trial"

// order is what the launcher asks of one sandbox.
type order struct {
	plan
	Trial  string
	Repeat int
	// Routes is the size of the load, for the trials that run at more than one.
	Routes int
	setup
	// Peer, if given, runs in place of Troupe.
	Peer peer
}

// setup is one way to install Troupe and to use it. The zero value has no proxy, and endpoints that are not Pods.
type setup struct {
	// Slug is for the names of logs, and Label for those of figures.
	Slug, Label string
	HasProxy    bool
	// HasPods makes the endpoints those of ordinary Pods, which by default only the proxy sends to.
	HasPods     bool
	SetsHeaders bool
	Placement   string
}

var (
	onDefaults  = setup{Slug: "defaults", HasProxy: true, HasPods: true}
	withHeaders = setup{Slug: "headers", Label: " that set a header", HasProxy: true, HasPods: true, SetsHeaders: true}
	onDirect    = setup{Slug: "direct", HasProxy: true, HasPods: true, Placement: "Direct"}
	partlyOnOCI = setup{Slug: "oci", Label: ", some on OCI", HasProxy: true}
)

// isOnOCI is true if OCI is to send straight to the endpoints, for as many routes as it has room for.
func (s setup) isOnOCI() bool {
	return !s.HasProxy || s.Placement == "Direct" || s.Placement == "" && !s.HasPods
}

func (o order) String() string {
	name := o.Trial
	if o.Routes > 0 {
		name = fmt.Sprint(name, "-", o.Routes)
	}
	if o.Slug != "" {
		name += "-" + o.Slug
	}
	if o.Peer.isGiven() {
		name += "-peer"
	}
	if o.Repeat > 0 {
		name = fmt.Sprint(name, "-", o.Repeat+1)
	}
	return name
}

func (o order) title() string { return fmt.Sprintf("%d routes%s", o.Routes, o.Label) }

// runTrial prints a line when it is ready, begins when its input is closed, and then prints its figures as JSON.
func runTrial(encoded string) error {
	var o order
	if err := json.Unmarshal([]byte(encoded), &o); err != nil {
		return err
	}
	r, err := newRig(context.Background(), o)
	t := trials[o.Trial]
	if err == nil && !t.pair {
		err = r.prepareController()
	}
	if err != nil {
		return err
	}
	backends, err := serveBackend()
	if err != nil {
		return err
	}
	defer backends.Close()
	fmt.Println("ready")
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	r.hold()
	r.say("measuring")
	figures, err := t.measure(r)
	if !t.pair {
		err = errors.Join(err, r.checkSameProcess())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	r.say("done")
	r.hold()
	return json.NewEncoder(os.Stdout).Encode(figures)
}

func (r *rig) hold() {
	if r.Hold > 0 {
		r.say("holding for %s", r.Hold)
		time.Sleep(r.Hold)
	}
}
