package main

import (
	"net/http"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/sandboxtest"
)

// This file asks a site's load balancer with requests, which is the only way to see what the proxy serves.

// awaitServed waits for OCI if that is to hold the routes, and otherwise for the proxy.
func (s *site) awaitServed() error {
	if s.isOnOCI() {
		return s.awaitHeld()
	}
	return s.awaitAnswers()
}

// awaitAnswers waits until each route has been answered by an endpoint of its Service.
func (s *site) awaitAnswers() error {
	for route := range s.edits {
		if err := s.awaitAnswer(route, s.addresses(s.serviceOf(route))...); err != nil {
			return err
		}
	}
	return nil
}

// awaitAnswer polls at an even pace, since its end is timed.
func (s *site) awaitAnswer(route int, endpoints ...string) error {
	if err := s.findAddress(); err != nil {
		return err
	}
	for began := time.Now(); ; time.Sleep(requestPause) {
		response, err := s.send("", s.path(route))
		if err == nil {
			err = expectation{status: http.StatusOK, endpoints: endpoints}.check(answerIn(response))
		}
		if err == nil || time.Since(began) > s.Patience {
			return err
		}
	}
}

func (s *site) findAddress() error {
	if s.address != "" {
		return nil
	}
	return s.awaitCloud(func(lb sdk.LoadBalancer) error {
		if len(lb.IpAddresses) > 0 {
			s.requester = newRequester(*lb.IpAddresses[0].IpAddress)
		}
		return sandboxtest.Expect(s.address != "", "the load balancer has no address")
	})
}
