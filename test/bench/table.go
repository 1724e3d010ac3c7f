package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
)

// figure is one row of the table. Lower is better.
type figure struct {
	name string
	// format prints one sample, with its unit.
	format  string
	atMost  float64
	samples []float64
}

const (
	inSeconds = "%.3f s"
	asCount   = "%.0f"
)

// noTarget is the atMost of a figure that only explains others.
var noTarget = math.Inf(1)

func (f *figure) sample(runs int, take func() (float64, error)) error {
	for range runs {
		value, err := take()
		if err != nil {
			return err
		}
		f.samples = append(f.samples, value)
	}
	return nil
}

func (f figure) median() float64 {
	sorted := slices.Sorted(slices.Values(f.samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (f figure) worst() float64 { return slices.Max(f.samples) }

func (f figure) verdict() string {
	if f.worst() <= f.atMost {
		return "met"
	}
	return "MISSED"
}

func printTable(out io.Writer, figures []figure) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tRUNS\tMEDIAN\tWORST\tAT MOST\tTARGET")
	for _, f := range figures {
		show := func(value float64) string { return fmt.Sprintf(f.format, value) }
		atMost, verdict := show(f.atMost), f.verdict()
		if f.atMost == noTarget {
			atMost, verdict = "", ""
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\n", f.name, len(f.samples), show(f.median()), show(f.worst()), atMost, verdict)
	}
	return table.Flush()
}
