package main

import (
	"math"
	"slices"
)

// figure is one row of the table. Lower is better.
type figure struct {
	Name string
	// Format prints one sample, with its unit.
	Format string
	// AtMost is the target for the worst sample, and AheadBy for the peer's median over Troupe's.
	AtMost, AheadBy float64
	Samples         []float64
	PeerSamples     []float64 `json:",omitempty"`
	Charted         bool      `json:",omitempty"`
}

const (
	inSeconds      = "%.2f s"
	inMilliseconds = "%.2f ms"
	inMebibytes    = "%.1f MiB"
	inPercent      = "%.2f%%"
	asCount        = "%.0f"
	asMean         = "%.2f"
	asFactor       = "%.2fx"

	// noTarget is the AtMost of a figure that only explains others.
	noTarget = math.MaxFloat64
)

func measured(name, format string, atMost float64, samples ...float64) figure {
	return figure{Name: name, Format: format, AtMost: atMost, Samples: samples}
}

func (f figure) charted() figure {
	f.Charted = true
	return f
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

func (f figure) worst() float64 { return slices.Max(f.Samples) }

func (f figure) hasPeer() bool { return len(f.PeerSamples) > 0 }

func (f figure) ratio() float64 { return median(f.PeerSamples) / f.median() }

func indexOf(figures []figure, name string) int {
	return slices.IndexFunc(figures, func(f figure) bool { return f.Name == name })
}

// pooled joins the samples of figures with the same name.
func pooled(runs [][]figure) (all []figure) {
	for _, f := range slices.Concat(runs...) {
		if at := indexOf(all, f.Name); at >= 0 {
			all[at].Samples = append(all[at].Samples, f.Samples...)
		} else {
			all = append(all, f)
		}
	}
	return all
}

func withPeer(ours, theirs []figure) []figure {
	for _, f := range theirs {
		if at := indexOf(ours, f.Name); at >= 0 {
			ours[at].PeerSamples = f.Samples
		}
	}
	return ours
}
