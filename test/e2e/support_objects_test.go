package e2e

import (
	"fmt"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here build objects from fields of a spec, each a piece of YAML such as `hostnames: [a.example.com]`.

const (
	gatewayAPI = "gateway.networking.k8s.io/v1"
	ourGroup   = "oke-gateway-api.jenyay.io"
	// location is the least that a config needs in order to create a load balancer.
	location = "{compartmentId: " + control.CompartmentID + ", subnetIds: [" + control.SubnetID + "]}"
)

// applySpec applies an object. A later field replaces an earlier one of the same name.
func (s *scenario) applySpec(apiVersion, kind, name string, fields ...string) {
	s.Helper()
	spec := map[string]any{}
	for _, field := range fields {
		s.Must(yaml.Unmarshal([]byte(field), &spec))
	}
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": spec}}
	object.SetName(name)
	s.Must(s.Kube.ApplyObject(s.Ctx, s.Namespace, object))
}

// applyClass applies a class of ours that is named after the namespace, and whose config is "defaults" there.
func (s *scenario) applyClass(fields ...string) conditions {
	s.Helper()
	s.applySpec(gatewayAPI, "GatewayClass", s.Namespace, append([]string{
		"controllerName: " + s.controllerName,
		fmt.Sprintf("parametersRef: {group: %s, kind: GatewayConfig, name: defaults, namespace: %s}", ourGroup, s.Namespace),
	}, fields...)...)
	s.Cleanup(func() { _ = kube.GatewayClasses.In(s.Kube, "").Delete(s.Ctx, s.Namespace) })
	return s.classConditions()
}

func (s *scenario) ownClass() string { return "gatewayClassName: " + s.Namespace }

func (s *scenario) applyConfig(name string, fields ...string) {
	s.Helper()
	s.applySpec(ourGroup+"/v1", "GatewayConfig", name, fields...)
}

func (s *scenario) applyConfigMap(name, data string) {
	s.Helper()
	s.Apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: %s", name, data)
}

func withConfig(name string) string {
	return fmt.Sprintf("infrastructure: {parametersRef: {group: %s, kind: GatewayConfig, name: %s}}", ourGroup, name)
}

func withConfigMap(name string) string {
	return fmt.Sprintf(`infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: %s}}`, name)
}

// applyGateway defaults to the scenario's class, and a listener "http" on port 80.
func (s *scenario) applyGateway(name string, fields ...string) *gateway {
	s.Helper()
	defaults := []string{"gatewayClassName: " + s.class, listeners(httpListener("http", 80))}
	s.applySpec(gatewayAPI, "Gateway", name, append(defaults, fields...)...)
	g := s.gateway(name)
	s.gatewayUIDs = append(s.gatewayUIDs, g.uid)
	return g
}

func (s *scenario) gateway(name string) *gateway {
	s.Helper()
	uid := Get(s.Fixture, kube.Gateways, name).UID
	return &gateway{conditions: s.gatewayConditions(name), s: s, name: name, uid: string(uid)}
}

// programmedGateway applies the Gateway "web", which routes attach to by default, and waits for it.
func (s *scenario) programmedGateway(fields ...string) *gateway {
	s.Helper()
	g := s.applyGateway("web", fields...)
	g.await("Programmed=True")
	return g
}

// adopt makes "web" a Gateway on the given load balancer.
func (s *scenario) adopt(id string, fields ...string) *gateway {
	s.Helper()
	s.applyConfig("adopted", "loadBalancerId: "+id)
	return s.programmedGateway(append(fields, withConfig("adopted"))...)
}

// servingGateway deploys the apps, and routes /APP to each through the Gateway "web".
func (s *scenario) servingGateway(apps ...string) *gateway {
	s.Helper()
	s.Deploy(apps...)
	g := s.programmedGateway()
	for _, app := range apps {
		s.routeTo(app)
	}
	for _, app := range apps {
		s.route(app).await("Programmed=True")
		g.awaitAnswer(get("/"+app), app)
	}
	return g
}

func listeners(each ...string) string { return "listeners: [" + strings.Join(each, ", ") + "]" }

func httpListener(name string, port int, fields ...string) string {
	return fmt.Sprintf("{name: %s, protocol: HTTP, port: %d, %s}", name, port, strings.Join(fields, ", "))
}

// applyRoute defaults to the parent "web". It returns the conditions for the first parent.
func (s *scenario) applyRoute(name string, fields ...string) conditions {
	s.Helper()
	s.applySpec(gatewayAPI, "HTTPRoute", name, append([]string{"parentRefs: [{name: web}]"}, fields...)...)
	return s.route(name)
}

// routeTo applies a route, named after the Service, for the prefix /SERVICE.
func (s *scenario) routeTo(service string, fields ...string) conditions {
	s.Helper()
	return s.applyRoute(service, append(fields, rules(rule(prefix("/"+service), service)))...)
}

func rules(each ...string) string { return "rules: [" + strings.Join(each, ", ") + "]" }

// rule has one match, whose fields are given, and one backend.
func rule(match, service string, fields ...string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [{name: %s, port: 80}], %s}", match, service, strings.Join(fields, ", "))
}

func prefix(path string) string { return fmt.Sprintf("path: {type: PathPrefix, value: %q}", path) }

func exact(path string) string { return fmt.Sprintf("path: {type: Exact, value: %q}", path) }

func header(name, value string) string {
	return fmt.Sprintf("headers: [{name: %s, value: %q}]", name, value)
}

func query(name, value string) string {
	return fmt.Sprintf("queryParams: [{name: %s, value: %q}]", name, value)
}

func allOf(matchFields ...string) string { return strings.Join(matchFields, ", ") }

// routeAcross applies a route for /SERVICE to a Service in another namespace.
func (s *scenario) routeAcross(other *scenario, service string) conditions {
	s.Helper()
	return s.applyRoute(service, fmt.Sprintf("rules: [{matches: [{%s}], backendRefs: [{name: %s, namespace: %s, port: 80}]}]",
		prefix("/"+service), service, other.Namespace))
}

// grant lets the routes of another namespace use a Service of this one.
func (s *scenario) grant(to *scenario, service string) {
	s.Helper()
	s.applySpec(gatewayAPI, "ReferenceGrant", "routes",
		fmt.Sprintf("from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: %s}]", to.Namespace),
		fmt.Sprintf(`to: [{group: "", kind: Service, name: %s}]`, service))
}

// neighbour is a second namespace for the same test.
func (s *scenario) neighbour() *scenario { return newScenario(s.T) }

// letASecondPass makes the next object younger than the last: creation times count in whole seconds.
func letASecondPass() { time.Sleep(1100 * time.Millisecond) }

func onListener(name string) string { return "parentRefs: [{name: web, sectionName: " + name + "}]" }

// applySamples applies files of config/samples/ as they are.
func (s *scenario) applySamples(files ...string) {
	s.Helper()
	for _, file := range files {
		manifests, err := os.ReadFile(Checkout(s.T).Path("config/samples/" + file))
		s.Must(err)
		s.Apply("%s", manifests)
	}
}
