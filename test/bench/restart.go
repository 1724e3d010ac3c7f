package main

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"
)

func (f *fleet) measureRestarts() ([]figure, error) {
	var runs [][]figure
	for range f.Restarts {
		figures, err := f.measureRestart()
		if err != nil {
			return nil, err
		}
		runs = append(runs, figures)
	}
	return pooled(runs), nil
}

func (f *fleet) measureRestart() ([]figure, error) {
	stopped := time.Now()
	started, err := f.restartController()
	if err != nil {
		return nil, err
	}
	ready := time.Since(started)
	allRead, err := f.awaitAllRead(started)
	if err := errors.Join(err, f.awaitQuiet()); err != nil {
		return nil, err
	}
	used, usageErr := f.usage()
	toOCI, toCluster, err := f.countWritesSince(stopped)
	return []figure{
		measured("restart to /readyz", inSeconds, 5, ready.Seconds()),
		measured("restart until every load balancer has been read", inSeconds, noTarget, allRead.Sub(started).Seconds()),
		measured("restart, writes to OCI", asCount, 0, toOCI),
		measured("restart, writes to Kubernetes", asCount, 0, toCluster),
		measured("restart, CPU", inSeconds, noTarget, used.cpu.Seconds()),
		measured("restart, resident memory", inMebibytes, mostMiB, used.residentMiB),
	}, errors.Join(usageErr, err)
}

// restartController returns as soon as the new process is ready.
func (r *rig) restartController() (started time.Time, err error) {
	const probePause = 20 * time.Millisecond
	if err := inOrder(r.checkSameProcess, func() error { return r.sandbox.StopReplica(r.controller.Name) }); err != nil {
		return started, err
	}
	started = time.Now()
	if err := r.startController(); err != nil {
		return started, err
	}
	for err = checkReady(r.controller); err != nil && time.Since(started) < r.Patience; err = checkReady(r.controller) {
		time.Sleep(probePause)
	}
	return started, err
}

// awaitAllRead returns when the last load balancer was first read.
func (f *fleet) awaitAllRead(since time.Time) (last time.Time, err error) {
	unread := slices.Clone(f.sites)
	err = f.await(func() error {
		time.Sleep(time.Second) // The record is long, and has the times.
		reads, err := f.readsSince(since)
		for _, read := range reads {
			at := slices.IndexFunc(unread, func(s *site) bool { return s.loadBalancerID == path.Base(read.Path) })
			if at >= 0 && read.Status == http.StatusOK {
				unread, last = slices.Delete(unread, at, at+1), read.Time
			}
		}
		if len(unread) > 0 {
			return errors.Join(err, fmt.Errorf("%d load balancers have not been read", len(unread)))
		}
		return nil
	})
	return last, err
}
