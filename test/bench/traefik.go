package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	"troupe/test/sandbox/sandboxtest"
)

// This file runs Traefik as a Gateway API controller for a crowd's routes.

const (
	traefikController = "traefik.io/gateway-controller"
	// onBoth lets Troupe and Traefik serve the same routes at the same time.
	onBoth = "[{name: web}, {name: traefik}]"

	traefikManifest = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: traefik}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: traefik}
rules:
  - {apiGroups: [""], resources: [namespaces, services, secrets, configmaps], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: traefik}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik}
subjects: [{kind: ServiceAccount, name: traefik, namespace: %s}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: ` + traefikController + `}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %s}
spec:
  gatewayClassName: traefik
  listeners: [{name: https, protocol: HTTPS, port: ` + proxyPort + `, tls: {certificateRefs: [{name: traefik}]}}]
---`

	traefikPodManifest = `
apiVersion: v1
kind: Pod
metadata: {name: traefik, labels: {app: traefik}}
spec:
  serviceAccountName: traefik
  containers:
    - name: traefik
      image: traefik
      args:
        - --global.checkNewVersion=false
        - --global.sendAnonymousUsage=false
        - --entryPoints.https.address=:` + proxyPort + `
        - --providers.kubernetesGateway=true%s
      env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
      ports: [{containerPort: ` + proxyPort + `}]`
)

// traefikSetup has the arguments that differ from Traefik's defaults.
type traefikSetup struct {
	name string
	args []string
}

var (
	defaultTraefik = traefikSetup{name: "Traefik"}
	// By default Traefik applies a change at most every 2 s.
	unthrottledTraefik = traefikSetup{"Traefik, unthrottled", []string{"--providers.providersThrottleDuration=0s"}}
)

// addTraefik starts it beside Troupe, with a Gateway of its own that the routes must name already.
func (c *crowd) addTraefik() (pod, error) {
	if err := inOrder(func() error { return c.installTraefik("traefik") }, func() error { return c.seedStatuses(true) }); err != nil {
		return pod{}, err
	}
	return c.startTraefik(defaultTraefik)
}

// handOverToTraefik stops Troupe, which would otherwise share the cores and the events, and gives Traefik its Gateway.
func (c *crowd) handOverToTraefik() error {
	err := inOrder(c.checkSameProcess, func() error { return c.sandbox.StopReplica(c.controller.Name) }, c.findController)
	for _, p := range c.proxies {
		err = errors.Join(err, kube.Pods.In(c.kube, control.Namespace).Patch(c.ctx, p.name, `metadata: {annotations: {sandbox.test/crashed: "true"}}`))
	}
	if err != nil {
		return err
	}
	return inOrder(func() error { return c.awaitEnded(c.proxies...) }, c.removeAdditions,
		func() error { return c.installTraefik("web") }, func() error { return c.seedStatuses(false) })
}

func (c *crowd) installTraefik(gateway string) error {
	secret := tlsSecret("traefik", pki.NewAuthority("bench"), "traefik.test")
	return c.kube.Apply(c.ctx, c.namespace, fmt.Sprintf(traefikManifest, c.namespace, gateway)+secret)
}

// seedStatuses copies to every route the status that Traefik has written for one. Traefik writes five a second, and
// serves nothing until it has written them all, which would take ten minutes for 3,000 routes.
func (c *crowd) seedStatuses(keepsOthers bool) error {
	c.say("giving the routes Traefik's status")
	p, err := c.launchTraefik(defaultTraefik)
	if err != nil {
		return err
	}
	var written []gatewayv1.RouteParentStatus
	err = c.await(func() error {
		time.Sleep(time.Second) // The list is long.
		routes, err := kube.HTTPRoutes.In(c.kube, c.namespace).List(c.ctx, "")
		for _, route := range routes {
			if slices.ContainsFunc(route.Status.Parents, isByTraefik) {
				written = slices.DeleteFunc(route.Status.Parents, func(entry gatewayv1.RouteParentStatus) bool { return !isByTraefik(entry) })
			}
		}
		return errors.Join(err, sandboxtest.Expect(written != nil, "Traefik has written no route's status"))
	})
	if err := errors.Join(err, c.stopTraefik(p)); err != nil {
		return err
	}
	return inParallel(len(c.routes), func(route int) error {
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return c.seedStatus(routeName(route), written, keepsOthers) })
	})
}

func isByTraefik(entry gatewayv1.RouteParentStatus) bool {
	return entry.ControllerName == traefikController
}

func (c *crowd) seedStatus(name string, entries []gatewayv1.RouteParentStatus, keepsOthers bool) error {
	routes := kube.HTTPRoutes.In(c.kube, c.namespace)
	route, err := routes.Get(c.ctx, name)
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(route.Status.Parents, func(entry gatewayv1.RouteParentStatus) bool { return !keepsOthers || isByTraefik(entry) })
	route.Status.Parents = append(kept, entries...)
	return routes.UpdateStatus(c.ctx, route)
}

func (c *crowd) launchTraefik(with traefikSetup) (pod, error) {
	args := strings.Join(slices.Concat([]string{""}, with.args), "\n        - ")
	if err := create(c.rig, kube.Pods, c.namespace, traefikPodManifest, args); err != nil {
		return pod{}, err
	}
	return c.findPod(c.namespace, "app=traefik")
}

// startTraefik returns once it serves every route, and nothing is being written.
func (c *crowd) startTraefik(with traefikSetup) (pod, error) {
	c.say("starting %s", with.name)
	p, err := c.launchTraefik(with)
	if err != nil {
		return p, err
	}
	return p, inOrder(func() error { return c.awaitServedBy([]pod{p}, c.routes...) }, c.awaitQuiet)
}

func (c *crowd) stopTraefik(p pod) error {
	err := kube.Pods.In(c.kube, c.namespace).Dynamic.Delete(c.ctx, p.name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	if err != nil {
		return err
	}
	return c.awaitEnded(p)
}
