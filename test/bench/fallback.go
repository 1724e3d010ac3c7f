package main

import (
	"errors"
	"slices"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

const (
	arrivalPause = 300 * time.Millisecond

	echoPodManifest = `
apiVersion: v1
kind: Pod
metadata: {name: echo}
spec: {containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]}`
)

// crowdedSite has more Services than OCI has room for. One real Pod is behind them all.
type crowdedSite struct {
	*site
	requester
	// direct and proxied are routes that OCI holds and does not hold.
	direct, proxied []int
}

func measureFallback(r *rig) ([]figure, error) {
	sites, err := r.newSites(0, 1)
	if err != nil {
		return nil, err
	}
	c := &crowdedSite{site: sites[0]}
	if err := errors.Join(r.withInstantWrites(c.open), r.sandbox.SetWriteTime(r.RealWriteTime)); err != nil {
		return nil, err
	}
	hop, err := c.measureHop()
	if err != nil {
		return nil, err
	}
	load, err := c.measureLoad()
	if err != nil {
		return nil, err
	}
	arrivals, err := c.measureArrivals()
	return slices.Concat(arrivals, hop, load), err
}

func (c *crowdedSite) open() error {
	statuses := c.watchStatuses()
	defer statuses.stopAndList()
	return inOrder(
		func() error { return c.build(0) }, c.awaitGateway, c.createServices,
		func() error { return c.addRoutes(c.CrowdRoutes) },
		func() error { return statuses.awaitProgrammed(c.CrowdRoutes) },
		c.awaitQuiet, c.locateRoutes)
}

func (c *crowdedSite) createServices() error {
	var address string
	err := errors.Join(create(c.rig, kube.Pods, c.namespace, echoPodManifest), c.await(func() error {
		pod, err := kube.Pods.In(c.kube, c.namespace).Get(c.ctx, "echo")
		if err != nil {
			return err
		}
		address = pod.Status.PodIP
		return sandboxtest.Expect(address != "", "the Pod has no address")
	}))
	c.moves = make([]int, c.CrowdServices)
	return errors.Join(err, inParallel(c.CrowdServices, func(service int) error {
		return c.createService(serviceName(service), []string{address})
	}))
}

// locateRoutes finds the load balancer's address, and where each route is served.
func (c *crowdedSite) locateRoutes() error {
	return c.awaitCloud(func(lb sdk.LoadBalancer) error {
		c.requester, c.direct, c.proxied = newRequester(*lb.IpAddresses[0].IpAddress), nil, nil
		for route := range c.edits {
			if backendsFor(lb, c.path(route)) != nil {
				c.direct = append(c.direct, route)
			} else {
				c.proxied = append(c.proxied, route)
			}
		}
		return sandboxtest.Expect(len(c.direct) > 0 && len(c.proxied) > 0, "OCI holds %d of %d routes", len(c.direct), len(c.edits))
	})
}

// measureHop takes the two ways in turn, so that whatever else slows the machine slows both.
func (c *crowdedSite) measureHop() ([]figure, error) {
	var took [2][]float64
	for request := range c.HopRequests {
		for way, routes := range [][]int{c.direct, c.proxied} {
			began := time.Now()
			if err := c.get(c.path(routes[request%len(routes)])); err != nil {
				return nil, err
			}
			took[way] = append(took[way], milliseconds(time.Since(began)))
		}
	}
	return []figure{
		measured("routes that OCI holds", asCount, noTarget, float64(len(c.direct))),
		measured("a request straight to the Pod, median", inMilliseconds, noTarget, median(took[0])),
		measured("added by the proxy, at the median", inMilliseconds, noTarget, median(took[1])-median(took[0])),
		measured("added by the proxy, at p99", inMilliseconds, noTarget, percentile(took[1], 99)-percentile(took[0], 99)),
	}, nil
}

func (c *crowdedSite) measureArrivals() ([]figure, error) {
	stopRequests := c.requestTheOthers()
	took := measured("", inSeconds, noTarget)
	err := took.sample(c.Arrivals, c.timeArrival)
	sent, failed := stopRequests()
	if err != nil {
		return nil, err
	}
	return []figure{
		measured("a new route to its first 200, median", inSeconds, noTarget, took.median()),
		measured("a new route to its first 200, p95", inSeconds, 1, percentile(took.Samples, 95)),
		measured("requests to the other routes meanwhile", asCount, noTarget, sent),
		measured("those that failed", asCount, 0, failed),
	}, nil
}

func (c *crowdedSite) timeArrival() (float64, error) {
	time.Sleep(arrivalPause)
	began := time.Now()
	if err := c.addRoutes(1); err != nil {
		return 0, err
	}
	for {
		err := c.get(c.path(len(c.edits) - 1))
		if took := time.Since(began); err == nil || took > c.Patience {
			return took.Seconds(), err
		}
		time.Sleep(requestPause)
	}
}

// requestTheOthers goes round the routes that are there now, by both ways in turn, until it is stopped.
func (c *crowdedSite) requestTheOthers() (stop func() (sent, failed float64)) {
	var paths []string
	for turn := range max(len(c.direct), len(c.proxied)) {
		paths = append(paths, c.path(c.direct[turn%len(c.direct)]), c.path(c.proxied[turn%len(c.proxied)]))
	}
	return c.keepRequesting(c.requester, paths...)
}
