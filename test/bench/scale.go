package main

import (
	"errors"
	"slices"
	"time"

	"troupe/test/sandbox/oci/health"
)

// 5,000 routes make 125 Gateways, 1,500 Services and 15,000 endpoints.
const (
	routesPerSite   = 40
	servicesPerSite = 12

	restIntervals = 2
	// Endpoint changes go to this many sites in turn, at every size.
	changingSites = 10
	changePause   = 150 * time.Millisecond
	// fleetWriteTime is longer than a site's objects take to apply, so that all sizes batch their writes alike.
	fleetWriteTime = time.Second

	// The targets are for fleets of up to targetFleet routes, but mostGrowth is for ten times the routes.
	targetFleet              = 5000
	mostMiB, mostRestPercent = 80, 0.5
	mostGrowth               = 11
	mostPerChange            = 5 // In milliseconds.

	memoryRow     = "resident memory"
	programmedRow = "CPU to program them"
	restRow       = "CPU at rest, of a core"
	changeRow     = "CPU for one endpoint change"
)

func compareScales(l *launcher) ([]figure, error) {
	var orders []order
	for _, routes := range l.plan.Fleets {
		orders = append(orders, order{Trial: "scale", Routes: routes})
	}
	figures, err := l.inTurn(orders...)
	if err != nil {
		return figures, err
	}
	return slices.Concat(figures,
		growths(figures, orders, memoryRow, mostGrowth), growths(figures, orders, programmedRow, mostGrowth),
		growths(figures, orders, restRow, mostGrowth), growths(figures, orders, changeRow, noTarget)), nil
}

// measureScaleWithProxy has one size, since the proxy's health checks of a larger fleet would fill the machine.
func measureScaleWithProxy(l *launcher) ([]figure, error) {
	return l.inTurn(order{Trial: "scale", Routes: min(l.plan.RestartedFleet, slices.Max(l.plan.Fleets)), setup: onDefaults})
}

// fleet is many sites under one controller.
type fleet struct {
	*rig
	sites   []*site
	proxies []pod
	// rest is known once measureRest has run.
	rest spending
}

func measureScale(r *rig) (figures []figure, err error) {
	r.WriteTime = fleetWriteTime
	// 150,000 checks every 10 s would fill the machine. Each backend still gets its first.
	if err := r.sandbox.SetHealthTiming(health.Timing{MinInterval: time.Hour}); err != nil {
		return nil, err
	}
	f := &fleet{rig: r}
	if f.sites, err = r.newSites(0, (r.Routes+routesPerSite-1)/routesPerSite); err != nil {
		return nil, err
	}
	if f.proxies, err = r.findProxyPods(); err != nil {
		return nil, err
	}
	phases := []func() ([]figure, error){f.measureProgramming, f.measureRest, f.measureChanges}
	if r.Routes == r.RestartedFleet && !r.HasProxy {
		phases = append(phases, f.measureRestarts)
	}
	for _, phase := range phases {
		rows, err := phase()
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			r.say("%s: %s", row.Name, row.show(row.median()))
		}
		figures = append(figures, rows...)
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

func (f *fleet) awaitServed() error {
	for _, s := range f.sites {
		if err := s.awaitServed(); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) measureProgramming() ([]figure, error) {
	statuses, began := f.watchStatuses(), time.Now()
	if err := inOrder(f.load, f.awaitServed); err != nil {
		return nil, err
	}
	took := time.Since(began)
	if err := inOrder(func() error { return statuses.awaitProgrammed(f.Routes) }, f.awaitQuiet); err != nil {
		return nil, err
	}
	statuses.stopAndList()
	used, usageErr := f.usage()
	toOCI, toCluster, writesErr := f.countWritesSince(began)
	meanStatuses, mostStatuses, statusErr := f.countStatusWrites(began)
	return []figure{
		measured("time until they are served", inSeconds, noTarget, took.Seconds()),
		measured(programmedRow, inSeconds, noTarget, used.cpu.Seconds()),
		measured("writes to OCI", asCount, noTarget, toOCI),
		measured("writes to Kubernetes", asCount, noTarget, toCluster),
		measured("status writes per route, mean", asMean, 2, meanStatuses),
		measured("status writes per route, most", asCount, 2, mostStatuses),
	}, errors.Join(usageErr, writesErr, statusErr)
}

// target holds for the smaller fleets. A larger one is judged by its growth.
func (f *fleet) target(atMost float64) float64 {
	if f.Routes > targetFleet {
		return noTarget
	}
	return atMost
}

func (f *fleet) withPodRows(ofController []figure, ofPod ...figure) []figure {
	if !f.HasProxy {
		return ofController
	}
	return append(ofController, under("a Pod of the proxy", ofPod)...)
}

func (f *fleet) measureRest() (_ []figure, err error) {
	f.say("at rest")
	began := time.Now()
	f.rest, err = spentAtRest(f.clocksWith(f.proxies), restIntervals*f.Interval)
	used, usageErr := f.usage()
	toOCI, toCluster, writesErr := f.countWritesSince(began)
	reads, readsErr := f.readsPerSecondSince(began)
	ofPod, podErr := largestMemory(f.proxies)
	return f.withPodRows([]figure{
		measured(memoryRow, inMebibytes, f.target(mostMiB), used.residentMiB),
		measured("resident memory at its peak", inMebibytes, noTarget, used.peakMiB),
		measured(restRow, inPercent, f.target(mostRestPercent), 100*f.rest.cores()[0]),
		measured("reads of OCI at rest, a second", asMean, noTarget, reads),
		measured("writes at rest, to OCI and Kubernetes", asCount, 0, toOCI+toCluster),
	}, measured(memoryRow, inMebibytes, noTarget, ofPod.resident), measured(restRow, inPercent, noTarget, percents(f.rest.cores()[1:])...),
	), errors.Join(err, usageErr, writesErr, readsErr, podErr)
}

// measureChanges counts until the writes cease, and takes off the CPU of rest. Writes take no time, so that no two changes share one.
func (f *fleet) measureChanges() ([]figure, error) {
	f.say("changing endpoints")
	began := time.Now()
	var busy spending
	err := f.withInstantWrites(func() (err error) {
		busy, err = spentBy(f.clocksWith(f.proxies), func() error {
			if f.HasProxy {
				defer sleepToMultiple(f.CheckCycle, time.Now())
			}
			return inOrder(func() error { return f.moveEndpoints(f.EndpointChanges) }, f.awaitQuiet)
		})
		return errors.Join(err, f.awaitServed())
	})
	writes, _, writesErr := f.countWritesSince(began)
	each := busy.millisecondsBeyond(f.rest, f.EndpointChanges)
	return f.withPodRows([]figure{
		measured(changeRow, inMilliseconds, f.target(mostPerChange), each[0]),
		measured("OCI writes for one endpoint change", asMean, noTarget, writes/float64(f.EndpointChanges)),
	}, measured(changeRow, inMilliseconds, noTarget, each[1:]...)), errors.Join(err, writesErr)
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
