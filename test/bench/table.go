package main

import (
	"fmt"
	"io"
	"slices"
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
		others := othersIn(r.Figures)
		headings := slices.Concat([]string{"Figure", "Samples", medianHeading(r.Figures), "Worst"}, others, []string{"Target", "Verdict"})
		row(headings...)
		row(slices.Repeat([]string{"---"}, len(headings))...)
		for _, f := range r.Figures {
			own := []string{f.Name, fmt.Sprint(len(f.Samples)), f.show(f.median()), f.show(f.worstOf(f.Samples))}
			row(slices.Concat(own, f.cellsOf(others), []string{f.target(), strings.Trim(f.verdict()+", "+f.standing(), ", ")})...)
		}
	}
	return table.Flush()
}

func medianHeading(figures []figure) string {
	if len(figures) > 0 && figures[0].Who != "" {
		return figures[0].Who
	}
	return "Median"
}

func othersIn(figures []figure) (names []string) {
	for _, f := range figures {
		for _, other := range f.Others {
			if !slices.Contains(names, other.Who) {
				names = append(names, other.Who)
			}
		}
	}
	return names
}

func (f figure) show(value float64) string { return fmt.Sprintf(f.Format, value) }

func (f figure) cellsOf(others []string) []string {
	cells := make([]string, len(others))
	for _, other := range f.Others {
		cell := f.show(median(other.Samples))
		if len(other.Samples) > 1 {
			cell += fmt.Sprintf(" (worst of %d: %s)", len(other.Samples), f.show(f.worstOf(other.Samples)))
		}
		cells[slices.Index(others, other.Who)] = cell
	}
	return cells
}

func (f figure) target() string {
	switch {
	case f.AheadBy > 0:
		return fmt.Sprintf("ahead by %gx or more", f.AheadBy)
	case f.AtLeast > 0:
		return "at least " + f.show(f.AtLeast)
	case f.AtMost == noTarget:
		return ""
	default:
		return "at most " + f.show(f.AtMost)
	}
}

func (f figure) verdict() string {
	lead, hasPeer := f.lead()
	switch {
	case f.target() == "":
		return ""
	case f.AheadBy > 0 && !hasPeer:
		return "needs a peer"
	case slices.Max(f.Samples) > f.AtMost || f.AtLeast > 0 && slices.Min(f.Samples) < f.AtLeast || lead < f.AheadBy:
		return "MISSED"
	default:
		return "met"
	}
}

// standing is against the best of the peers.
func (f figure) standing() string {
	lead, hasPeer := f.lead()
	switch {
	case !f.Compared || !hasPeer:
		return ""
	case lead == 1:
		return "level"
	case lead > 1:
		return fmt.Sprintf("ahead by "+asFactor, lead)
	default:
		return fmt.Sprintf("BEHIND by "+asFactor, 1/lead)
	}
}
