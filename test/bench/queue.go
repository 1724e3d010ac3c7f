package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
)

func measureQueue(r *rig) ([]figure, error) {
	name := fmt.Sprintf("An endpoint change behind %d route edits: ", r.MoreRoutes)
	place := measured(name+"its place among the next writes", asCount, 1)
	took := measured(name+"time until OCI holds it", inSeconds, noTarget).charted()
	s, err := r.openSite(0, r.Services, 0)
	if err != nil {
		return nil, err
	}
	err = r.withInstantWrites(func() error { return errors.Join(s.addRoutes(r.MoreRoutes), s.awaitHeld()) })
	for run := 0; run < r.Runs && err == nil; run++ {
		var writes, seconds float64
		writes, seconds, err = s.overtake()
		place.Samples, took.Samples = append(place.Samples, writes), append(took.Samples, seconds)
	}
	return []figure{place, took}, err
}

// overtake edits every route while a write is in flight, and then moves an endpoint of the Service in the middle.
func (s *site) overtake() (place, seconds float64, err error) {
	service := len(s.moves) / 2
	editAll := func() error { return inParallel(len(s.edits), s.editRoute) }
	if err := inOrder(s.awaitQuiet, s.startAWrite, editAll); err != nil {
		return 0, 0, err
	}
	moved := time.Now()
	if err := s.moveEndpoint(service); err != nil {
		return 0, 0, err
	}
	addresses := s.addresses(service)
	newest := addresses[len(addresses)-1]
	if seconds, err = s.secondsUntil(moved, func() error {
		return s.awaitCloud(func(lb sdk.LoadBalancer) error { return checkRegistered(lb, newest) })
	}); err != nil {
		return 0, 0, err
	}
	writes, err := s.writesSince(moved)
	at := slices.IndexFunc(writes, func(w oci.Write) bool { return bytes.Contains(w.Body, []byte(`"`+newest+`"`)) })
	if at < 0 {
		return 0, 0, errors.Join(err, fmt.Errorf("no write holds %s", newest))
	}
	return float64(at + 1), seconds, s.withInstantWrites(s.awaitHeld)
}

// startAWrite returns as soon as the edit of a route has reached OCI.
func (s *site) startAWrite() error {
	since := time.Now()
	if err := s.editRoute(0); err != nil {
		return err
	}
	_, err := s.awaitWrite(s.controller, since)
	return err
}

func findBackend(lb sdk.LoadBalancer, address string) *sdk.Backend {
	for _, set := range lb.BackendSets {
		if at := slices.IndexFunc(set.Backends, func(b sdk.Backend) bool { return *b.IpAddress == address }); at >= 0 {
			return &set.Backends[at]
		}
	}
	return nil
}

func checkRegistered(lb sdk.LoadBalancer, address string) error {
	if findBackend(lb, address) == nil {
		return fmt.Errorf("OCI lacks %s", address)
	}
	return nil
}
