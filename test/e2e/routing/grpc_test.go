package routing

import (
	"fmt"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	apiHost = "api.example.com"
	// unavailable is how a gRPC client reads OCI's 502.
	unavailable = "Unavailable"
)

func applyGRPCRoute(s *Scenario, name string, fields ...string) Conditions {
	s.Helper()
	s.ApplySpec(GatewayAPI, "GRPCRoute", name, append([]string{"parentRefs: [{name: web}]"}, fields...)...)
	return s.GRPCRoute(name)
}

// grpcGateway has a listener on 443, and a BackendTLSPolicy for each app.
func grpcGateway(s *Scenario, apps ...string) (*Gateway, Certificate) {
	s.Helper()
	root := s.NewAuthority("root")
	s.ApplyAuthority("ca", root)
	s.ApplySecret("api", root.Issue("*.example.com"))
	g := s.ApplyGateway("web", Listeners(HTTPSListener("https", "", FromSecrets("api"))))
	s.DeploySecure(GrpcServer, root, apps...)
	for _, app := range apps {
		s.ApplyTLSPolicy(app, app)
	}
	return g, root
}

func TestGRPCCallsAreMatchedByServiceMethodAndHeader(t *testing.T) {
	s := Shared(t)
	g, root := grpcGateway(s, "service", "method", "header")
	routes := []Conditions{
		applyGRPCRoute(s, "api", "hostnames: ["+apiHost+"]", Rules(
			SecureRule(fmt.Sprintf("method: {service: %s}", EchoService), "service"),
			SecureRule(fmt.Sprintf("method: {service: %s, method: EchoTwo}", EchoService), "method"),
			SecureRule(AllOf(fmt.Sprintf("method: {service: %s}", EchoService), Header("version", "two")), "header"),
		)),
		applyGRPCRoute(s, "shop", "hostnames: ["+ShopHost+"]", Rules(
			SecureRule("method: {method: Echo}", "method"),
			SecureRule("method: {service: gateway_api_conformance.echo_basic.grpcecho.Grpc}", "service"),
		)),
	}
	g.ExpectAnswers(routes, nil)
	g.AwaitAttachedRoutes("https", 2)
	for _, test := range []struct{ host, method, version, want string }{
		{apiHost, "Echo", "one", "service"},
		{apiHost, "Echo", "two", "header"},
		{apiHost, "EchoTwo", "two", "method"},
		{apiHost, "EchoThree", "one", "Unimplemented"},
		{ShopHost, "Echo", "one", "method"},
		{ShopHost, "EchoTwo", "one", unavailable},
		{BlogHost, "Echo", "one", unavailable},
	} {
		s.Must(Equal(fmt.Sprint("answer to ", test), root.Call(test.host, test.method).With("version", test.version).AnswerFrom(g.Host()), test.want))
	}

	// Without its policy, a backend cannot be on a GRPC listener.
	Delete(s.Fixture, kube.TLSPolicies, "header")
	routes[0].Await("Programmed=False/Suspended", "BackendTLSPolicy")
	s.Eventually(func() error {
		return Equal("answer", root.Call(apiHost, "Echo").With("version", "two").AnswerFrom(g.Host()), unavailable)
	})
	s.Must(Equal("answer", root.Call(apiHost, "Echo").AnswerFrom(g.Host()), "service"))
	g.ExpectNoWriteWasRefused()
}

func TestPortCarriesOneKindOfRouteUnlessItIsHTTP2(t *testing.T) {
	s := Shared(t)
	g, root := grpcGateway(s, "api")
	s.Deploy("shop")
	api := applyGRPCRoute(s, "api", "hostnames: ["+apiHost+"]", "rules: [{backendRefs: [{name: api, port: 443}]}]")
	api.Await("Programmed=True")
	shop := s.RouteTo("shop", "hostnames: ["+ShopHost+"]")
	shop.Await("Accepted=False/PortCarriesOtherKind")
	s.Must(Equal("answer", root.Call(apiHost, "Echo").AnswerFrom(g.Host()), "api"))

	Delete(s.Fixture, kube.GRPCRoutes, "api")
	g.ExpectAnswers([]Conditions{shop}, []Exchange{{root.GET(ShopHost, "/shop"), "shop"}})

	// An HTTP2 listener speaks HTTP/1.1 to its backends, so no gRPC server could answer.
	applyGRPCRoute(s, "api", "hostnames: ["+apiHost+"]", Rules(Rule("method: {service: a.B, method: C}", "shop")))
	api.Await("Accepted=False/PortCarriesOtherKind")
	s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("api"), Options(OurOption+"protocol: HTTP2"))))
	g.ExpectAnswers([]Conditions{shop, api}, []Exchange{
		{root.GET(ShopHost, "/shop"), "shop"},
		{root.GET(apiHost, "/a.B/C", "Content-Type", "application/grpc+proto"), "shop"},
		{root.GET(apiHost, "/a.B/D", "Content-Type", "application/grpc"), BadGateway},
		{root.GET(apiHost, "/a.B/C"), BadGateway},
	})
	s.Must(Equal("protocol", g.Send(root.GET(apiHost, "/a.B/C")).Received.Proto, "HTTP/2.0"))
	g.ExpectNoWriteWasRefused()
}

func TestGRPCRouteDoesNotAttachToAnHTTPListener(t *testing.T) {
	s := Shared(t)
	g := s.ProgrammedGateway()
	applyGRPCRoute(s, "api", "rules: [{backendRefs: [{name: api, port: 443}]}]").Await("Accepted=False/NotAllowedByListeners")
	g.AwaitAttachedRoutes("http", 0)
}

func TestGRPCSamples(t *testing.T) {
	s := Shared(t)
	public, internal := s.NewAuthority("public"), s.NewAuthority("internal")
	s.ApplySecret("api-tls", public.IssueRSA(apiHost))
	s.ApplySecret("rpc-tls", internal.IssueRSA("rpc.internal"))
	s.ApplyAuthority("rpc-ca", internal)
	s.ApplySamples("grpc/app.yaml", "grpc/gateway.yaml", "grpc/route.yaml")
	g := s.Gateway("api")
	s.TLSPolicy("rpc", "api").Await("Accepted=True")
	s.GRPCRoute("rpc").Await("Programmed=True")
	s.Must(Equal("answer", public.Call(apiHost, "Echo").AnswerFrom(g.Host()), "rpc"))
}
