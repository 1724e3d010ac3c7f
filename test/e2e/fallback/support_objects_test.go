package fallback

import (
	"crypto/tls"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	proxied = OurGroup + "/Proxied"

	httpListener  = "{name: http, protocol: HTTP, port: 80}"
	httpsListener = "{name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: public}]}}"
	publicHost    = "shop.example.com"

	// These are fields of a rule that send it to the proxy.
	withTimeout = "timeouts: {request: 30s}"
	withHeader  = "filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-Team, value: shop}]}}]"
)

// gateway has a GatewayConfig of its own name.
type gateway struct{ *Gateway }

// byDefault is no field, and only keeps applyConfig from adding a placement.
const byDefault = "no placement"

// applyConfig takes the fields of the spec. Unless they have a placement it is Direct, so that ordinary Pods serve on either way.
func (s scenario) applyConfig(name string, fields ...string) {
	s.Helper()
	if !strings.Contains(strings.Join(fields, ","), "placement") {
		fields = append(fields, "placement: Direct")
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return field == byDefault })
	s.ApplyConfig(name, fields...)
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
	s.ApplyGateway(name, WithConfig(name), Listeners(listeners), field)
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
	return gateway{s.AwaitGateway(name)}
}

// route is an HTTPRoute or a GRPCRoute with one parent.
type route struct {
	Conditions
	*Fixture
}

func (s scenario) route(name string) route { return route{s.Route(name), s.Fixture} }

func (g gateway) applyRoute(name string, rules ...string) route {
	g.Helper()
	return g.applyHostRoute(name, "", rules...)
}

func (g gateway) applyHostRoute(name, hostnames string, rules ...string) route {
	g.Helper()
	g.applyRouteOfKind("HTTPRoute", name, hostnames, rules)
	return route{g.Route(name), g.Fixture}
}

func (g gateway) applyGRPCRoute(name string, rules ...string) route {
	g.Helper()
	g.applyRouteOfKind("GRPCRoute", name, "", rules)
	return route{g.GRPCRoute(name), g.Fixture}
}

func (g gateway) applyRouteOfKind(kind, name, hostnames string, rules []string) {
	g.Helper()
	g.ApplySpec(GatewayAPI, kind, name, "parentRefs: [{name: "+g.Name+"}]", "hostnames: ["+hostnames+"]", Rules(rules...))
}

// routeTo applies a route, named after the Service, for the prefix /SERVICE. It takes further fields of the rule.
func (g gateway) routeTo(service string, fields ...string) route {
	g.Helper()
	return g.applyRoute(service, Rule(Prefix("/"+service), service, fields...))
}

func (r route) isOnOCI() error {
	return errors.Join(r.Has("Programmed=True/Programmed"), r.Has(proxied+"="))
}

func (r route) isOnProxy(why ...string) error {
	return errors.Join(r.Has("Programmed=True/Programmed"), r.Has(proxied+"=True/Fallback", why...))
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
	balancer := g.LoadBalancer()
	for _, listener := range balancer.Listeners {
		return balancer.BackendSets[*listener.DefaultBackendSetName]
	}
	g.Fatal("the load balancer has no listener")
	return loadbalancer.BackendSet{}
}

func (g gateway) setsAre(count int) error {
	return Equal("backend sets", len(g.LoadBalancer().BackendSets), count)
}

func (g gateway) writesSince(since time.Time) []string {
	g.Helper()
	return Summary(Filter(g.Writes(), func(write oci.Write) bool { return write.Time.After(since) }))
}
