package main

import (
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
)

// crowd is one Gateway with far more routes than OCI has room for.
type crowd struct {
	*site
	sender
	// routes are the first ones, which are never edited.
	routes []crowdRoute
	// These count what has been made, and so number the next.
	madeRoutes, madeServices int
	parents                  string
	// proxies are the Pods of Troupe's proxy.
	proxies []pod
}

// openCrowd returns once every Pod of the proxy serves every route. Writes take no time, since no figure waits for one.
func (r *rig) openCrowd(parents string) (*crowd, error) {
	r.WriteTime = 0
	sites, err := r.newSites(0, 1)
	if err != nil {
		return nil, err
	}
	c := &crowd{site: sites[0], parents: parents, madeRoutes: r.Routes}
	c.routes, c.madeServices = crowdOf(r.Routes, r.SetsHeaders)
	statuses := c.watchStatuses()
	defer statuses.stopAndList()
	return c, inOrder(
		func() error { return c.build(0) }, c.awaitGateway,
		func() error { return inParallel(c.madeServices, c.createCrowdService) },
		func() error {
			return inParallel(len(c.routes), func(route int) error { return c.createRoute(c.routes[route], "") })
		},
		func() error { return statuses.awaitProgrammed(r.Routes) }, c.awaitQuiet,
		func() (err error) { c.sender, err = c.findSender(); return err },
		func() (err error) { c.proxies, err = c.findProxyPods(); return err },
		func() error { return c.awaitServedBy(c.proxies, c.routes...) })
}

func (c *crowd) createCrowdService(service int) error {
	return c.createService(serviceName(service), crowdAddresses(service))
}

// createRoute takes the name of the tool that is to be seen making it, or none.
func (c *crowd) createRoute(route crowdRoute, tool string) error {
	objects, err := kube.Parse(route.manifest(c.parents))
	if err == nil {
		_, err = kube.HTTPRoutes.In(c.kube, c.namespace).Dynamic.Create(c.ctx, objects[0], metav1.CreateOptions{FieldManager: tool})
	}
	return err
}

// nextRoute has yet to be created. If its Service is to be one that no route has used, that is created now.
func (c *crowd) nextRoute(hasOwnService bool) (route crowdRoute, err error) {
	route = crowdRoute{c.madeRoutes, c.routes[c.madeRoutes%len(c.routes)].service, c.SetsHeaders}
	c.madeRoutes++
	if hasOwnService {
		route.service = c.madeServices
		c.madeServices++
		err = c.createCrowdService(route.service)
	}
	return route, err
}

// removeAdditions leaves the first routes and their Services, so that each contender starts from the same.
func (c *crowd) removeAdditions() error {
	_, services := crowdOf(len(c.routes), false)
	err := errors.Join(
		removeFrom(c, kube.HTTPRoutes, routeName, len(c.routes), c.madeRoutes),
		removeFrom(c, kube.Services, serviceName, services, c.madeServices),
		removeFrom(c, kube.EndpointSlices, serviceName, services, c.madeServices))
	c.madeRoutes, c.madeServices = len(c.routes), services
	return err
}

func removeFrom[T any](c *crowd, kind kube.Kind[T], nameOf func(int) string, first, end int) error {
	return inParallel(end-first, func(index int) error {
		if err := kind.In(c.kube, c.namespace).Delete(c.ctx, nameOf(first+index)); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

func (c *crowd) requestFor(route crowdRoute, body string) []byte {
	return c.request(route.shape().host, route.shape().path, body)
}

func (c *crowd) awaitServedBy(pods []pod, routes ...crowdRoute) (err error) {
	for _, p := range pods {
		client := c.clientOf(p)
		for _, route := range routes {
			if err == nil {
				err = c.await(func() error { return route.expectation().check(client.send(c.requestFor(route, ""))) })
			}
		}
		client.close()
		if err != nil {
			return errors.Join(fmt.Errorf("%s does not serve every route", p.name), err)
		}
	}
	return nil
}

// sleepToMultiple ends a whole number of cycles after a moment.
func sleepToMultiple(cycle time.Duration, since time.Time) {
	time.Sleep(cycle - time.Since(since)%cycle)
}
