package main

import (
	"fmt"
	"math"
	"slices"
)

// figure is one row of the table. Lower is better, unless it says otherwise.
type figure struct {
	Name string
	// Format prints one sample, with its unit.
	Format string
	// AtMost and AtLeast are targets for every sample, and AheadBy for a peer's median over Troupe's.
	AtMost, AtLeast, AheadBy float64
	Samples                  []float64
	// Who names the samples in a chart, if "Troupe" says too little.
	Who    string   `json:",omitempty"`
	Others []series `json:",omitempty"`
	// A figure that is Compared says whether Troupe leads its peers. One that is Charted is also drawn.
	MoreIsBetter, Compared, Charted bool `json:",omitempty"`
}

// series is the same figure for something else: a peer, a yardstick, or Troupe with other settings.
type series struct {
	Who     string
	IsPeer  bool
	Samples []float64
}

const (
	inSeconds          = "%.2f s"
	inMilliseconds     = "%.2f ms"
	inFineMilliseconds = "%.3f ms"
	inMebibytes        = "%.1f MiB"
	inPercent          = "%.2f%%"
	asCount            = "%.0f"
	asMean             = "%.2f"
	asFactor           = "%.2fx"

	// noTarget is the AtMost of a figure that only explains others.
	noTarget = math.MaxFloat64
)

func measured(name, format string, atMost float64, samples ...float64) figure {
	return figure{Name: name, Format: format, AtMost: atMost, Samples: samples}
}

func (f figure) charted() figure {
	f.Compared, f.Charted = true, true
	return f
}

func (f figure) compared() figure {
	f.Compared = true
	return f
}

func (f figure) moreIsBetter() figure {
	f.MoreIsBetter = true
	return f
}

func (f figure) atLeast(least float64) figure {
	f.AtLeast = least
	return f.moreIsBetter()
}

func (f *figure) sample(runs int, take func() (float64, error)) error {
	for range runs {
		value, err := take()
		if err != nil {
			return err
		}
		f.Samples = append(f.Samples, value)
	}
	return nil
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile goes by the nearest rank.
func percentile(samples []float64, percent int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

func (f figure) median() float64 { return median(f.Samples) }

func (f figure) worstOf(samples []float64) float64 {
	if f.MoreIsBetter {
		return slices.Min(samples)
	}
	return slices.Max(samples)
}

// lead is how many times better Troupe's median is than that of its best peer.
func (f figure) lead() (times float64, hasPeer bool) {
	times = math.Inf(1)
	for _, other := range f.Others {
		if other.IsPeer {
			times, hasPeer = min(times, f.leadOver(other)), true
		}
	}
	return times, hasPeer
}

func (f figure) leadOver(other series) float64 {
	ours, theirs := f.median(), median(other.Samples)
	switch {
	case ours == theirs:
		return 1
	case f.MoreIsBetter:
		return ours / theirs
	default:
		return theirs / ours
	}
}

func indexOf(figures []figure, name string) int {
	return slices.IndexFunc(figures, func(f figure) bool { return f.Name == name })
}

// pooled joins the samples of figures with the same name, which must have the same others.
func pooled(runs [][]figure) (all []figure) {
	for _, f := range slices.Concat(runs...) {
		if at := indexOf(all, f.Name); at >= 0 {
			all[at].Samples = append(all[at].Samples, f.Samples...)
			for index, other := range f.Others {
				all[at].Others[index].Samples = append(all[at].Others[index].Samples, other.Samples...)
			}
		} else {
			all = append(all, f)
		}
	}
	return all
}

// beside adds another's samples to the figures of the same name.
func beside(ours []figure, other series, theirs []figure) []figure {
	for _, f := range theirs {
		if at := indexOf(ours, f.Name); at >= 0 && len(f.Samples) > 0 {
			other.Samples = f.Samples
			ours[at].Others = append(ours[at].Others, other)
		}
	}
	return ours
}

func titled(title, row string) string { return title + ": " + row }

// under puts a title before each name.
func under(title string, figures []figure) []figure {
	for index := range figures {
		figures[index].Name = titled(title, figures[index].Name)
	}
	return figures
}

// growths compares one row of each trial with that of the trial before.
func growths(figures []figure, orders []order, row string, atMost float64) (ratios []figure) {
	at := func(o order) float64 { return figures[indexOf(figures, titled(o.title(), row))].median() }
	for next := 1; next < len(orders); next++ {
		name := titled(fmt.Sprintf("From %d to %s", orders[next-1].Routes, orders[next].title()), row)
		ratios = append(ratios, measured(name, asFactor, atMost, at(orders[next])/at(orders[next-1])))
	}
	return ratios
}
