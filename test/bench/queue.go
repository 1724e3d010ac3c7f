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
	took := measured(name+"time until it is in use", inSeconds, noTarget).charted()
	s, err := r.openSite(0, r.Services, 0)
	if err != nil {
		return nil, err
	}
	err = r.withInstantWrites(func() error { return errors.Join(s.addRoutes(r.MoreRoutes), s.awaitServed()) })
	if err == nil && !r.isOnOCI() {
		err = took.sample(r.Runs, s.overtakeOnProxy)
		return []figure{took}, err
	}
	for run := 0; run < r.Runs && err == nil; run++ {
		var writes, seconds float64
		writes, seconds, err = s.overtake()
		place.Samples, took.Samples = append(place.Samples, writes), append(took.Samples, seconds)
	}
	return []figure{place, took}, err
}

// overtake edits every route while a write is in flight, and waits until OCI holds the endpoint that moves behind them.
func (s *site) overtake() (place, seconds float64, err error) {
	if err := inOrder(s.awaitQuiet, s.startAWrite); err != nil {
		return 0, 0, err
	}
	moved, newest, err := s.editAllAndMove()
	if err != nil {
		return 0, 0, err
	}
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

// overtakeOnProxy has no write to wait behind, and ends when the endpoint answers.
func (s *site) overtakeOnProxy() (seconds float64, err error) {
	if err := s.awaitQuiet(); err != nil {
		return 0, err
	}
	moved, newest, err := s.editAllAndMove()
	if err == nil {
		err = s.awaitAnswer(s.middleService(), newest)
	}
	return time.Since(moved).Seconds(), err
}

// middleService has the route of the same number.
func (s *site) middleService() int { return len(s.moves) / 2 }

func (s *site) editAllAndMove() (moved time.Time, newest string, err error) {
	editErr := inParallel(len(s.edits), s.editRoute)
	moved = time.Now()
	err = s.moveEndpoint(s.middleService())
	return moved, s.addresses(s.middleService())[endpointsPerService-1], errors.Join(editErr, err)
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
