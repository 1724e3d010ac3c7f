package fallback

import (
	"net/http"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// firstOfTwo opens the Gateway "first" on a load balancer that others can join.
func (s scenario) firstOfTwo(listeners string) gateway {
	s.Helper()
	return s.openGateway("first", listeners, "loadBalancerId: "+s.CreateLoadBalancer())
}

// addSecond puts the Gateway "second" on the same load balancer, and does not wait for it.
func (g gateway) addSecond(listeners, field string) gateway {
	g.Helper()
	s := scenario{g.Scenario}
	s.applyConfig("second", "loadBalancerId: "+g.LoadBalancerID())
	s.applyGateway("second", listeners, field)
	second := s.Gateway("second")
	second.Address = g.Address
	return gateway{second}
}

func TestDeletedGatewaysRoutesDoNotAnswerOnTheNextOnesListener(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop", "admin", "blog")
	first := s.firstOfTwo(httpListener + ", {name: other, protocol: HTTP, port: 8080}")
	first.routeTo("shop").awaitOnOCI()
	first.routeTo("admin", withTimeout).awaitOnProxy()
	second := first.addSecond(httpListener, "")
	blog := second.routeTo("blog", withTimeout)
	second.Listener("http").Await("Accepted=False/PortUnavailable")

	// Its other listener cannot be deleted, which keeps the first Gateway, and its claim, from going.
	s.Must(s.Sandbox.BreakOCI(oci.Fault{Method: http.MethodDelete, Path: first.LoadBalancerID() + "/listeners", Status: http.StatusBadRequest}))
	Delete(s.Fixture, kube.Gateways, "first")
	blog.awaitOnProxy()
	second.expect(get("/blog"), byProxy("blog"))
	second.expect(get("/admin"), "404")
	second.expect(get("/shop"), "404")
	s.Must(Expect(Get(s.Fixture, kube.Gateways, "first").DeletionTimestamp != nil, "the first Gateway is not leaving"))
}

func TestGatewayThatAsksForClientCertificatesIsNeverServedWithoutOne(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop", "admin")
	const adminHost = "admin.example.com"
	client := s.applyPublicCertificate()
	s.applyCertificate("admin", adminHost)
	s.applyAuthority(pki.NewAuthority("staff"))
	listenerFor := func(host, secret string) string {
		return "{name: https, protocol: HTTPS, port: 443, hostname: " + host + ", tls: {certificateRefs: [{name: " + secret + "}]}}"
	}
	first := s.firstOfTwo(listenerFor(publicHost, "public"))
	first.routeTo("shop", withTimeout).awaitOnProxy()
	first.AwaitIdle()

	// While a write is pending, nothing finds out that the two cannot share the port.
	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	since := time.Now()
	first.routeTo("shop")
	s.Eventually(func() error { return Equal("writes", len(first.writesSince(since)), 1) })

	toAdmin := get("/admin", "Host", adminHost).over(client)
	first.UnderLoads([]Load{Always(toAdmin, "404")}, func() {
		second := first.addSecond(listenerFor(adminHost, "admin"), `tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}}}`)
		second.routeTo("admin", withTimeout)
		second.Listener("https").Await("Accepted=True/Accepted")
		second.Listener("https").Await("Programmed=False/Pending")
		// Once a later route answers, the proxy has heard of the one above.
		first.applyRoute("later", Rule(Prefix("/later"), "shop", withTimeout))
		first.awaitAnswer(get("/later", "Host", publicHost).over(client), byProxy("shop"))
		first.expect(toAdmin, "404")

		s.Must(s.Sandbox.SetWriteTime(writeTime))
		second.Listener("https").Await("Accepted=False/PortUnavailable")
	})
}
