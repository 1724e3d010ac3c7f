package opposites

import (
	. "troupe/test/e2e/support"
)

const toSecond = "parentRefs: [{name: second}]"

// openSwitchableGateway has one HTTPS listener, and a config that the site's own Gateway does not share.
func (s site) openSwitchableGateway(tlsFields ...string) *Gateway {
	s.Helper()
	s.ApplyConfig("second", "compartmentId: "+s.OwnCompartment())
	s.ApplyGateway("second", WithConfig("second"), Listeners(HTTPSListener("https", "", append(tlsFields, FromSecrets("shop"))...)))
	return s.AwaitGateway("second")
}

// passThrough takes the way round, after which the route rests on no assumption.
func passThrough(second *Gateway, route Conditions) {
	second.Helper()
	second.ApplyConfig("second", "compartmentId: "+second.OwnCompartment(), AtProxy)
	second.AwaitPassedThrough(443)
	route.Await(Proxied+"=True", "its port is passed through")
	route.Await(Unconfirmed + "=")
	route.Await("Programmed=True")
}

func (s site) passesWebSocketsThrough() {
	second := s.openSwitchableGateway()
	s.ApplySpec("v1", "Service", "chat", "selector: {app: shop}", "ports: [{port: 80, targetPort: 8080, appProtocol: kubernetes.io/ws}]")
	// The timeout puts the rule on the proxy, which OCI reaches over TLS.
	route := s.ApplyRoute("chat", toSecond, Rules(Rule(Prefix("/"), "chat", "timeouts: {request: 30s}")))
	socket := WebSocket{Request: s.root.GET(ShopHost, SocketPath)}
	s.AwaitUnconfirmed(route, "WebSocketsOverTLS", AtProxy)
	second.AwaitAnswer(s.root.GET(ShopHost, "/"), "shop")
	second.ExpectAnswer(socket, UpgradeRefused)

	passThrough(second, route)
	second.ExpectAnswer(socket, Echoed)
	expectWritesToCease(second)
}

func (s site) passesHTTP1Through() {
	second := s.openSwitchableGateway(Options(OurOption + "protocol: HTTP2"))
	route := s.ApplyRoute("modern", toSecond, Rules(Rule(Prefix("/shop"), "shop")))
	overHTTP2 := s.root.GET(ShopHost, "/shop")
	overHTTP1 := overHTTP2.Raw()
	s.AwaitUnconfirmed(route, "HTTP1OnHTTP2Listener", AtProxy)
	second.AwaitAnswer(overHTTP2, "shop")
	second.ExpectAnswer(overHTTP1, HandshakeRefused)

	passThrough(second, route)
	second.ExpectAnswer(overHTTP1, "shop")
	second.ExpectAnswer(overHTTP2, "shop")
	expectWritesToCease(second)
}

// The switch only allows more, so nothing breaks.
func (s site) servesCleartextGRPCEitherWay() {
	second := s.openSwitchableGateway()
	s.DeploySecure(GrpcServer, s.root, "api") // The route names its port with no TLS.
	route, call := s.RouteCallsTo("api", toSecond), s.root.Call(ShopHost, "Echo")
	route.Await("Programmed=True")
	second.AwaitAnswer(call, "api")
	s.Must(second.EndsAtOCI(443))

	passThrough(second, route)
	second.ExpectAnswer(call, "api")
	expectWritesToCease(second)
}
