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
	theirs, err := l.launch(order{Trial: "footprint", Peer: l.peer})
	if err != nil {
		return nil, err
	}
	ours, err := l.launch(order{Trial: "footprint", Routes: int(theirs[indexOf(theirs, loadRow)].median())})
	return beside(ours, peerSeries, theirs), err
}

// measureFootprint lets writes take no time: at 5 s each, a controller that makes one per route finishes a single site.
func measureFootprint(r *rig) ([]figure, error) {
	r.WriteTime = 0
	began := time.Now()
	routes, err := r.addSitesInTurn()
	took := time.Since(began)
	if err := errors.Join(err, r.awaitQuiet()); err != nil {
		return nil, err
	}
	programmed, programmedErr := r.usage()
	rest, restErr := r.spentAtRest(r.Interval)
	rested, restedErr := r.usage()
	return []figure{
		measured(loadRow, asCount, noTarget, float64(routes)),
		measured(atSize(routes, "time until OCI holds them, with instant writes"), inSeconds, noTarget, took.Seconds()),
		measured(atSize(routes, programmedRow), inSeconds, noTarget, programmed.cpu.Seconds()).charted(),
		measured(atSize(routes, restRow), inPercent, noTarget, 100*rest.cores()[0]),
		measured(atSize(routes, memoryRow), inMebibytes, noTarget, rested.residentMiB).charted(),
	}, errors.Join(programmedErr, restErr, restedErr)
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
