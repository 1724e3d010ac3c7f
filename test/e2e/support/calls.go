package support

import (
	"context"
	"crypto/tls"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/gateway-api/conformance/echo-basic/grpcechoserver"
)

const grpcEchoService = "gateway_api_conformance.echo_basic.grpcecho.GrpcEcho"

// GRPCCall is a call of the echo service on port 443. Its answer is the app's name, or a failure's code.
type GRPCCall struct {
	method string
	tls    *tls.Config
}

// Call is by a client of the host that trusts this authority alone.
func (c Certificate) Call(host, method string) GRPCCall { return GRPCCall{method, c.TrustedBy(host)} }

func (c GRPCCall) String() string { return "a call of " + c.method + " at " + c.tls.ServerName }

func (c GRPCCall) AnswerFrom(host string) string {
	connection, err := grpc.NewClient("passthrough:///"+host+":443", grpc.WithNoProxy(), grpc.WithTransportCredentials(credentials.NewTLS(c.tls)))
	if err != nil {
		return err.Error()
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var reply grpcechoserver.EchoResponse
	if err := connection.Invoke(ctx, "/"+grpcEchoService+"/"+c.method, &grpcechoserver.EchoRequest{}, &reply); err != nil {
		return status.Code(err).String()
	}
	return AppOf(reply.GetAssertions().GetContext().GetPod())
}

// RouteCallsTo applies a GRPCRoute, named after the Service, that sends the method Echo to its port 80.
func (s *Scenario) RouteCallsTo(service string, fields ...string) Conditions {
	s.Helper()
	defaults := []string{"parentRefs: [{name: web}]", Rules(Rule("method: {service: "+grpcEchoService+", method: Echo}", service))}
	s.ApplySpec(GatewayAPI, "GRPCRoute", service, append(defaults, fields...)...)
	return s.GRPCRoute(service)
}
