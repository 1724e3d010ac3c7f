package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
)

const (
	churnSites = 4
	churnPause = 250 * time.Millisecond
	// These count steps of the churn.
	stepsPerReading = 4
	stepsPerVisitor = 20
	stepsPerGateway = 120

	visitingGatewayManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %s}
spec: {gatewayClassName: %s, listeners: [{name: http, protocol: HTTP, port: 80}]}`
)

// churn changes lasting objects, and has others come and go under names that never return.
type churn struct {
	fleet
	random                *rand.Rand
	memory, actors, files []float64
}

func measureChurn(r *rig) (_ []figure, err error) {
	r.Routes = min(churnSites*routesPerSite, r.RestartedFleet)
	c := &churn{fleet: fleet{rig: r}, random: rand.New(rand.NewPCG(1, 1))}
	if c.sites, err = r.newSites(0, (r.Routes+routesPerSite-1)/routesPerSite); err != nil {
		return nil, err
	}
	if err := r.withInstantWrites(func() error { return inOrder(c.load, c.awaitServed) }); err != nil {
		return nil, err
	}
	began := time.Now()
	// The controller must also have kept up, or its figures mean nothing.
	if err := inOrder(c.run, func() error { return r.withInstantWrites(c.awaitServed) }); err != nil {
		return nil, err
	}
	writes, _, err := r.countWritesSince(began)
	figures := []figure{measured(fmt.Sprintf("Churn for %.0f s: writes to OCI", r.ChurnTime.Seconds()), asCount, noTarget, writes)}
	figures = append(figures, levelling("Resident memory", inMebibytes, c.memory)...)
	figures = append(figures, levelling("Actors", asCount, c.actors)...)
	return append(figures, levelling("Open files", asCount, c.files)...), err
}

// levelling leaves the first quarter for warming up, and allows a twentieth for what comes and goes.
func levelling(name, format string, readings []float64) []figure {
	quarter := len(readings) / 4
	second, last := readings[quarter:2*quarter], readings[3*quarter:]
	return []figure{
		measured(name+", second quarter", format, noTarget, second...),
		measured(name+", last quarter", format, noTarget, last...),
		measured(name+", growth between them", asFactor, 1.05, median(last)/median(second)),
	}
}

func (c *churn) run() error {
	ticker := time.NewTicker(churnPause)
	defer ticker.Stop()
	for step := range int(c.ChurnTime / churnPause) {
		if err := c.step(step); err != nil {
			return err
		}
		<-ticker.C
	}
	return nil
}

func (c *churn) step(step int) (err error) {
	s := c.sites[c.random.IntN(len(c.sites))]
	if step%2 == 0 {
		err = s.moveEndpoint(c.random.IntN(len(s.moves)))
	} else {
		err = s.editRoute(c.random.IntN(len(s.edits)))
	}
	if step%stepsPerVisitor == 0 {
		err = errors.Join(err, c.replaceVisitor(step/stepsPerVisitor))
	}
	if step%stepsPerGateway == 0 {
		err = errors.Join(err, c.replaceGateway(step/stepsPerGateway))
	}
	if step%stepsPerReading == 0 {
		err = errors.Join(err, c.takeReading())
	}
	return err
}

func visitorName(number int) string { return fmt.Sprint("visitor", number) }

// replaceVisitor gives the next site a new route and Service, and deletes those that it had been given before.
func (c *churn) replaceVisitor(number int) (err error) {
	s, name := c.sites[number%len(c.sites)], visitorName(number)
	if number >= len(c.sites) {
		old := visitorName(number - len(c.sites))
		err = errors.Join(
			kube.HTTPRoutes.In(c.kube, s.namespace).Delete(c.ctx, old),
			kube.Services.In(c.kube, s.namespace).Delete(c.ctx, old),
			kube.EndpointSlices.In(c.kube, s.namespace).Delete(c.ctx, old))
	}
	return errors.Join(err,
		s.createService(name, addressBlock(s.number*mostServices+servicesPerSite, number)),
		create(c.rig, kube.HTTPRoutes, s.namespace, exactRouteManifest, name, rulesOf("/"+name, name)))
}

// replaceGateway has one load balancer created, and the one before the last deleted.
func (c *churn) replaceGateway(number int) (err error) {
	if number >= 2 {
		err = kube.Gateways.In(c.kube, namespace).Delete(c.ctx, visitorName(number-2))
	}
	return errors.Join(err, create(c.rig, kube.Gateways, namespace, visitingGatewayManifest, visitorName(number), control.Class))
}

func (c *churn) takeReading() error {
	used, usageErr := c.usage()
	actors, metricErr := metricAt(c.controller.Metrics, "troupe_actors")
	c.memory, c.actors, c.files = append(c.memory, used.residentMiB), append(c.actors, actors), append(c.files, used.openFiles)
	return errors.Join(usageErr, metricErr)
}
