package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// This file is the benchmark `load`: the requests that one Pod carries, and what they cost it.

const (
	loadClients = 32
	// leastShare is the target for Troupe's requests per core, in percent of the static rule's.
	leastShare = 80
	perCoreRow = "requests a second per core"
)

func compareLoads(l *launcher) ([]figure, error) {
	routes := l.plan.largestCrowd()
	return l.inTurn(order{Trial: "load", Routes: routes, setup: onDefaults}, order{Trial: "load", Routes: routes, setup: withHeaders})
}

// contender is a proxy in one Pod.
type contender struct {
	name string
	pod
	// routes is false of the one that sends every request the same way.
	routes bool
}

// workload is one kind of round.
type workload struct {
	name, body string
	clients    int
}

var (
	manyGets  = workload{"GET", "", loadClients}
	manyPosts = workload{"POST", strings.Repeat("x", 256), loadClients}
	loneGets  = workload{"GET, one at a time", "", 1}
)

func measureLoad(r *rig) (figures []figure, err error) {
	c, err := r.openCrowd(onBoth)
	if err != nil {
		return nil, err
	}
	static, err := c.startStaticHAProxy()
	if err != nil {
		return nil, err
	}
	contenders := []contender{{"Troupe", c.proxies[0], true}, {staticName, static, false}}
	if r.WithTraefik {
		traefik, err := c.addTraefik()
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, contender{defaultTraefik.name, traefik, true})
	}
	workloads := []workload{manyGets, manyPosts, loneGets}
	if r.SetsHeaders {
		workloads = workloads[:1]
	}
	for _, w := range workloads {
		rows, err := c.alternate(contenders, w)
		if err != nil {
			return nil, err
		}
		figures = append(figures, under(w.name, rows)...)
	}
	memory, err := compare(contenders, func(each contender) ([]figure, error) {
		m, err := each.memory()
		return []figure{measured("a Pod's resident memory after the load", inMebibytes, noTarget, m.resident).compared()}, err
	})
	return append(figures, memory...), err
}

// compare takes the figures of each contender in turn. The first is Troupe.
func compare(contenders []contender, measure func(contender) ([]figure, error)) (figures []figure, err error) {
	for index, each := range contenders {
		rows, err := measure(each)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", each.name, err)
		}
		if index == 0 {
			figures = rows
		} else {
			figures = beside(figures, series{Who: each.name, IsPeer: each.routes}, rows)
		}
	}
	return figures, nil
}

// alternate gives each contender a round in turn, so that whatever else slows the machine slows them all.
func (c *crowd) alternate(contenders []contender, w workload) ([]figure, error) {
	c.say("sending %s", w.name)
	var rounds [][]figure
	for range 1 + c.Runs {
		figures, err := compare(contenders, func(each contender) ([]figure, error) { return c.measureRound(each, w) })
		if err != nil {
			return nil, err
		}
		rounds = append(rounds, figures)
	}
	// The first round only opens connections and fills caches.
	figures := pooled(rounds[1:])
	if at := indexOf(figures, perCoreRow); at >= 0 {
		share := 100 * figures[at].median() / median(figures[at].Others[0].Samples)
		figures = append(figures, measured(perCoreRow+", of the static rule's", inPercent, noTarget, share).atLeast(leastShare))
	}
	return figures, nil
}

func (c *crowd) measureRound(of contender, w workload) ([]figure, error) {
	var took []float64
	probes := c.probesFor(of, w)
	spent, err := spentBy([]cpuClock{of.cpu}, func() (err error) {
		took, err = c.sendLoad(of.pod, probes, w.clients)
		return err
	})
	if err != nil {
		return nil, err
	}
	latencies := []figure{
		measured("latency, median", inFineMilliseconds, noTarget, median(took)).compared(),
		measured("latency, p99", inFineMilliseconds, noTarget, percentile(took, 99)).compared(),
	}
	if w.clients == 1 {
		return latencies, nil
	}
	requests := float64(len(took))
	rates := []figure{
		measured("requests a second", asCount, noTarget, requests/spent.span.Seconds()).moreIsBetter().compared(),
		measured(perCoreRow, asCount, noTarget, requests/spent.cpu[0].Seconds()).moreIsBetter().compared(),
	}
	if w == manyGets && !c.SetsHeaders {
		rates[0].Charted, rates[1].Charted, latencies[1].Charted = true, true, true
	}
	return append(rates, latencies...), nil
}

// probe is made beforehand, so that the clients take as little of the machine as they can.
type probe struct {
	request []byte
	want    expectation
}

func (c *crowd) probesFor(of contender, w workload) (probes []probe) {
	for _, route := range c.routes {
		want := expectation{status: http.StatusOK}
		if of.routes {
			want = route.expectation()
		}
		probes = append(probes, probe{c.requestFor(route, w.body), want})
	}
	return probes
}

// sendLoad gives the time of each request. A client sends its next, to any route, as soon as it has the right answer.
func (c *crowd) sendLoad(to pod, probes []probe, clients int) ([]float64, error) {
	took := make([][]float64, clients)
	// One client's latency is known after far fewer requests than a rate.
	span := c.LoadTime
	if clients == 1 {
		span /= 3
	}
	end := time.Now().Add(span)
	var running errgroup.Group
	for index := range clients {
		running.Go(func() error {
			through := c.clientOf(to)
			defer through.close()
			for err := through.open(); len(took[index]) == 0 || time.Now().Before(end); {
				next, began := probes[rand.N(len(probes))], time.Now()
				if err := errors.Join(err, next.want.check(through.send(next.request))); err != nil {
					return err
				}
				took[index] = append(took[index], milliseconds(time.Since(began)))
			}
			return nil
		})
	}
	err := running.Wait()
	return slices.Concat(took...), err
}
