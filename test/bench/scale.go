package main

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// 5,000 routes make 125 Gateways, 1,500 Services and 15,000 endpoints.
const (
	routesPerSite   = 40
	servicesPerSite = 12

	restIntervals = 2
	// Endpoint changes go to this many sites in turn, at every size.
	changingSites = 10
	changePause   = 500 * time.Millisecond

	memoryRow     = "resident memory"
	programmedRow = "CPU to program them"
	restRow       = "CPU at rest, of a core"
	changeRow     = "CPU for one endpoint change"
)

func atSize(routes int, row string) string { return fmt.Sprintf("%d routes: %s", routes, row) }

func compareScales(l *launcher) ([]figure, error) {
	large, err := l.launch(order{Trial: "scale", Routes: l.plan.LargeFleet})
	if err != nil {
		return nil, err
	}
	small, err := l.launch(order{Trial: "scale", Routes: l.plan.SmallFleet})
	if err != nil {
		return nil, err
	}
	growth := func(row string, atMost float64) figure {
		before, after := small[indexOf(small, atSize(l.plan.SmallFleet, row))], large[indexOf(large, atSize(l.plan.LargeFleet, row))]
		name := fmt.Sprintf("From %d routes to %d: %s", l.plan.SmallFleet, l.plan.LargeFleet, row)
		return measured(name, asFactor, atMost, after.median()/before.median())
	}
	// The cost of a change is a difference of two measurements, so "does not grow" allows a fifth for noise.
	growths := []figure{growth(memoryRow, 12), growth(programmedRow, 12), growth(restRow, 12), growth(changeRow, 1.2)}
	return slices.Concat(large, small, growths), nil
}

// fleet is many sites under one controller.
type fleet struct {
	*rig
	sites []*site
	// restingCores is known once measureRest has run.
	restingCores float64
}

func measureScale(r *rig) (figures []figure, err error) {
	f := &fleet{rig: r}
	if f.sites, err = r.newSites(0, (r.Routes+routesPerSite-1)/routesPerSite); err != nil {
		return nil, err
	}
	phases := []func() ([]figure, error){f.measureProgramming, f.measureRest, f.measureChanges}
	if r.Routes == r.LargeFleet {
		phases = append(phases, f.measureRestarts)
	}
	for _, phase := range phases {
		rows, err := phase()
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			r.say("%s: %s", row.Name, row.show(row.median()))
			row.Name = atSize(r.Routes, row.Name)
			figures = append(figures, row)
		}
	}
	return figures, nil
}

// load applies one site after another, and does not wait for the controller.
func (f *fleet) load() error {
	for _, s := range f.sites {
		routes := min(routesPerSite, f.Routes-s.number*routesPerSite)
		if err := errors.Join(s.build(max(1, routes*servicesPerSite/routesPerSite)), s.addRoutes(routes)); err != nil {
			return err
		}
	}
	f.say("the objects are applied")
	return nil
}

func (f *fleet) awaitHeld() error {
	for _, s := range f.sites {
		if err := s.awaitHeld(); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) measureProgramming() ([]figure, error) {
	statuses, stopCounting, began := f.watchStatuses(), f.countThrottled(), time.Now()
	if err := inOrder(f.load, f.awaitHeld); err != nil {
		return nil, err
	}
	took := time.Since(began)
	if err := inOrder(func() error { return statuses.awaitProgrammed(f.Routes) }, f.awaitQuiet); err != nil {
		return nil, err
	}
	statuses.stopAndList()
	used, usageErr := f.usage()
	throttled, countErr := stopCounting()
	toOCI, toCluster, writesErr := f.countWritesSince(began)
	meanStatuses, mostStatuses, statusErr := f.countStatusWrites(began)
	return []figure{
		measured("time until OCI holds them", inSeconds, noTarget, took.Seconds()),
		measured(programmedRow, inSeconds, noTarget, used.cpu.Seconds()),
		measured("writes to OCI", asCount, noTarget, toOCI),
		measured("requests throttled", asCount, 0, throttled),
		measured("writes to Kubernetes", asCount, noTarget, toCluster),
		measured("status writes per route, mean", asMean, 2, meanStatuses),
		measured("status writes per route, most", asCount, 2, mostStatuses),
	}, errors.Join(usageErr, countErr, writesErr, statusErr)
}

func (f *fleet) measureRest() (_ []figure, err error) {
	began := time.Now()
	f.restingCores, err = f.coresAtRest(restIntervals * f.Interval)
	used, usageErr := f.usage()
	toOCI, toCluster, writesErr := f.countWritesSince(began)
	return []figure{
		measured(memoryRow, inMebibytes, 100, used.residentMiB),
		measured("resident memory at its peak", inMebibytes, noTarget, used.peakMiB),
		measured(restRow, inPercent, 1, 100*f.restingCores),
		measured("writes at rest, to OCI and Kubernetes", asCount, 0, toOCI+toCluster),
	}, errors.Join(err, usageErr, writesErr)
}

// measureChanges takes off the CPU of rest. Writes take no time, so that no two changes share one.
func (f *fleet) measureChanges() ([]figure, error) {
	changes, began := int(f.Interval/changePause), time.Now()
	var cores float64
	err := f.withInstantWrites(func() (err error) {
		cores, err = f.coresDuring(func() error { return f.moveEndpoints(changes) })
		return errors.Join(err, f.awaitHeld())
	})
	writes, _, writesErr := f.countWritesSince(began)
	return []figure{
		measured(changeRow, inMilliseconds, noTarget, (cores-f.restingCores)*milliseconds(changePause)),
		measured("OCI writes for one endpoint change", asMean, noTarget, writes/float64(changes)),
	}, errors.Join(err, writesErr, f.awaitQuiet())
}

func (f *fleet) moveEndpoints(count int) error {
	ticker := time.NewTicker(changePause)
	defer ticker.Stop()
	for change := range count {
		if err := f.sites[change%min(changingSites, len(f.sites))].moveEndpoint(0); err != nil {
			return err
		}
		<-ticker.C
	}
	return nil
}
