package routing

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// useEveryFeature fills the Gateway "web", on the given load balancer, with every kind of child that OCI has.
func useEveryFeature(s *Scenario, loadBalancerID string) *Gateway {
	s.Helper()
	root := s.NewAuthority("root")
	s.Deploy("shop", "blog")
	s.DeploySecure(GrpcServer, root, "api")
	s.ApplyAuthority("ca", root)
	s.ApplyTLSPolicy("api", "api")
	for name, host := range map[string]string{"shop": ShopHost, "blog": BlogHost, "spoilt": "old.example.com"} {
		s.ApplySecret(name, root.Issue(host))
	}
	managed := root.Issue(apiHost)
	id, err := s.Sandbox.AddCertificate(managed.ChainPEM(), managed.KeyPEM())
	s.Must(err)
	g := s.Adopt(loadBalancerID, "allowedListeners: {namespaces: {from: Same}}",
		fmt.Sprintf("tls: {frontend: {default: {}, perPort: [{port: 8443, tls: {validation: {%s}}}]}}", AuthorityRefs("ConfigMap", "ca")),
		Listeners(
			HTTPListener("http", 80),
			HTTPSListener("grpc", "", Options(OCIOption+"certificate-ocid: "+id)),
			HTTPSListenerOn(8443, "shop", ShopHost, FromSecrets("shop"), Options(OurOption+"protocol: HTTP2")),
			HTTPSListenerOn(9443, "spoilt", "", FromSecrets("spoilt")),
		))
	applyListenerSet(s, "blog", s, HTTPSListenerOn(8443, "blog", BlogHost, FromSecrets("blog")))
	client := root.Issue("client")
	g.ExpectAnswers([]Conditions{
		s.ApplyRoute("redirect", OnListener("http"), `hostnames: ["*.example.com"]`, Rules(redirect(Prefix("/"), "scheme: https, port: 8443"))),
		s.ApplyRoute("split", OnListener("shop"), Rules(Split("/", "shop: 2", "blog: 1"))),
		s.ApplyRoute("edits", onListenerSet("blog"), Rules(Rule(pathPattern(`.*\.html`), "blog", editsRequest(setting("X-A", "b")+", remove: [X-B]")))),
		applyGRPCRoute(s, "api", OnListener("grpc"), Rules(SecureRule("method: {method: Echo}", "api"))),
	}, []Exchange{
		{GET("/").At(BlogHost), "302 https://blog.example.com:8443/"},
		{root.GET(BlogHost, "/a.html").OnPort(8443).Presenting(client), "blog"},
	})
	s.Must(Equal("answer", root.Call(apiHost, "Echo").AnswerFrom(g.Host()), "api"))
	// Only OCI now has this listener's certificate.
	s.ApplySecretText("spoilt", "garbage", "garbage")
	g.Listener("spoilt").Await("ResolvedRefs=False")
	return g
}

func TestEveryFeatureAtRestCostsNoWritesEvenAfterARestart(t *testing.T) {
	s, c := WithOwnController(t)
	c.Start()
	g := useEveryFeature(s, s.CreateLoadBalancer())
	awaitIdle(c, g)

	since := time.Now()
	awaitIdle(c, g)
	c.Stop()
	// A controller that planned before it had heard of these would take down TLS.
	for _, resource := range []string{"secrets", "configmaps", "backendtlspolicies", "grpcroutes", "listenersets"} {
		s.Must(c.APIServer.Inject(apiproxy.Fault{Path: "/" + resource, Delay: "1s", Count: 1}))
	}
	c.Start()
	awaitIdle(c, g)
	c.ExpectNoWritesSince(since)
}

// AwaitIdle waits until the controller has read the load balancer twice since its last write.
func awaitIdle(c *Controller, g *Gateway) {
	c.Helper()
	g.AwaitIdleUnder(func() string { return c.Name })
}

func TestDeletingAGatewayLeavesAnAdoptedLoadBalancerEmpty(t *testing.T) {
	s := Shared(t)
	id := s.CreateLoadBalancer()
	useEveryFeature(s, id)
	Remove(s.Fixture, kube.Gateways, "web")
	s.Must(Equal("children", ChildNames(s.LoadBalancer(id)), nil))
	s.Must(Equal("writes that OCI refused", Summary(Filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return strings.Contains(write.Path, id) && write.Status >= http.StatusBadRequest
	})), nil))
}

func TestDriftInHostnamesAndRuleSetsIsRepaired(t *testing.T) {
	s := Shared(t)
	g, root := s.HTTPSGateway()
	s.ApplySecret("shop", root.Issue(ShopHost, BlogHost))
	moved, location := root.GET(BlogHost, "/a"), "302 https://shop.example.com:443/a"
	s.ApplyRoute("moved", "hostnames: ["+BlogHost+"]", Rules(redirect(Prefix("/"), "hostname: "+ShopHost)))
	g.AwaitAnswer(moved, location)
	g.AwaitIdle()
	lb := g.LoadBalancer()
	ruleSet, hostname := Names(lb.RuleSets)[0], Names(lb.Hostnames)[0]

	s.AtConsole(http.MethodPut, g.Path("/ruleSets/"+ruleSet), "items: [{action: REMOVE_HTTP_REQUEST_HEADER, header: X-A}]")
	s.AtConsole(http.MethodPut, g.Path("/hostnames/"+hostname), "hostname: edited.example.com")
	g.AwaitAnswer(moved, location)

	s.AtConsole(http.MethodDelete, g.Path("/listeners/"+ruleSet), "")
	g.AwaitAnswer(moved, location)
	g.ExpectAnswer(root.GET(ShopHost, "/shop"), "shop")
}
