package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// benchmark runs trials, each in a sandbox of its own, and returns rows of the table.
type benchmark struct {
	name string
	run  func(*launcher) ([]figure, error)
	// Those that mostly wait run all at once. The others have the machine to themselves.
	mostlyWaits bool
}

var benchmarks = []benchmark{
	{"batch", func(l *launcher) ([]figure, error) { return l.sideBySide(order{Trial: "batch"}, l.plan.Repeats) }, true},
	{"queue", func(l *launcher) ([]figure, error) { return l.sideBySide(order{Trial: "queue"}, 1) }, true},
	{"drain", troupeAlone("drain", setup{}), true},
	{"footprint", compareFootprints, true},
	{"churn", troupeAlone("churn", setup{}), true},
	{"gateway", troupeAlone("gateway", onDefaults), true},
	{"ec2", troupeAlone("ec2", setup{}), true},
	{"plan", comparePlans, false},
	{"route", compareAdditions, false},
	{"arrival", compareArrivals, false},
	{"load", compareLoads, false},
	{"edits", troupeAlone("edits", setup{HasProxy: true, Placement: "Proxy"}), false},
	{"reaction", troupeAlone("reaction", setup{}), false},
	{"unrelated", troupeAlone("unrelated", setup{}), false},
	{"failover", troupeAlone("failover", setup{}), false},
	{"console", troupeAlone("console", setup{}), false},
	{"scale-proxy", measureScaleWithProxy, false},
	{"scale", compareScales, false},
}

// trial is what happens inside one sandbox.
type trial struct {
	measure func(*rig) ([]figure, error)
	// A pair of replicas runs with the sandbox's write time and drift interval. Otherwise there is one, with its defaults.
	pair, ec2 bool
	// isUnthrottled lifts the limits on requests to OCI: Troupe's own, and the emulator's.
	isUnthrottled bool
}

var trials = map[string]trial{
	"batch":     {measure: measureBatches},
	"queue":     {measure: measureQueue},
	"drain":     {measure: measureDrain},
	"footprint": {measure: measureFootprint},
	"churn":     {measure: measureChurn},
	"reaction":  {measure: measureReaction},
	"scale":     {measure: measureScale, isUnthrottled: true},
	"unrelated": {measure: measureUnrelated},
	"gateway":   {measure: measureNewGateway},
	"route":     {measure: measureAdditions},
	"arrival":   {measure: measureArrivals},
	"load":      {measure: measureLoad},
	"edits":     {measure: measureEdits},
	"failover":  {measure: measureFailover, pair: true},
	"ec2":       {measure: measureEC2, pair: true, ec2: true},
	"console":   {measure: measureConsole, pair: true},
}

func troupeAlone(trial string, with setup) func(*launcher) ([]figure, error) {
	return func(l *launcher) ([]figure, error) { return l.launch(order{Trial: trial, setup: with}) }
}

func benchmarkNames() string {
	var names []string
	for _, each := range benchmarks {
		names = append(names, each.name)
	}
	return strings.Join(names, ", ")
}

func choose(only string) (chosen []benchmark, err error) {
	if only == "" {
		return benchmarks, nil
	}
	names := strings.Split(only, ",")
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			return nil, fmt.Errorf("there is no benchmark %q, only %s", name, benchmarkNames())
		}
	}
	return named(names...), nil
}

func named(names ...string) []benchmark {
	return slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return !slices.Contains(names, b.name) })
}

// runAll goes on after a benchmark fails, since the others take long to repeat.
func runAll(chosen []benchmark, l *launcher) error {
	failures := make([]error, len(chosen))
	var waiting sync.WaitGroup
	for index, each := range chosen {
		if each.mostlyWaits {
			waiting.Go(func() { failures[index] = l.runAndSave(each) })
		}
	}
	waiting.Wait()
	for index, each := range chosen {
		if !each.mostlyWaits {
			failures[index] = l.runAndSave(each)
		}
	}
	return errors.Join(failures...)
}
