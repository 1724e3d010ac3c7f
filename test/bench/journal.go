package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/oci"
)

// This file reads the sandbox's record of the controller's requests.

// peerPollInterval is how late oke-gateway-api may notice the end of a work request.
const peerPollInterval = 2 * time.Second

func (r *rig) fromControllerSince(since time.Time, list func() ([]oci.Write, error)) ([]oci.Write, error) {
	all, err := list()
	return slices.DeleteFunc(all, func(w oci.Write) bool { return w.Caller != r.controller.Name || w.Time.Before(since) }), err
}

// writesSince includes those that were refused.
func (r *rig) writesSince(since time.Time) ([]oci.Write, error) {
	return r.fromControllerSince(since, r.sandbox.OCIWrites)
}

func (r *rig) readsSince(since time.Time) ([]oci.Write, error) {
	return r.fromControllerSince(since, r.sandbox.OCIReads)
}

// readsPerSecondSince goes by the reads that the emulator still remembers, if it has forgotten some.
func (r *rig) readsPerSecondSince(since time.Time) (float64, error) {
	reads, err := r.readsSince(since)
	if len(reads) >= oci.MaxRememberedReads {
		since = reads[0].Time
	}
	return float64(len(reads)) / time.Since(since).Seconds(), err
}

// clusterWritesSince leaves out the renewals of the Lease.
func (r *rig) clusterWritesSince(since time.Time) ([]apiproxy.Request, error) {
	all, err := r.sandbox.KubernetesWrites()
	return slices.DeleteFunc(all, func(w apiproxy.Request) bool {
		return w.Time.Before(since) || strings.Contains(w.Path, "/leases")
	}), err
}

func (r *rig) countWritesSince(since time.Time) (toOCI, toCluster float64, err error) {
	ociWrites, ociErr := r.writesSince(since)
	clusterWrites, clusterErr := r.clusterWritesSince(since)
	return float64(len(ociWrites)), float64(len(clusterWrites)), errors.Join(ociErr, clusterErr)
}

// awaitQuiet waits until the controller has written nothing for longer than it takes from one write to the next.
func (r *rig) awaitQuiet() error { return r.awaitQuietFor(r.WriteTime + peerPollInterval) }

func (r *rig) awaitQuietFor(span time.Duration) error {
	return r.await(func() error {
		since := time.Now()
		time.Sleep(span)
		toOCI, toCluster, err := r.countWritesSince(since)
		if toOCI+toCluster > 0 {
			return fmt.Errorf("the controller made %.0f writes to OCI and %.0f to Kubernetes", toOCI, toCluster)
		}
		return err
	})
}

// countThrottled counts the answers 429 until stop is called. It keeps looking, since the emulator forgets old reads.
func (r *rig) countThrottled() (stop func() (float64, error)) {
	const interval = 15 * time.Second
	var err error
	throttled := map[time.Time]bool{}
	look := func(list func() ([]oci.Write, error)) {
		requests, listErr := list()
		err = errors.Join(err, listErr)
		for _, request := range requests {
			if request.Status == http.StatusTooManyRequests {
				throttled[request.Time] = true
			}
		}
	}
	stopping := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(interval):
				look(r.sandbox.OCIReads)
			case <-stopping:
				return
			}
		}
	}()
	return func() (float64, error) {
		stopping <- struct{}{}
		look(r.sandbox.OCIReads)
		look(r.sandbox.OCIWrites)
		return float64(len(throttled)), err
	}
}
