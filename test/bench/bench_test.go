package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestMain lets a sandbox run this program for a trial, as it would run the benchmarks.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "-"+trialFlag) {
		main()
		return
	}
	m.Run()
}

func TestTheHarnessMeasuresEveryProxy(t *testing.T) {
	dir := t.TempDir()
	o := options{only: "plan,arrival,load", quick: true, traefik: true, troupe: "../../build/troupe", results: dir, chart: filepath.Join(dir, "chart.svg")}
	require.NoError(t, o.run())
	results, err := resultStore(dir).load(benchmarks)
	require.NoError(t, err)
	var figures []figure
	for _, r := range results {
		figures = append(figures, r.Figures...)
	}
	for row, others := range map[string][]string{
		"From 6 to 60 routes: CPU":                        nil,
		"20 routes: a new route to its first 200":         {defaultTraefik.name, unthrottledTraefik.name},
		"20 routes that set a header: GET: " + perCoreRow: {staticName, defaultTraefik.name},
	} {
		at := indexOf(figures, row)
		require.GreaterOrEqual(t, at, 0, row)
		require.Positive(t, figures[at].median(), row)
		require.Equal(t, others, othersIn(figures[at:at+1]), row)
	}
	for _, row := range []string{"20 routes: wrong answers while routes were added", "20 routes: wrong answers during edits"} {
		require.Equal(t, []float64{0}, figures[indexOf(figures, row)].Samples, row)
	}
	require.FileExists(t, filepath.Join(dir, "chart-traefik.svg"))
}

func TestWrongAnswersAreCounted(t *testing.T) {
	route := crowdRoute{service: 1}
	old, own := answer{status: http.StatusNotFound}, answer{status: http.StatusOK, endpoint: crowdAddresses(1)[0]}
	for name, c := range map[string]struct {
		answers      []answer
		mayAlternate bool
		wrong        int
	}{
		"the old, then the new":      {answers: []answer{old, old, own, own}},
		"an error between them":      {answers: []answer{old, {status: http.StatusServiceUnavailable}, own}, wrong: 1},
		"no answer":                  {answers: []answer{old, {err: os.ErrDeadlineExceeded}, own}, wrong: 1},
		"another Service's endpoint": {answers: []answer{{status: http.StatusOK, endpoint: crowdAddresses(2)[0]}, own}, wrong: 1},
		"another rule's header":      {answers: []answer{{status: http.StatusOK, endpoint: own.endpoint, echoed: "route9"}, own}, wrong: 1},
		"the old one again":          {answers: []answer{old, own, old, own}, wrong: 1},
		"endpoints that take turns":  {answers: []answer{old, own, old, own}, mayAlternate: true},
	} {
		change, wrong := transition{before: notFound, after: route.expectation(), mayAlternate: c.mayAlternate}, 0
		for _, a := range c.answers {
			if change.judge(a) != nil {
				wrong++
			}
		}
		require.Equal(t, c.wrong, wrong, name)
	}
}

func TestVerdictsGoByTheWorstSampleAndTheBestPeer(t *testing.T) {
	against := func(f figure, peers ...float64) figure {
		f.Others = []series{{Who: "a yardstick", Samples: []float64{0.1}}}
		for _, sample := range peers {
			f.Others = append(f.Others, series{IsPeer: true, Samples: []float64{sample}})
		}
		return f.compared()
	}
	for index, c := range []struct {
		figure
		verdict, standing string
	}{
		{measured("", asCount, 3, 1, 1, 4), "MISSED", ""},
		{measured("", asCount, noTarget, 90, 90, 70).atLeast(80), "MISSED", ""},
		{measured("", asCount, noTarget, 90).atLeast(80), "met", ""},
		{against(measured("", asCount, noTarget, 2), 20, 6), "", "ahead by 3.00x"},
		{against(measured("", asCount, noTarget, 2), 20, 1), "", "BEHIND by 2.00x"},
		{against(measured("", asCount, noTarget, 2).moreIsBetter(), 1, 8), "", "BEHIND by 4.00x"},
		{against(measured("", asCount, 0, 0), 0), "met", "level"},
	} {
		require.Equal(t, []string{c.verdict, c.standing}, []string{c.figure.verdict(), c.figure.standing()}, "case %d", index)
	}
}

func TestRestIsTakenOffForAsLongAsTheWorkLasted(t *testing.T) {
	rest := spending{10 * time.Second, []time.Duration{100 * time.Millisecond, 0}}
	busy := spending{20 * time.Second, []time.Duration{500 * time.Millisecond, time.Second}}
	require.InDeltaSlice(t, []float64{30, 100}, busy.millisecondsBeyond(rest, 10), 1e-9)
}
