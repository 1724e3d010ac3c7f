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
	{"batch", func(l *launcher) ([]figure, error) { return l.sideBySide("batch", l.plan.Repeats) }, true},
	{"queue", func(l *launcher) ([]figure, error) { return l.sideBySide("queue", 1) }, true},
	{"drain", troupeAlone("drain"), true},
	{"footprint", compareFootprints, true},
	{"churn", troupeAlone("churn"), true},
	{"reaction", troupeAlone("reaction"), false},
	{"scale", compareScales, false},
	{"unrelated", troupeAlone("unrelated"), false},
	{"fallback", troupeAlone("fallback"), false},
	{"edits", troupeAlone("edits"), false},
	{"failover", troupeAlone("failover"), false},
	{"ec2", troupeAlone("ec2"), false},
	{"console", troupeAlone("console"), false},
}

// trial is what happens inside one sandbox.
type trial struct {
	measure func(*rig) ([]figure, error)
	// A pair of replicas runs with the sandbox's write time and drift interval. Otherwise there is one, with its defaults.
	pair, ec2, fallback bool
}

var trials = map[string]trial{
	"batch":     {measure: measureBatches},
	"queue":     {measure: measureQueue},
	"drain":     {measure: measureDrain},
	"footprint": {measure: measureFootprint},
	"churn":     {measure: measureChurn},
	"reaction":  {measure: measureReaction},
	"scale":     {measure: measureScale},
	"unrelated": {measure: measureUnrelated},
	"fallback":  {measure: measureFallback, fallback: true},
	"edits":     {measure: measureEdits, fallback: true},
	"failover":  {measure: measureFailover, pair: true},
	"ec2":       {measure: measureEC2, pair: true, ec2: true},
	"console":   {measure: measureConsole, pair: true},
}

func troupeAlone(trial string) func(*launcher) ([]figure, error) {
	return func(l *launcher) ([]figure, error) { return l.launch(order{Trial: trial}) }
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
	return slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return !slices.Contains(names, b.name) }), nil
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
