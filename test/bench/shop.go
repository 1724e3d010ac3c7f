package main

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
)

// The shop is what the controller looks after while it is measured: one Gateway, and routes over Services.
const (
	shopPods     = 2
	shopServices = 10
	shopRoutes   = 30
)

const (
	shopManifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: %d
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: echo, image: echo, ports: [{containerPort: 8000}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec: {gatewayClassName: %s, listeners: [{name: http, protocol: HTTP, port: 80}]}`

	serviceManifest = `
apiVersion: v1
kind: Service
metadata: {name: service%d}
spec: {selector: {app: shop}, ports: [{port: 80, targetPort: 8000}]}`

	routeManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: route%d}
spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{path: {value: %q}}], backendRefs: [{name: service%d, port: 80}]}]`
)

func (r *rig) openShop() error {
	err := r.apply(shopManifest, shopPods, control.Class)
	for service := range shopServices {
		err = errors.Join(err, r.apply(serviceManifest, service))
	}
	for route := range shopRoutes {
		err = errors.Join(err, r.applyRoute(route, fmt.Sprint("/route", route)))
	}
	if err != nil {
		return err
	}
	return r.awaitShop()
}

func (r *rig) applyRoute(route int, path string) error {
	return r.apply(routeManifest, route, path, route%shopServices)
}

// awaitShop waits until OCI holds every route as it now is, and every endpoint.
func (r *rig) awaitShop() error {
	return r.await(func() error { return errors.Join(r.checkRoutesProgrammed(), r.checkBackendsRegistered()) })
}

func (r *rig) checkRoutesProgrammed() error {
	routes, err := kube.HTTPRoutes.In(r.kube, namespace).List(r.ctx, "")
	for _, route := range routes {
		if len(route.Status.Parents) == 0 {
			return fmt.Errorf("%s has no status", route.Name)
		}
		programmed := meta.FindStatusCondition(route.Status.Parents[0].Conditions, "Programmed")
		if programmed == nil || programmed.Status != "True" || programmed.ObservedGeneration != route.Generation {
			return fmt.Errorf("%s is not programmed", route.Name)
		}
	}
	return err
}

func (r *rig) checkBackendsRegistered() error {
	loadBalancers, err := r.sandbox.LoadBalancers()
	backends := 0
	for _, lb := range loadBalancers {
		for _, set := range lb.BackendSets {
			backends += len(set.Backends)
		}
	}
	if backends != shopServices*shopPods {
		return errors.Join(err, fmt.Errorf("OCI holds %d backends", backends))
	}
	return nil
}
