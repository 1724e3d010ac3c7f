package support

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
	GatewayAPI = "gateway.networking.k8s.io/v1"
	OurGroup   = "oke-gateway-api.jenyay.io"
	// Location is the least that a config needs in order to create a load balancer.
	Location = "{compartmentId: " + control.CompartmentID + ", subnetIds: [" + control.SubnetID + "]}"
)

// ApplySpec applies an object. A later field replaces an earlier one of the same name.
func (s *Scenario) ApplySpec(apiVersion, kind, name string, fields ...string) {
	s.Helper()
	spec := map[string]any{}
	for _, field := range fields {
		s.Must(yaml.Unmarshal([]byte(field), &spec))
	}
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": spec}}
	object.SetName(name)
	s.Must(s.Kube.ApplyObject(s.Ctx, s.Namespace, object))
}

// ApplyClass applies a class of ours that is named after the namespace, and whose config is "defaults" there.
func (s *Scenario) ApplyClass(fields ...string) Conditions {
	s.Helper()
	s.ApplySpec(GatewayAPI, "GatewayClass", s.Namespace, append([]string{
		"controllerName: " + s.ControllerName,
		fmt.Sprintf("parametersRef: {group: %s, kind: GatewayConfig, name: defaults, namespace: %s}", OurGroup, s.Namespace),
	}, fields...)...)
	s.Cleanup(func() { _ = kube.GatewayClasses.In(s.Kube, "").Delete(s.Ctx, s.Namespace) })
	return s.classConditions()
}

func (s *Scenario) OwnClass() string { return "gatewayClassName: " + s.Namespace }

func (s *Scenario) ApplyConfig(name string, fields ...string) {
	s.Helper()
	s.ApplySpec(OurGroup+"/v1", "GatewayConfig", name, fields...)
}

func (s *Scenario) ApplyConfigMap(name, data string) {
	s.Helper()
	s.Apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: %s", name, data)
}

func WithConfig(name string) string {
	return fmt.Sprintf("infrastructure: {parametersRef: {group: %s, kind: GatewayConfig, name: %s}}", OurGroup, name)
}

func WithConfigMap(name string) string {
	return fmt.Sprintf(`infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: %s}}`, name)
}

// ApplyGateway defaults to the scenario's class, and a listener "http" on port 80.
func (s *Scenario) ApplyGateway(name string, fields ...string) *Gateway {
	s.Helper()
	defaults := []string{"gatewayClassName: " + s.Class, Listeners(HTTPListener("http", 80))}
	s.ApplySpec(GatewayAPI, "Gateway", name, append(defaults, fields...)...)
	g := s.Gateway(name)
	s.GatewayUIDs = append(s.GatewayUIDs, g.UID)
	return g
}

func (s *Scenario) Gateway(name string) *Gateway {
	s.Helper()
	uid := Get(s.Fixture, kube.Gateways, name).UID
	return &Gateway{Conditions: s.gatewayConditions(name), Scenario: s, Name: name, UID: string(uid)}
}

// AwaitGateway waits until the Gateway is programmed, and has an address.
func (s *Scenario) AwaitGateway(name string) *Gateway {
	s.Helper()
	g := s.Gateway(name)
	g.Await("Programmed=True/Programmed")
	g.Host()
	return g
}

// ProgrammedGateway applies the Gateway "web", which routes attach to by default, and waits for it.
func (s *Scenario) ProgrammedGateway(fields ...string) *Gateway {
	s.Helper()
	g := s.ApplyGateway("web", fields...)
	g.Await("Programmed=True")
	return g
}

// Adopt makes "web" a Gateway on the given load balancer.
func (s *Scenario) Adopt(id string, fields ...string) *Gateway {
	s.Helper()
	s.ApplyConfig("adopted", "loadBalancerId: "+id)
	return s.ProgrammedGateway(append(fields, WithConfig("adopted"))...)
}

// ServingGateway deploys the apps, and routes /APP to each through the Gateway "web".
func (s *Scenario) ServingGateway(apps ...string) *Gateway {
	s.Helper()
	s.Deploy(apps...)
	g := s.ProgrammedGateway()
	for _, app := range apps {
		s.RouteTo(app)
	}
	for _, app := range apps {
		s.Route(app).Await("Programmed=True")
		g.AwaitAnswer(GET("/"+app), app)
	}
	return g
}

func Listeners(each ...string) string { return "listeners: [" + strings.Join(each, ", ") + "]" }

func HTTPListener(name string, port int, fields ...string) string {
	return fmt.Sprintf("{name: %s, protocol: HTTP, port: %d, %s}", name, port, strings.Join(fields, ", "))
}

// ApplyRoute defaults to the parent "web". It returns the conditions for the first parent.
func (s *Scenario) ApplyRoute(name string, fields ...string) Conditions {
	s.Helper()
	s.ApplySpec(GatewayAPI, "HTTPRoute", name, append([]string{"parentRefs: [{name: web}]"}, fields...)...)
	return s.Route(name)
}

// RouteTo applies a route, named after the Service, for the prefix /SERVICE.
func (s *Scenario) RouteTo(service string, fields ...string) Conditions {
	s.Helper()
	return s.ApplyRoute(service, append(fields, Rules(Rule(Prefix("/"+service), service)))...)
}

func Rules(each ...string) string { return "rules: [" + strings.Join(each, ", ") + "]" }

// Rule has one match, whose fields are given, and one backend.
func Rule(match, service string, fields ...string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [{name: %s, port: 80}], %s}", match, service, strings.Join(fields, ", "))
}

func Prefix(path string) string { return fmt.Sprintf("path: {type: PathPrefix, value: %q}", path) }

func Exact(path string) string { return fmt.Sprintf("path: {type: Exact, value: %q}", path) }

func Header(name, value string) string {
	return fmt.Sprintf("headers: [{name: %s, value: %q}]", name, value)
}

func Query(name, value string) string {
	return fmt.Sprintf("queryParams: [{name: %s, value: %q}]", name, value)
}

func AllOf(matchFields ...string) string { return strings.Join(matchFields, ", ") }

// RouteAcross applies a route for /SERVICE to a Service in another namespace.
func (s *Scenario) RouteAcross(other *Scenario, service string) Conditions {
	s.Helper()
	return s.ApplyRoute(service, fmt.Sprintf("rules: [{matches: [{%s}], backendRefs: [{name: %s, namespace: %s, port: 80}]}]",
		Prefix("/"+service), service, other.Namespace))
}

// Grant lets the routes of another namespace use a Service of this one.
func (s *Scenario) Grant(to *Scenario, service string) {
	s.Helper()
	s.ApplySpec(GatewayAPI, "ReferenceGrant", "routes",
		fmt.Sprintf("from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: %s}]", to.Namespace),
		fmt.Sprintf(`to: [{group: "", kind: Service, name: %s}]`, service))
}

// Neighbour is a second namespace for the same test.
func (s *Scenario) Neighbour() *Scenario { return newScenario(s.T) }

// LetASecondPass makes the next object younger than the last: creation times count in whole seconds.
func LetASecondPass() { time.Sleep(1100 * time.Millisecond) }

func OnListener(name string) string { return "parentRefs: [{name: web, sectionName: " + name + "}]" }

// ApplySamples applies files of config/samples/ as they are.
func (s *Scenario) ApplySamples(files ...string) {
	s.Helper()
	for _, file := range files {
		manifests, err := os.ReadFile(Checkout(s.T).Path("config/samples/" + file))
		s.Must(err)
		s.Apply("%s", manifests)
	}
}

func (g *Gateway) Annotate(key, value string) {
	g.Helper()
	Patch(g.Fixture, kube.Gateways, g.Name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

// Numbered gives names that sort in the order in which they are made.
func Numbered(stem string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s%02d", stem, i))
	}
	return names
}

// Split is a rule for a prefix, with backends such as "stable: 90".
func Split(path string, shares ...string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [%s]}", Prefix(path), strings.Join(Mapped(shares, func(share string) string {
		service, weight, _ := strings.Cut(share, ": ")
		return fmt.Sprintf("{name: %s, port: 80, weight: %s}", service, weight)
	}), ", "))
}

// GatewayWithCatchAll serves every path, so that a rule that fell through would show.
func (s *Scenario) GatewayWithCatchAll() *Gateway {
	s.Helper()
	s.Deploy("shop", "rest")
	g := s.ProgrammedGateway()
	s.ApplyRoute("rest", Rules(Rule(Prefix("/"), "rest"))).Await("Programmed=True")
	return g
}
