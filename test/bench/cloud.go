package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/sandboxtest"
)

// This file asks the emulator what it holds. It goes by no name that a controller chooses, and by no status.

const loadBalancerAPI = "/oci/api/20170115"

func (r *rig) createLoadBalancer(name string) (id string, err error) {
	headers, _, err := r.sandbox.Call(http.MethodPost, loadBalancerAPI+"/loadBalancers", map[string]any{
		"displayName": name, "compartmentId": control.CompartmentID, "subnetIds": []string{control.SubnetID},
		"shapeName": "flexible", "shapeDetails": map[string]int{"minimumBandwidthInMbps": 10, "maximumBandwidthInMbps": 100},
	})
	if err != nil {
		return "", err
	}
	var creation struct{ LoadBalancerID string }
	err = readJSON(r.sandbox, loadBalancerAPI+"/loadBalancerWorkRequests/"+headers.Get("opc-work-request-id"), &creation)
	return creation.LoadBalancerID, err
}

func (r *rig) limitRate() error {
	return r.sandbox.SetRateLimit(oci.RateLimit{PerSecond: float64(r.OCILimit), Burst: r.OCILimit})
}

// withInstantWrites hurries what is not timed. Uses must not overlap.
func (r *rig) withInstantWrites(work func() error) error {
	return errors.Join(r.sandbox.SetWriteTime(0), work(), r.sandbox.SetWriteTime(r.WriteTime))
}

func (s *site) apiPath() string { return loadBalancerAPI + "/loadBalancers/" + s.loadBalancerID }

func (s *site) awaitCloud(check func(sdk.LoadBalancer) error) error {
	return s.await(func() error {
		var lb sdk.LoadBalancer
		if err := readJSON(s.sandbox, s.apiPath(), &lb); err != nil {
			return err
		}
		return check(lb)
	})
}

// awaitHeld waits until a listener sends the path of each route to exactly the endpoints of its Service.
func (s *site) awaitHeld() error {
	return s.awaitCloud(func(lb sdk.LoadBalancer) error {
		for route := range s.edits {
			if err := checkServes(lb, s.path(route), s.addresses(s.serviceOf(route))); err != nil {
				return fmt.Errorf("%s: %w", s.namespace, err)
			}
		}
		return nil
	})
}

func checkServes(lb sdk.LoadBalancer, path string, wanted []string) error {
	var active []string
	for _, backend := range backendsFor(lb, path) {
		if !*backend.Drain {
			active = append(active, *backend.IpAddress)
		}
	}
	slices.Sort(active)
	return sandboxtest.Expect(slices.Equal(active, slices.Sorted(slices.Values(wanted))), "%s goes to %v, not %v", path, active, wanted)
}

func backendsFor(lb sdk.LoadBalancer, path string) []sdk.Backend {
	for _, listener := range lb.Listeners {
		if listener.RoutingPolicyName == nil {
			continue
		}
		for _, rule := range lb.RoutingPolicies[*listener.RoutingPolicyName].Rules {
			if forward, ok := rule.Actions[0].(sdk.ForwardToBackendSet); ok && strings.Contains(*rule.Condition, "'"+path+"'") {
				return lb.BackendSets[*forward.BackendSetName].Backends
			}
		}
	}
	return nil
}

// workRequest has the emulator's own times. TimeFinished is zero until it ends.
type workRequest struct{ TimeAccepted, TimeFinished time.Time }

// workSince lists the work requests that have ended since a moment, oldest first.
func (s *site) workSince(since time.Time) (all []workRequest, err error) {
	for query := ""; ; {
		var page []workRequest
		headers, body, err := s.sandbox.Call(http.MethodGet, s.apiPath()+"/workRequests"+query, nil)
		if err := errors.Join(err, json.Unmarshal(body, &page)); err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(page, func(w workRequest) bool { return w.TimeFinished.Before(since) })...)
		next := headers.Get("opc-next-page")
		if next == "" {
			return all, nil
		}
		query = "?page=" + url.QueryEscape(next)
	}
}

// secondsUntil times a wait by the end of the work request that ended it, which leaves out the delay of polling.
func (s *site) secondsUntil(since time.Time, wait func() error) (float64, error) {
	if err := wait(); err != nil {
		return 0, err
	}
	work, err := s.workSince(since)
	if len(work) == 0 {
		return 0, errors.Join(err, errors.New("no work request has ended"))
	}
	return work[len(work)-1].TimeFinished.Sub(since).Seconds(), nil
}
