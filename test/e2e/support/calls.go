package support

import (
	"context"
	"crypto/tls"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/gateway-api-conformance-images/echo-basic/grpcechoserver"
)

// EchoService is the gRPC service of the echo server.
const EchoService = "gateway_api_conformance.echo_basic.grpcecho.GrpcEcho"

// GRPCCall is a call of the echo service on port 443. Its answer is the app's name, or a failure's code.
type GRPCCall struct {
	method  string
	tls     *tls.Config
	headers []string
}

// Call is by a client of the host that trusts this authority alone.
func (c Certificate) Call(host, method string) GRPCCall { return CallOver(c.TrustedBy(host), method) }

// CallOver is by a client with these settings.
func CallOver(client *tls.Config, method string) GRPCCall {
	return GRPCCall{method: method, tls: client}
}

func (c GRPCCall) String() string { return "a call of " + c.method + " at " + c.tls.ServerName }

// With adds metadata, given as names and values in turn.
func (c GRPCCall) With(headers ...string) GRPCCall {
	c.headers = headers
	return c
}

func (c GRPCCall) AnswerFrom(host string) string {
	seen, err := c.Send(host, 5*time.Second)
	if err != nil {
		return status.Code(err).String()
	}
	return AppOf(seen.GetContext().GetPod())
}

// Send makes the call on a new connection, and gives what the backend saw of it.
func (c GRPCCall) Send(host string, timeout time.Duration) (*grpcechoserver.Assertions, error) {
	connection, err := grpc.NewClient("passthrough:///"+host+":443", grpc.WithNoProxy(), grpc.WithTransportCredentials(credentials.NewTLS(c.tls)))
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(context.Background(), c.headers...), timeout)
	defer cancel()
	var reply grpcechoserver.EchoResponse
	err = connection.Invoke(ctx, "/"+EchoService+"/"+c.method, &grpcechoserver.EchoRequest{}, &reply)
	return reply.GetAssertions(), err
}

// RouteCallsTo applies a GRPCRoute, named after the Service, that sends the method Echo to its port 80.
func (s *Scenario) RouteCallsTo(service string, fields ...string) Conditions {
	s.Helper()
	defaults := []string{"parentRefs: [{name: web}]", Rules(Rule("method: {service: "+EchoService+", method: Echo}", service))}
	s.ApplySpec(GatewayAPI, "GRPCRoute", service, append(defaults, fields...)...)
	return s.GRPCRoute(service)
}
