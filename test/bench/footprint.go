package main

import (
	"errors"
	"time"
)

const loadRow = "Routes that the peer finishes in time"

// compareFootprints finds the largest load that the peer finishes in time, and then gives Troupe the same.
func compareFootprints(l *launcher) ([]figure, error) {
	if !l.peer.isGiven() {
		return nil, nil
	}
	theirs, err := l.launch(l.peer.takes(order{Trial: "footprint"}))
	if err != nil {
		return nil, err
	}
	ours, err := l.onBothPlacements(order{Trial: "footprint", Routes: int(theirs[indexOf(theirs, loadRow)].median())}, 1)
	return beside(ours, l.peer.series(), theirs), err
}

// measureFootprint lets writes take no time: at 5 s each, a controller that makes one per route finishes a single site.
func measureFootprint(r *rig) ([]figure, error) {
	r.WriteTime = 0
	pods, err := r.findProxyPods()
	if err != nil {
		return nil, err
	}
	clocks, began := r.clocksWith(pods), time.Now()
	routes, err := r.addSitesInTurn()
	took := time.Since(began)
	if err := errors.Join(err, r.awaitQuiet()); err != nil {
		return nil, err
	}
	programmed, programmedErr := readClocks(clocks)
	rest, restErr := spentAtRest(clocks, r.Interval)
	rested, restedErr := r.usage()
	ofPods, podsErr := residentIn(pods)
	const withProxy = ", with the proxy's Pods"
	return append([]figure{measured(loadRow, asCount, noTarget, float64(routes))}, under(order{Routes: routes}.title(), []figure{
		measured("time until they are served, with instant writes", inSeconds, noTarget, took.Seconds()).compared(),
		measured(programmedRow, inSeconds, noTarget, programmed[0].Seconds()).compared(),
		measured(programmedRow+withProxy, inSeconds, noTarget, sum(programmed).Seconds()).charted(),
		measured(restRow, inPercent, noTarget, 100*rest.cores()[0]).compared(),
		measured(restRow+withProxy, inPercent, noTarget, 100*sum(rest.cores())).compared(),
		measured(memoryRow, inMebibytes, noTarget, rested.residentMiB).charted(),
		measured(memoryRow+withProxy, inMebibytes, noTarget, rested.residentMiB+ofPods).charted(),
	})...), errors.Join(programmedErr, restErr, restedErr, podsErr)
}

// addSitesInTurn adds each site once the last is served: up to the order's size, or else for as long as one more fits the time.
func (r *rig) addSitesInTurn() (routes int, err error) {
	deadline := time.Now().Add(r.PeerTime)
	for {
		began := time.Now()
		if _, err := r.openSite(routes/routesPerSite, servicesPerSite, routesPerSite); err != nil {
			return 0, err
		}
		routes += routesPerSite
		outOfTime := r.Routes == 0 && time.Since(began) > time.Until(deadline)
		if outOfTime || routes == r.Routes || routes >= r.RestartedFleet {
			return routes, nil
		}
	}
}
