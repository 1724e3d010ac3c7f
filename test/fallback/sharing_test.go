package fallback

import (
	"net/http"
	"testing"
	"time"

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
	g.applyConfig("second", "loadBalancerId: "+g.id)
	g.applyGateway("second", listeners, field)
	g.name = "second"
	return g
}

// awaitListener is for a Gateway that has only one.
func (g gateway) awaitListener(want string) {
	g.Helper()
	g.Eventually(func() error {
		object := Get(g.Fixture, kube.Gateways, g.name)
		if len(object.Status.Listeners) == 0 {
			return Expect(false, "Gateway %s has no status", g.name)
		}
		return holds(object.Status.Listeners[0].Conditions, object.Generation, want)
	})
}

func TestDeletedGatewaysRoutesDoNotAnswerOnTheNextOnesListener(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "admin", "blog")
	first := s.firstOfTwo(httpListener + ", {name: other, protocol: HTTP, port: 8080}")
	first.routeTo("shop").awaitOnOCI()
	first.routeTo("admin", withTimeout).awaitOnProxy()
	second := first.addSecond(httpListener, "")
	blog := second.routeTo("blog", withTimeout)
	second.awaitListener("Accepted=False/PortUnavailable")

	// Its other listener cannot be deleted, which keeps the first Gateway, and its claim, from going.
	s.Must(s.Sandbox.BreakOCI(oci.Fault{Method: http.MethodDelete, Path: first.id + "/listeners", Status: http.StatusBadRequest}))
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
	first.awaitIdle()

	// While a write is pending, nothing finds out that the two cannot share the port.
	s.Must(s.Sandbox.SetWriteTime(time.Hour))
	since := time.Now()
	first.routeTo("shop")
	s.Eventually(func() error { return Equal("writes", len(first.writesSince(since)), 1) })

	toAdmin := get("/admin", "Host", adminHost).over(client)
	first.underLoad([]load{always(toAdmin, "404")}, func() {
		second := first.addSecond(listenerFor(adminHost, "admin"), `tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}}}`)
		second.routeTo("admin", withTimeout)
		second.awaitListener("Accepted=True/Accepted")
		second.awaitListener("Programmed=False/Pending")
		// Once a later route answers, the proxy has heard of the one above.
		first.applyRoute("later", rule(prefix("/later"), "shop", withTimeout))
		first.awaitAnswer(get("/later", "Host", publicHost).over(client), byProxy("shop"))
		first.expect(toAdmin, "404")

		s.Must(s.Sandbox.SetWriteTime(writeTime))
		second.awaitListener("Accepted=False/PortUnavailable")
	})
}
