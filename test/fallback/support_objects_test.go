package fallback

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	ourGroup = "oke-gateway-api.jenyay.io"
	proxied  = ourGroup + "/Proxied"

	httpListener  = "{name: http, protocol: HTTP, port: 80}"
	httpsListener = "{name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: public}]}}"
	publicHost    = "shop.example.com"

	// These are fields of a rule that send it to the proxy.
	withTimeout = "timeouts: {request: 30s}"
	withHeader  = "filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-Team, value: shop}]}}]"
)

// gateway has a GatewayConfig of its own name.
type gateway struct {
	scenario
	name, id, address string
}

// byDefault is no field, and only keeps applyConfig from adding a placement.
const byDefault = "no placement"

// applyConfig takes the fields of the spec. Unless they have a placement it is Direct, so that ordinary Pods serve on either way.
func (s scenario) applyConfig(name string, fields ...string) {
	s.Helper()
	if !strings.Contains(strings.Join(fields, ","), "placement") {
		fields = append(fields, "placement: Direct")
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return field == byDefault })
	s.Apply("---\n{apiVersion: %s/v1, kind: GatewayConfig, metadata: {name: %s}, spec: {%s}}", ourGroup, name, strings.Join(fields, ", "))
}

// openGateway takes its listeners, and then the fields of its config.
func (s scenario) openGateway(name, listeners string, config ...string) gateway {
	s.Helper()
	s.applyConfig(name, config...)
	s.applyGateway(name, listeners, "")
	return s.gateway(name)
}

// applyGateway takes its listeners, and a further field of its spec. It does not make the config.
func (s scenario) applyGateway(name, listeners, field string) {
	s.Helper()
	s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %[1]s}
spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: %s, kind: GatewayConfig, name: %[1]s}}
  listeners: [%[3]s]
  %[4]s`, name, ourGroup, listeners, field)
}

// web deploys the apps, and opens a Gateway on port 80 with no routes.
func (s scenario) web(apps ...string) gateway {
	s.Helper()
	s.Deploy(apps...)
	return s.openGateway("web", httpListener)
}

// gateway waits until the Gateway is programmed.
func (s scenario) gateway(name string) gateway {
	s.Helper()
	var object *gatewayv1.Gateway
	s.Eventually(func() error {
		object = Get(s.Fixture, kube.Gateways, name)
		return holds(object.Status.Conditions, object.Generation, "Programmed=True/Programmed")
	})
	var record struct{ ID string }
	s.Must(json.Unmarshal([]byte(object.Annotations[ourGroup+"/load-balancer"]), &record))
	return gateway{s, name, record.ID, object.Status.Addresses[0].Value}
}

// holds takes a condition such as "Accepted=False/UnsupportedValue", or "Accepted=/" if there must be none.
func holds(conditions []metav1.Condition, generation int64, want string, messageParts ...string) error {
	kind, _, _ := strings.Cut(want, "=")
	found := cmp.Or(meta.FindStatusCondition(conditions, kind), &metav1.Condition{ObservedGeneration: generation})
	return errors.Join(
		Equal(fmt.Sprintf("the condition that says %q", found.Message), fmt.Sprint(kind, "=", found.Status, "/", found.Reason), want),
		Equal("observedGeneration", found.ObservedGeneration, generation),
		Contains(found.Message, messageParts...),
	)
}

// route is an HTTPRoute or a GRPCRoute with one parent.
type route struct {
	scenario
	name string
	read func() (generation int64, status gatewayv1.RouteStatus)
}

func (s scenario) route(name string) route {
	return route{s, name, func() (int64, gatewayv1.RouteStatus) {
		object := Get(s.Fixture, kube.HTTPRoutes, name)
		return object.Generation, object.Status.RouteStatus
	}}
}

func (g gateway) applyRoute(name string, rules ...string) route {
	g.Helper()
	return g.applyHostRoute(name, "", rules...)
}

func (g gateway) applyHostRoute(name, hostnames string, rules ...string) route {
	g.Helper()
	g.applyRouteOfKind("HTTPRoute", name, hostnames, rules)
	return g.route(name)
}

func (g gateway) applyGRPCRoute(name string, rules ...string) route {
	g.Helper()
	g.applyRouteOfKind("GRPCRoute", name, "", rules)
	return route{g.scenario, name, func() (int64, gatewayv1.RouteStatus) {
		object := Get(g.Fixture, kube.GRPCRoutes, name)
		return object.Generation, object.Status.RouteStatus
	}}
}

func (g gateway) applyRouteOfKind(kind, name, hostnames string, rules []string) {
	g.Helper()
	g.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: %s
metadata: {name: %s}
spec: {parentRefs: [{name: %s}], hostnames: [%s], rules: [%s]}`, kind, name, g.name, hostnames, strings.Join(rules, ", "))
}

// routeTo applies a route, named after the Service, for the prefix /SERVICE. It takes further fields of the rule.
func (g gateway) routeTo(service string, fields ...string) route {
	g.Helper()
	return g.applyRoute(service, rule(prefix("/"+service), service, fields...))
}

// rule has one match, whose fields are given, and one backend.
func rule(match, service string, fields ...string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [{name: %s, port: 80}], %s}", match, service, strings.Join(fields, ", "))
}

func prefix(path string) string { return fmt.Sprintf("path: {value: %q}", path) }

func (r route) has(want string, messageParts ...string) error {
	generation, status := r.read()
	if len(status.Parents) == 0 {
		return fmt.Errorf("route %s has no status", r.name)
	}
	if err := holds(status.Parents[0].Conditions, generation, want, messageParts...); err != nil {
		return fmt.Errorf("route %s: %w", r.name, err)
	}
	return nil
}

func (r route) await(want string, messageParts ...string) {
	r.Helper()
	r.Eventually(func() error { return r.has(want, messageParts...) })
}

func (r route) isOnOCI() error {
	return errors.Join(r.has("Programmed=True/Programmed"), r.has(proxied+"=/"))
}

func (r route) isOnProxy(why ...string) error {
	return errors.Join(r.has("Programmed=True/Programmed"), r.has(proxied+"=True/Fallback", why...))
}

func (r route) awaitOnOCI() {
	r.Helper()
	r.Eventually(r.isOnOCI)
}

func (r route) awaitOnProxy(why ...string) {
	r.Helper()
	r.Eventually(func() error { return r.isOnProxy(why...) })
}

// applyCertificate returns the authority of a new Secret for the host.
func (s scenario) applyCertificate(secret, host string) *pki.Authority {
	s.Helper()
	authority := pki.NewAuthority(secret)
	leaf := authority.Issue(host)
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}",
		secret, pki.CertificatePEM(leaf.Certificate[0]), pki.KeyPEM(leaf.PrivateKey))
	return authority
}

// applyPublicCertificate makes the Secret of httpsListener, and returns the TLS of its clients.
func (s scenario) applyPublicCertificate() *tls.Config {
	s.Helper()
	client := s.applyCertificate("public", publicHost).ClientConfig()
	client.ServerName = publicHost
	return client
}

// applyAuthority makes the ConfigMap "ca".
func (s scenario) applyAuthority(authority *pki.Authority) {
	s.Helper()
	s.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: ca}, data: {ca.crt: %q}}", authority.PEM())
}

// startApp is for an echo server with settings. It takes further fields of the Pod's spec, its container and its Service's port 80.
func (s scenario) startApp(name, pod, container, port string) {
	s.Helper()
	s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, labels: {app: %[1]s}}
spec: {containers: [{name: echo, image: echo, %[3]s}], %[2]s}
---
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec: {selector: {app: %[1]s}, ports: [{port: 80, %[4]s}]}`, name, pod, container, port)
	s.AwaitEndpoints(name, 1)
}

// defaultSet is where OCI sends what no rule takes.
func (g gateway) defaultSet() loadbalancer.BackendSet {
	g.Helper()
	balancer := g.LoadBalancer(g.id)
	for _, listener := range balancer.Listeners {
		return balancer.BackendSets[*listener.DefaultBackendSetName]
	}
	g.Fatal("the load balancer has no listener")
	return loadbalancer.BackendSet{}
}

func (g gateway) setsAre(count int) error {
	return Equal("backend sets", len(g.LoadBalancer(g.id).BackendSets), count)
}

func (g gateway) writesSince(since time.Time) (writes []string) {
	g.Helper()
	for _, write := range g.callsSince(since, g.Sandbox.OCIWrites) {
		writes = append(writes, write.Method+" "+write.Path)
	}
	return writes
}

func (g gateway) callsSince(since time.Time, record func() ([]oci.Write, error)) []oci.Write {
	g.Helper()
	return slices.DeleteFunc(Fetch(g.Fixture, record), func(call oci.Write) bool {
		return call.Time.Before(since) || !strings.Contains(call.Path, g.id)
	})
}

// awaitIdle waits until the controller has read the load balancer twice with no write in between, or after.
func (g gateway) awaitIdle() {
	g.Helper()
	since := time.Now()
	g.Eventually(func() error {
		if writes := g.callsSince(since, g.Sandbox.OCIWrites); len(writes) > 0 {
			since = writes[len(writes)-1].Time
		}
		looks := slices.DeleteFunc(g.callsSince(since, g.Sandbox.OCIReads), func(read oci.Write) bool { return !strings.HasSuffix(read.Path, g.id) })
		return Expect(len(looks) >= 2, "the load balancer has been read %d times since its last write", len(looks))
	})
}
