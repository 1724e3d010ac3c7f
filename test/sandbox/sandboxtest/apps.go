package sandboxtest

import (
	"fmt"
	"slices"

	"troupe/test/sandbox/kube"
)

// Deploy starts apps of one Pod each, and waits until they are ready. An app is a Deployment
// whose Pods have the label app=NAME and listen on 8080, and a Service NAME with port 80.
func (f *Fixture) Deploy(apps ...string) {
	f.Helper()
	for _, app := range apps {
		f.Apply(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers: [{name: echo, image: echo, ports: [{containerPort: 8080}]}]`, app)
		f.Expose(app, app)
	}
	for _, app := range apps {
		f.AwaitEndpoints(app, 1)
	}
}

// Expose makes a Service for an app's Pods.
func (f *Fixture) Expose(app, service string) {
	f.Helper()
	f.Apply(`
apiVersion: v1
kind: Service
metadata: {name: %s}
spec: {selector: {app: %s}, ports: [{port: 80, targetPort: 8080}]}`, service, app)
}

// Scale waits until the app has that many ready endpoints.
func (f *Fixture) Scale(app string, replicas int) {
	f.Helper()
	Patch(f, kube.Deployments, app, fmt.Sprintf(`spec: {replicas: %d}`, replicas))
	f.AwaitEndpoints(app, replicas)
}

// AwaitEndpoints waits until the Service has that many ready endpoints.
func (f *Fixture) AwaitEndpoints(service string, count int) {
	f.Helper()
	f.Eventually(func() error { return Equal("ready endpoints of "+service, len(f.Endpoints(service)), count) })
}

// Endpoints lists the Service's ready endpoints as sorted "address:port".
func (f *Fixture) Endpoints(service string) (endpoints []string) {
	f.Helper()
	for _, slice := range List(f, kube.EndpointSlices, "kubernetes.io/service-name="+service) {
		for _, endpoint := range slice.Endpoints {
			for _, port := range slice.Ports {
				if ready := endpoint.Conditions.Ready; ready == nil || *ready {
					endpoints = append(endpoints, fmt.Sprintf("%s:%d", endpoint.Addresses[0], *port.Port))
				}
			}
		}
	}
	slices.Sort(endpoints)
	return endpoints
}
