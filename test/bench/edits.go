package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
)

// This file measures what edits of some routes do to the connections of others, and to the proxy's memory.

const (
	streamHost = "streams.test"
	// editPause gives each Pod time to load an edit by itself, since a request shows only that one of them has.
	editPause = 100 * time.Millisecond

	steadyManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: steady}
spec:
  parentRefs: [{name: web, sectionName: http}]
  rules: [{matches: [{path: {value: /steady}}], backendRefs: [{name: steady, port: 8000}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: calls}
spec:
  parentRefs: [{name: web, sectionName: https}]
  rules: [{backendRefs: [{name: calls, port: 8000}]}]`

	bothListeners = `
spec:
  listeners:
    - {name: http, protocol: HTTP, port: 80}
    - {name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: streams}]}}`
)

// editedSite has every rule on the proxy. The routes `steady` and `calls` are never edited.
type editedSite struct {
	*site
	authority *pki.Authority
	// These have a value for each edit. Memory and processes are those of the larger Pod.
	took, memory, processes []float64
}

func measureEdits(r *rig) ([]figure, error) {
	sites, err := r.newSites(0, 1)
	if err != nil {
		return nil, err
	}
	e := &editedSite{site: sites[0], authority: pki.NewAuthority("bench")}
	until, finish := context.WithCancel(r.ctx)
	defer finish()
	stopBackend, err := serveStreams(until)
	if err != nil {
		return nil, err
	}
	defer stopBackend()
	if err := errors.Join(r.withInstantWrites(e.open), r.sandbox.SetWriteTime(r.RealWriteTime)); err != nil {
		return nil, err
	}

	var running sync.WaitGroup
	groups := e.streamGroups()
	for _, group := range groups {
		group.start(r, until, &running)
		if err := r.await(group.checkOpen); err != nil {
			return nil, err
		}
	}
	stopRequests := r.keepRequesting(e.requester, "/steady")
	ofProxy, err := e.editAndWatchPods()
	sent, failed := stopRequests()
	finish()
	running.Wait()

	var figures []figure
	for _, group := range groups {
		figures = append(figures, measured(fmt.Sprintf("%d edits under %d %s: those cut", e.Edits, group.size, group.name), asCount, 0, float64(group.cut.Load())))
	}
	figures = append(figures, measured("requests to an untouched route meanwhile", asCount, noTarget, sent), measured("those that failed", asCount, 0, failed))
	return append(figures, ofProxy...), err
}

func (e *editedSite) streamGroups() []*streamGroup {
	client := e.authority.ClientConfig()
	client.ServerName = streamHost
	return []*streamGroup{
		{name: "WebSockets", size: e.WebSockets, hold: webSocketTo(e.address)},
		{name: "gRPC streams", size: e.GRPCStreams, hold: grpcStreamTo(e.address, client)},
		{name: "downloads", size: e.Downloads, hold: downloadFrom(e.address)},
	}
}

func (e *editedSite) open() error {
	statuses := e.watchStatuses()
	defer statuses.stopAndList()
	return inOrder(
		func() error { return e.build(0) }, e.addSteadyRoutes, e.addEditedRoutes,
		func() error { return statuses.awaitProgrammed(1 + largeRoutes + e.Tenants) },
		e.awaitQuiet, e.awaitGateway, e.findAddress)
}

func (e *editedSite) addSteadyRoutes() error {
	return errors.Join(
		e.createServiceOn(backendHTTPPort, "steady", addressBlock(0, 0)),
		e.createServiceOn(backendGRPCPort, "calls", addressBlock(0, 0)),
		e.kube.Apply(e.ctx, e.namespace, tlsSecret("streams", e.authority, streamHost)+"\n---"+steadyManifest),
		kube.Gateways.In(e.kube, e.namespace).Patch(e.ctx, "web", bothListeners))
}

func (e *editedSite) editAndWatchPods() ([]figure, error) {
	pods, podsErr := e.findProxyPods()
	first, memoryErr := largestMemory(pods)
	before, beforeErr := countReloads(pods)
	if err := errors.Join(podsErr, memoryErr, beforeErr); err != nil {
		return nil, err
	}
	for number := range e.Edits {
		if err := inOrder(func() error { return e.makeEdit(e.editAt(number)) }, func() error { return e.readPods(pods) }); err != nil {
			return nil, fmt.Errorf("edit %d: %w", number, err)
		}
	}
	after, err := countReloads(pods)
	e.say("memory in each tenth of the run, at most: %s", peaksByTenth(e.memory))
	return append([]figure{
		measured("an edit to its first answer", inSeconds, noTarget, e.took...),
		measured(fmt.Sprintf("reloads, each a new worker, in all %d Pods", len(pods)), asCount, 0, after-before),
		measured("processes in a Pod", asCount, noTarget, e.processes...),
		measured("A Pod's memory, before the edits", inMebibytes, noTarget, first.proportional),
		measured("A Pod's memory, after each", inMebibytes, noTarget, e.memory...),
	}, levelling("A Pod's memory", inMebibytes, e.memory)...), err
}

// makeEdit waits until requests show the edit, so that the proxy cannot merge it with the next.
func (e *editedSite) makeEdit(next edit) error {
	defer time.Sleep(editPause)
	began := time.Now()
	if err := next.make(); err != nil || next.shows == nil {
		return err
	}
	for ; ; time.Sleep(requestPause) {
		err := next.shows()
		if took := time.Since(began); err == nil || took > e.Patience {
			e.took = append(e.took, took.Seconds())
			return err
		}
	}
}

func (e *editedSite) readPods(pods []pod) error {
	largest, err := largestMemory(pods)
	e.memory, e.processes = append(e.memory, largest.proportional), append(e.processes, float64(largest.processes))
	return err
}

func peaksByTenth(readings []float64) string {
	var peaks []string
	for tenth := range slices.Chunk(readings, (len(readings)+9)/10) {
		peaks = append(peaks, fmt.Sprintf(inMebibytes, slices.Max(tenth)))
	}
	return strings.Join(peaks, ", ")
}
