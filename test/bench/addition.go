package main

import (
	"errors"
	"fmt"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// This file is the benchmark `route`: the CPU that one more route costs.

const (
	// settleTime without a write ends an addition, so that no two share any work.
	settleTime   = time.Second
	restCycles   = 2
	mostPerRoute = 30 // In milliseconds.
)

// compareAdditions has the largest crowd twice, since OCI's part of the rules is planned in another way than the proxy's.
func compareAdditions(l *launcher) ([]figure, error) {
	var orders []order
	for _, routes := range l.plan.Crowds {
		orders = append(orders, order{Trial: "route", Routes: routes, setup: onDefaults})
	}
	return l.inTurn(append(orders, order{Trial: "route", Routes: l.plan.largestCrowd(), setup: partlyOnOCI})...)
}

func measureAdditions(r *rig) ([]figure, error) {
	c, err := r.openCrowd(onTroupe)
	if err != nil {
		return nil, err
	}
	onOCI, err := c.countRulesOnOCI()
	rest, restErr := c.spentDuring("at rest", func() error { time.Sleep(restCycles*c.CheckCycle - c.CheckCycle/2); return nil })
	if err := errors.Join(err, restErr); err != nil {
		return nil, err
	}
	figures := []figure{
		measured("routing rules that OCI holds", asCount, noTarget, onOCI),
		measured("the leader at rest, of a core", inPercent, noTarget, 100*rest.cores()[0]),
		measured("a Pod of the proxy at rest, of a core", inPercent, noTarget, percents(rest.cores()[1:])...),
	}
	for _, hasOwnService := range []bool{false, true} {
		name := "one more route"
		if hasOwnService {
			name += " and its Service"
		}
		busy, err := c.spentDuring("adding "+name, func() error { return c.addOneByOne(hasOwnService) })
		if err != nil {
			return nil, err
		}
		each := busy.millisecondsBeyond(rest, c.Additions)
		figures = append(figures,
			measured(name+", CPU of the leader", inMilliseconds, mostPerRoute, each[0]),
			measured(name+", CPU of a Pod of the proxy", inMilliseconds, mostPerRoute, each[1:]...))
	}
	return figures, nil
}

func (c *crowd) countRulesOnOCI() (rules float64, err error) {
	err = c.awaitCloud(func(lb sdk.LoadBalancer) error {
		for _, policy := range lb.RoutingPolicies {
			rules += float64(len(policy.Rules))
		}
		return nil
	})
	return rules, err
}

// spentDuring lasts whole cycles of the proxy's health checks, which come in bursts.
func (c *crowd) spentDuring(what string, work func() error) (spending, error) {
	c.say("%s", what)
	return spentBy(c.clocksWith(c.proxies), func() error {
		defer sleepToMultiple(c.CheckCycle, time.Now())
		return work()
	})
}

func (c *crowd) addOneByOne(hasOwnService bool) error {
	for range c.Additions {
		route, err := c.nextRoute(hasOwnService)
		if err := errors.Join(err, c.createRoute(route, ""), c.awaitSettled(route)); err != nil {
			return fmt.Errorf("%s: %w", routeName(route.number), err)
		}
	}
	return nil
}

// awaitSettled asks the proxy last, so that it pays for one request and not for polling.
func (c *crowd) awaitSettled(route crowdRoute) error {
	return inOrder(
		func() error { return c.await(func() error { return c.checkStatuses(route) }) },
		func() error { return c.awaitQuietFor(settleTime) },
		func() error { return c.awaitServedBy(c.proxies, route) })
}

func (c *crowd) checkStatuses(added crowdRoute) error {
	route, routeErr := kube.HTTPRoutes.In(c.kube, c.namespace).Get(c.ctx, routeName(added.number))
	gateway, gatewayErr := kube.Gateways.In(c.kube, c.namespace).Get(c.ctx, "web")
	if err := errors.Join(routeErr, gatewayErr); err != nil {
		return err
	}
	return errors.Join(
		sandboxtest.Expect(isProgrammed(route), "it is not Programmed: %v", route.Status),
		sandboxtest.Equal("the Gateway's attachedRoutes", int(gateway.Status.Listeners[0].AttachedRoutes), c.madeRoutes))
}
