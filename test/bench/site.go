package main

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// site is a namespace with one Gateway on an adopted load balancer, and routes of one exact path and no hostname.
// Route n goes to Service n modulo their number. One backend answers for all their endpoints.
type site struct {
	*rig
	// requester is known once findAddress has run.
	requester
	number         int
	namespace      string
	loadBalancerID string
	// How often each Service has had an endpoint replaced, and each route its path.
	moves, edits []int
}

const (
	endpointsPerService = 10
	addressesPerService = 64
	mostServices        = 16

	namespaceManifest = `
apiVersion: v1
kind: Namespace
metadata: {name: %s}`

	gatewayManifest = `
apiVersion: %s
kind: GatewayConfig
metadata: {name: web}
spec: {loadBalancerId: %s%s}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: %s
  infrastructure: {parametersRef: {group: %s, kind: GatewayConfig, name: web}}
  listeners: [{name: http, protocol: HTTP, port: 80}]`

	bareServiceManifest = `
apiVersion: v1
kind: Service
metadata: {name: %s}
spec: {ports: [{port: 8000}]}`

	sliceManifest = `
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, labels: {kubernetes.io/service-name: %[1]s, endpointslice.kubernetes.io/managed-by: bench}}
addressType: IPv4
ports: [{name: "", port: %[3]d}]
endpoints: %[2]s`

	exactRouteManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %s}
spec: {parentRefs: [{name: web}], rules: %s}`
)

func serviceName(service int) string { return fmt.Sprint("service", service) }

func routeName(route int) string { return fmt.Sprint("route", route) }

// newSites makes only the load balancers, since that needs the write time changed for all.
func (r *rig) newSites(first, count int) ([]*site, error) {
	sites := make([]*site, count)
	return sites, r.withInstantWrites(func() error {
		return inParallel(count, func(index int) (err error) {
			s := &site{rig: r, number: first + index, namespace: fmt.Sprint("site", first+index)}
			s.loadBalancerID, err = r.createLoadBalancer(s.namespace)
			sites[index] = s
			return err
		})
	})
}

// openSite returns a site whose Gateway is Programmed, and whose routes are served.
func (r *rig) openSite(number, services, routes int) (*site, error) {
	sites, err := r.newSites(number, 1)
	s := sites[0]
	if err != nil {
		return nil, err
	}
	return s, inOrder(func() error { return s.build(services) }, s.awaitGateway, func() error { return s.addRoutes(routes) }, s.awaitServed)
}

// build makes all but the routes.
func (s *site) build(services int) error {
	s.moves = make([]int, services)
	var placement string
	if s.Placement != "" {
		placement = ", placement: " + s.Placement
	}
	gateway := fmt.Sprintf(gatewayManifest, s.config.GroupVersion(), s.loadBalancerID, placement, className, s.config.Group)
	if err := errors.Join(create(s.rig, kube.Namespaces, "", namespaceManifest, s.namespace), s.kube.Apply(s.ctx, s.namespace, gateway)); err != nil {
		return err
	}
	return inParallel(services, func(service int) error { return s.createService(serviceName(service), s.addresses(service)) })
}

func (s *site) awaitGateway() error {
	return s.await(func() error {
		gateway, err := kube.Gateways.In(s.kube, s.namespace).Get(s.ctx, "web")
		if err != nil {
			return err
		}
		conditions := gateway.Status.Conditions
		return sandboxtest.Expect(meta.IsStatusConditionTrue(conditions, "Programmed"), "the Gateway is not Programmed: %v", conditions)
	})
}

func (s *site) createService(name string, addresses []string) error {
	return s.createServiceOn(8000, name, addresses)
}

// createServiceOn takes the endpoints' port. The Service's own is always 8000.
func (s *site) createServiceOn(port int, name string, addresses []string) error {
	return errors.Join(
		create(s.rig, kube.Services, s.namespace, bareServiceManifest, name),
		create(s.rig, kube.EndpointSlices, s.namespace, sliceManifest, name, s.endpointsOf(addresses), port))
}

// endpointsOf may name Pods that do not exist. Troupe keeps no Pod without its readiness gate, so it cannot tell.
func (r *rig) endpointsOf(addresses []string) string {
	return "[" + listOf(len(addresses), func(index int) string {
		endpoint := fmt.Sprintf("addresses: [%s], conditions: {ready: true}", addresses[index])
		if r.HasPods {
			endpoint += ", targetRef: {kind: Pod, name: pod-" + strings.ReplaceAll(addresses[index], ".", "-") + "}"
		}
		return "{" + endpoint + "}"
	}) + "]"
}

func (s *site) setEndpoints(service string, addresses []string) error {
	return kube.EndpointSlices.In(s.kube, s.namespace).Patch(s.ctx, service, "endpoints: "+s.endpointsOf(addresses))
}

func (s *site) addresses(service int) []string {
	return addressBlock(s.number*mostServices+service, s.moves[service])
}

// addressBlock draws on network.StandInRange. Only the last address depends on the moves.
func addressBlock(block, moves int) (addresses []string) {
	for endpoint := range endpointsPerService {
		offset := block*addressesPerService + 1 + endpoint
		if endpoint == endpointsPerService-1 {
			offset += moves % (addressesPerService - endpointsPerService - 1)
		}
		addresses = append(addresses, fmt.Sprintf("198.%d.%d.%d", 18+offset>>16&1, offset>>8&255, offset&255))
	}
	return addresses
}

// moveEndpoint replaces one of a Service's addresses.
func (s *site) moveEndpoint(service int) error {
	s.moves[service]++
	return s.setEndpoints(serviceName(service), s.addresses(service))
}

func (s *site) path(route int) string { return fmt.Sprintf("/route%d/v%d", route, s.edits[route]) }

func (s *site) serviceOf(route int) int { return route % len(s.moves) }

func rulesOf(path, service string) string {
	return fmt.Sprintf("[{matches: [{path: {type: Exact, value: %s}}], backendRefs: [{name: %s, port: 8000}]}]", path, service)
}

func (s *site) rules(route int) string {
	return rulesOf(s.path(route), serviceName(s.serviceOf(route)))
}

func (s *site) addRoutes(count int) error {
	first := len(s.edits)
	s.edits = append(s.edits, make([]int, count)...)
	return inParallel(count, func(index int) error {
		return create(s.rig, kube.HTTPRoutes, s.namespace, exactRouteManifest, routeName(first+index), s.rules(first+index))
	})
}

func (s *site) editRoute(route int) error {
	s.edits[route]++
	return kube.HTTPRoutes.In(s.kube, s.namespace).Patch(s.ctx, routeName(route), "spec: {rules: "+s.rules(route)+"}")
}
