package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"troupe/test/sandbox/sandboxtest"
)

const trialFlag = "trial"

// order is what the launcher asks of one sandbox.
type order struct {
	plan
	Trial  string
	Repeat int
	// Routes is the size of the load, for the trials that run at more than one.
	Routes int
	// Peer, if given, runs in place of Troupe.
	Peer peer
}

func (o order) String() string {
	name := o.Trial
	if o.Routes > 0 {
		name = fmt.Sprint(name, "-", o.Routes)
	}
	if o.Peer.isGiven() {
		name += "-peer"
	}
	if o.Repeat > 0 {
		name = fmt.Sprint(name, "-", o.Repeat+1)
	}
	return name
}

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
	backends, err := sandboxtest.AnswerHealthChecks(":8080", nil)
	if err != nil {
		return err
	}
	defer backends.Close()
	fmt.Println("ready")
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	r.say("measuring")
	figures, err := t.measure(r)
	if !t.pair {
		err = errors.Join(err, r.checkSameProcess())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	r.say("done")
	return json.NewEncoder(os.Stdout).Encode(figures)
}
