package main

import (
	"fmt"
	"net/http"
)

// This file is the routes of a crowded Gateway, for the cluster and for `troupe plan` alike.

const (
	routesPerService = 5
	crowdEndpoints   = 2

	crowdRouteManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %s}
spec: {parentRefs: %s, hostnames: [%s], rules: %s}`

	onTroupe = "[{name: web}]"
)

// crowdRoute has one rule. Its number decides its shape.
type crowdRoute struct {
	number, service int
	setsHeader      bool
}

// crowdOf spreads routes over Services, so that neighbours never share one.
func crowdOf(count int, setHeaders bool) (routes []crowdRoute, services int) {
	services = (count + routesPerService - 1) / routesPerService
	for number := range count {
		routes = append(routes, crowdRoute{number, number % services, setHeaders})
	}
	return routes, services
}

// shape is a route's hostname and match, and a request that only it takes.
type shape struct{ hostname, pathType, value, host, path string }

// shape takes three in turn, so that a table which is quick for only one of them shows it.
func (r crowdRoute) shape() shape {
	name := routeName(r.number)
	return [3]shape{
		{name + ".test", "PathPrefix", "/", name + ".test", "/items/7"},
		{"shared.test", "PathPrefix", "/" + name, "shared.test", "/" + name + "/items/7"},
		{"", "Exact", "/" + name, "other.test", "/" + name},
	}[r.number%3]
}

func (r crowdRoute) manifest(parents string) string {
	return fmt.Sprintf(crowdRouteManifest, routeName(r.number), parents, r.shape().hostname, r.rules())
}

func (r crowdRoute) rules() string {
	var filter string
	if r.setsHeader {
		filter = fmt.Sprintf("{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: %s, value: %s}]}}", echoedHeader, routeName(r.number))
	}
	return fmt.Sprintf("[{matches: [{path: {type: %s, value: %s}}], filters: [%s], backendRefs: [{name: %s, port: 8000}]}]",
		r.shape().pathType, r.shape().value, filter, serviceName(r.service))
}

func (r crowdRoute) expectation() expectation {
	want := expectation{status: http.StatusOK, endpoints: crowdAddresses(r.service)}
	if r.setsHeader {
		want.echoed = routeName(r.number)
	}
	return want
}

func crowdAddresses(service int) []string { return addressBlock(service, 0)[:crowdEndpoints] }
