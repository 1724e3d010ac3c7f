package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/gateway-api/conformance/echo-basic/grpcechoserver"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	echoService = "gateway_api_conformance.echo_basic.grpcecho.GrpcEcho"
	apiHost     = "api.example.com"
	// unavailable is how a gRPC client reads OCI's 502.
	unavailable = "Unavailable"
)

// call sends a request of the echo service on a new connection. It gives the app that answered, or the status code.
func (g *gateway) call(authority certificate, host, method string, headers ...string) string {
	g.s.Helper()
	connection, err := grpc.NewClient("passthrough:///"+g.host()+":443", grpc.WithNoProxy(),
		grpc.WithTransportCredentials(credentials.NewTLS(authority.trustedBy(host))))
	g.s.Must(err)
	defer connection.Close()
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(g.s.Ctx, headers...), 5*time.Second)
	defer cancel()
	var reply grpcechoserver.EchoResponse
	if err := connection.Invoke(ctx, "/"+echoService+"/"+method, &grpcechoserver.EchoRequest{}, &reply); err != nil {
		return status.Code(err).String()
	}
	return appOf(reply.GetAssertions().GetContext().GetPod())
}

func (s *scenario) applyGRPCRoute(name string, fields ...string) conditions {
	s.Helper()
	s.applySpec(gatewayAPI, "GRPCRoute", name, append([]string{"parentRefs: [{name: web}]"}, fields...)...)
	return s.grpcRoute(name)
}

// grpcGateway has a listener on 443, and a BackendTLSPolicy for each app.
func (s *scenario) grpcGateway(apps ...string) (*gateway, certificate) {
	s.Helper()
	root := s.newAuthority("root")
	s.applyAuthority("ca", root)
	s.applySecret("api", root.issue("*.example.com"))
	g := s.applyGateway("web", listeners(httpsListener("https", "", fromSecrets("api"))))
	s.deploySecure(grpcServer, root, apps...)
	for _, app := range apps {
		s.applyTLSPolicy(app, app)
	}
	return g, root
}

func TestGRPCCallsAreMatchedByServiceMethodAndHeader(t *testing.T) {
	s := shared(t)
	g, root := s.grpcGateway("service", "method", "header")
	routes := []conditions{
		s.applyGRPCRoute("api", "hostnames: ["+apiHost+"]", rules(
			secureRule(fmt.Sprintf("method: {service: %s}", echoService), "service"),
			secureRule(fmt.Sprintf("method: {service: %s, method: EchoTwo}", echoService), "method"),
			secureRule(allOf(fmt.Sprintf("method: {service: %s}", echoService), header("version", "two")), "header"),
		)),
		s.applyGRPCRoute("shop", "hostnames: ["+shopHost+"]", rules(
			secureRule("method: {method: Echo}", "method"),
			secureRule("method: {service: gateway_api_conformance.echo_basic.grpcecho.Grpc}", "service"),
		)),
	}
	g.expectAnswers(routes, nil)
	g.awaitAttachedRoutes("https", 2)
	for _, test := range []struct{ host, method, version, want string }{
		{apiHost, "Echo", "one", "service"},
		{apiHost, "Echo", "two", "header"},
		{apiHost, "EchoTwo", "two", "method"},
		{apiHost, "EchoThree", "one", "Unimplemented"},
		{shopHost, "Echo", "one", "method"},
		{shopHost, "EchoTwo", "one", unavailable},
		{blogHost, "Echo", "one", unavailable},
	} {
		s.Must(Equal(fmt.Sprint("answer to ", test), g.call(root, test.host, test.method, "version", test.version), test.want))
	}

	// Without its policy, a backend cannot be on a GRPC listener.
	Delete(s.Fixture, kube.TLSPolicies, "header")
	routes[0].await("Programmed=False/Suspended", "BackendTLSPolicy")
	s.Eventually(func() error { return Equal("answer", g.call(root, apiHost, "Echo", "version", "two"), unavailable) })
	s.Must(Equal("answer", g.call(root, apiHost, "Echo"), "service"))
	g.expectNoWriteWasRefused()
}

func TestPortCarriesOneKindOfRouteUnlessItIsHTTP2(t *testing.T) {
	s := shared(t)
	g, root := s.grpcGateway("api")
	s.Deploy("shop")
	api := s.applyGRPCRoute("api", "hostnames: ["+apiHost+"]", "rules: [{backendRefs: [{name: api, port: 443}]}]")
	api.await("Programmed=True")
	shop := s.routeTo("shop", "hostnames: ["+shopHost+"]")
	shop.await("Accepted=False/PortCarriesOtherKind")
	s.Must(Equal("answer", g.call(root, apiHost, "Echo"), "api"))

	Delete(s.Fixture, kube.GRPCRoutes, "api")
	g.expectAnswers([]conditions{shop}, []exchange{{root.get(shopHost, "/shop"), "shop"}})

	// An HTTP2 listener speaks HTTP/1.1 to its backends, so no gRPC server could answer.
	s.applyGRPCRoute("api", "hostnames: ["+apiHost+"]", rules(rule("method: {service: a.B, method: C}", "shop")))
	api.await("Accepted=False/PortCarriesOtherKind")
	s.programmedGateway(listeners(httpsListener("https", "", fromSecrets("api"), options(ourOption+"protocol: HTTP2"))))
	g.expectAnswers([]conditions{shop, api}, []exchange{
		{root.get(shopHost, "/shop"), "shop"},
		{root.get(apiHost, "/a.B/C", "Content-Type", "application/grpc+proto"), "shop"},
		{root.get(apiHost, "/a.B/D", "Content-Type", "application/grpc"), badGateway},
		{root.get(apiHost, "/a.B/C"), badGateway},
	})
	s.Must(Equal("protocol", g.send(root.get(apiHost, "/a.B/C")).received.Proto, "HTTP/2.0"))
	g.expectNoWriteWasRefused()
}

func TestGRPCRouteDoesNotAttachToAnHTTPListener(t *testing.T) {
	s := shared(t)
	g := s.programmedGateway()
	s.applyGRPCRoute("api", "rules: [{backendRefs: [{name: api, port: 443}]}]").await("Accepted=False/NotAllowedByListeners")
	g.awaitAttachedRoutes("http", 0)
}

func TestGRPCSamples(t *testing.T) {
	s := shared(t)
	public, internal := s.newAuthority("public"), s.newAuthority("internal")
	s.applySecret("api-tls", public.issueRSA(apiHost))
	s.applySecret("rpc-tls", internal.issueRSA("rpc.internal"))
	s.applyAuthority("rpc-ca", internal)
	s.applySamples("grpc/app.yaml", "grpc/gateway.yaml", "grpc/route.yaml")
	g := s.gateway("api")
	s.tlsPolicy("rpc", "api").await("Accepted=True")
	s.grpcRoute("rpc").await("Programmed=True")
	s.Must(Equal("answer", g.call(public, apiHost, "Echo"), "rpc"))
}
