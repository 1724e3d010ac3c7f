// Bench measures the controller in the sandbox, and prints a table. See docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/sandboxtest"
)

// benchmark takes the given number of samples for each of its figures.
type benchmark func(r *rig, runs int) ([]figure, error)

// The console's comes last, since it leaves 10,000 routes behind.
var benchmarks = []struct {
	name    string
	measure benchmark
}{{"failover", measureFailover}, {"ec2", measureEC2}, {"console", measureConsole}}

func main() {
	runs := flag.Int("runs", 5, "how many samples to take of each figure")
	only := flag.String("only", "", "the name of one benchmark to run")
	flag.Parse()
	if err := run(*runs, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(runs int, only string) error {
	if runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if os.Getenv(control.URLVariable) == "" {
		forgetSettings()
		return sandboxtest.RunAgainInside([]string{fmt.Sprint("--ec2=", only == "" || only == "ec2")})
	}
	r, err := newRig(context.Background())
	if err != nil {
		return err
	}
	var figures []figure
	for _, each := range benchmarks {
		if only != "" && only != each.name {
			continue
		}
		measured, err := each.measure(r, runs)
		if err != nil {
			return err
		}
		figures = append(figures, measured...)
	}
	if len(figures) == 0 {
		return fmt.Errorf("there is no benchmark %q", only)
	}
	return printTable(os.Stdout, figures)
}

// forgetSettings keeps the caller's variables from the replicas, so that the figures are those of the defaults.
func forgetSettings() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TROUPE_") {
			os.Unsetenv(name)
		}
	}
}
