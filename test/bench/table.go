package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// printTables prints Markdown, aligned so that it reads in a terminal too.
func printTables(out io.Writer, results []result) error {
	table := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, "|", strings.Join(cells, "\t| ")+"\t|") }
	for _, r := range results {
		fmt.Fprintf(table, "\n%s: %s, in %s. OCI is emulated.\n\n", r.Benchmark, r.Began.Format(time.DateTime), r.Took.Round(time.Second))
		row("Figure", "Samples", "Median", "Worst", "Peer's median", "Ratio", "Target", "Verdict")
		row(strings.Fields(strings.Repeat("--- ", 8))...)
		for _, f := range r.Figures {
			peer, ratio := f.peerCells()
			row(f.Name, fmt.Sprint(len(f.Samples)), f.show(f.median()), f.show(f.worst()), peer, ratio, f.target(), f.verdict())
		}
	}
	return table.Flush()
}

func (f figure) show(value float64) string { return fmt.Sprintf(f.Format, value) }

func (f figure) peerCells() (peer, ratio string) {
	if f.hasPeer() {
		peer = f.show(median(f.PeerSamples))
	}
	if f.hasPeer() && f.median() > 0 {
		ratio = fmt.Sprintf(asFactor, f.ratio())
	}
	return peer, ratio
}

func (f figure) target() string {
	switch {
	case f.AheadBy > 0:
		return fmt.Sprintf("ratio of %g or more", f.AheadBy)
	case f.AtMost == noTarget:
		return ""
	default:
		return "at most " + f.show(f.AtMost)
	}
}

func (f figure) verdict() string {
	switch {
	case f.target() == "":
		return ""
	case f.AheadBy > 0 && !f.hasPeer():
		return "needs a peer"
	case f.worst() > f.AtMost || f.AheadBy > 0 && f.ratio() < f.AheadBy:
		return "MISSED"
	default:
		return "met"
	}
}
