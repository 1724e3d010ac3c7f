package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// useEveryFeature fills the Gateway "web", on the given load balancer, with every kind of child that OCI has.
func (s *scenario) useEveryFeature(loadBalancerID string) *gateway {
	s.Helper()
	root := s.newAuthority("root")
	s.Deploy("shop", "blog")
	s.deploySecure(grpcServer, root, "api")
	s.applyAuthority("ca", root)
	s.applyTLSPolicy("api", "api")
	for name, host := range map[string]string{"shop": shopHost, "blog": blogHost, "spoilt": "old.example.com"} {
		s.applySecret(name, root.issue(host))
	}
	managed := root.issue(apiHost)
	id, err := s.Sandbox.AddCertificate(managed.chainPEM(), managed.keyPEM())
	s.Must(err)
	g := s.adopt(loadBalancerID, "allowedListeners: {namespaces: {from: Same}}",
		fmt.Sprintf("tls: {frontend: {default: {}, perPort: [{port: 8443, tls: {validation: {%s}}}]}}", authorityRefs("ConfigMap", "ca")),
		listeners(
			httpListener("http", 80),
			httpsListener("grpc", "", options(ociOption+"certificate-ocid: "+id)),
			httpsListenerOn(8443, "shop", shopHost, fromSecrets("shop"), options(ourOption+"protocol: HTTP2")),
			httpsListenerOn(9443, "spoilt", "", fromSecrets("spoilt")),
		))
	s.applyListenerSet("blog", s, httpsListenerOn(8443, "blog", blogHost, fromSecrets("blog")))
	client := root.issue("client")
	g.expectAnswers([]conditions{
		s.applyRoute("redirect", onListener("http"), `hostnames: ["*.example.com"]`, rules(redirect(prefix("/"), "scheme: https, port: 8443"))),
		s.applyRoute("split", onListener("shop"), rules(split("/", "shop: 2", "blog: 1"))),
		s.applyRoute("edits", onListenerSet("blog"), rules(rule(pathPattern(`.*\.html`), "blog", editsRequest(setting("X-A", "b")+", remove: [X-B]")))),
		s.applyGRPCRoute("api", onListener("grpc"), rules(secureRule("method: {method: Echo}", "api"))),
	}, []exchange{
		{get("/").at(blogHost), "302 https://blog.example.com:8443/"},
		{root.get(blogHost, "/a.html").onPort(8443).presenting(client), "blog"},
	})
	s.Must(Equal("answer", g.call(root, apiHost, "Echo"), "api"))
	// Only OCI now has this listener's certificate.
	s.applySecretText("spoilt", "garbage", "garbage")
	g.listener("spoilt").await("ResolvedRefs=False")
	return g
}

func TestEveryFeatureAtRestCostsNoWritesEvenAfterARestart(t *testing.T) {
	s, c := withOwnController(t)
	c.start()
	g := s.useEveryFeature(s.CreateLoadBalancer())
	c.awaitIdle(g)

	since := time.Now()
	c.awaitIdle(g)
	c.stop()
	// A controller that planned before it had heard of these would take down TLS.
	for _, resource := range []string{"secrets", "configmaps", "backendtlspolicies", "grpcroutes", "listenersets"} {
		s.Must(c.apiServer.Inject(apiproxy.Fault{Path: "/" + resource, Delay: "1s", Count: 1}))
	}
	c.start()
	c.awaitIdle(g)
	c.expectNoWritesSince(since)
}

// awaitIdle waits until the controller has read the load balancer twice since its last write.
func (c *controller) awaitIdle(g *gateway) {
	c.s.Helper()
	g.awaitIdleUnder(func() string { return c.Name })
}

func TestDeletingAGatewayLeavesAnAdoptedLoadBalancerEmpty(t *testing.T) {
	s := shared(t)
	id := s.CreateLoadBalancer()
	s.useEveryFeature(id)
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", childNames(s.LoadBalancer(id)), nil))
	s.Must(Equal("writes that OCI refused", summary(filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return strings.Contains(write.Path, id) && write.Status >= http.StatusBadRequest
	})), nil))
}

func TestDriftInHostnamesAndRuleSetsIsRepaired(t *testing.T) {
	s := shared(t)
	g, root := s.httpsGateway()
	s.applySecret("shop", root.issue(shopHost, blogHost))
	moved, location := root.get(blogHost, "/a"), "302 https://shop.example.com:443/a"
	s.applyRoute("moved", "hostnames: ["+blogHost+"]", rules(redirect(prefix("/"), "hostname: "+shopHost)))
	g.awaitAnswer(moved, location)
	g.awaitIdle()
	lb := g.loadBalancer()
	ruleSet, hostname := names(lb.RuleSets)[0], names(lb.Hostnames)[0]

	s.AtConsole(http.MethodPut, g.path("/ruleSets/"+ruleSet), "items: [{action: REMOVE_HTTP_REQUEST_HEADER, header: X-A}]")
	s.AtConsole(http.MethodPut, g.path("/hostnames/"+hostname), "hostname: edited.example.com")
	g.awaitAnswer(moved, location)

	s.AtConsole(http.MethodDelete, g.path("/listeners/"+ruleSet), "")
	g.awaitAnswer(moved, location)
	g.expectAnswer(root.get(shopHost, "/shop"), "shop")
}
