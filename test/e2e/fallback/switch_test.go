package fallback

import (
	"errors"
	"fmt"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestTurningItOnAndOffFailsNoRequestToARuleThatOCIServes(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog", "orders")
	g := s.openGateway("web", httpListener, "fallback: false")
	shop := g.applyHostRoute("shop", "shop.example.com", Rule(Prefix("/"), "shop"))
	// OCI serves this one only while the proxy is off.
	blog := g.applyHostRoute("blog", "blog.example.com", Rule(Prefix("/"), "blog", withHeader))
	orders := g.applyHostRoute("orders", "orders.example.com", Rule("method: GET", "orders"))
	toShop, toBlog, toOrders := get("/", "Host", "shop.example.com"), get("/", "Host", "blog.example.com"), get("/", "Host", "orders.example.com")

	awaitOff := func() {
		orders.Await("Accepted=False/UnsupportedValue", "method")
		blog.awaitOnOCI()
		shop.awaitOnOCI()
		g.awaitAnswer(toShop, "shop"+unmarked)
		s.Eventually(func() error {
			return errors.Join(g.leadsTo(), Equal("certificates", len(g.LoadBalancer().Certificates), 0))
		})
		g.expect(toOrders, "502")
	}
	awaitOff()
	g.UnderLoads([]Load{Always(toShop, eitherWay("shop")...), Always(teamOf{toBlog}, "shop")}, func() {
		s.applyConfig("web", "fallback: true")
		orders.awaitOnProxy("method")
		g.expect(toOrders, byProxy("orders"))
		blog.awaitOnProxy("headers")
		g.awaitAnswer(toBlog, byProxy("blog"))
		g.expect(toShop, byOCI("shop"))
		g.AwaitIdle()

		s.applyConfig("web", "fallback: false")
		awaitOff()
	})
}

func TestItStaysOffWhileItWouldBreakARoute(t *testing.T) {
	s := shared(t)
	s.Deploy("orders")
	authority := s.startSecureApp("blog", "{name: TLS_SERVER_PRIVKEY, value: /tls/tls.key}")
	s.applyTLSPolicy("blog", "blog.internal", authority, "oci.oraclecloud.com/backend-hostname-validation: Disabled")
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: ca}, stringData: {ca.crt: %q}}", authority.PEM())
	takeAuthorityFrom := func(kind string) {
		Patch(s.Fixture, kube.TLSPolicies, "blog", fmt.Sprintf(`spec: {validation: {caCertificateRefs: [{group: "", kind: %s, name: ca}]}}`, kind))
	}
	// The header would send the rule to the proxy, which can read no Secret.
	takeAuthorityFrom("Secret")
	g := s.openGateway("web", httpListener, "fallback: false")
	blog := g.applyHostRoute("blog", "blog.example.com", Rule(Prefix("/"), "blog", withHeader))
	orders := g.applyHostRoute("orders", "orders.example.com", Rule(Prefix("/"), "orders", withTimeout))
	toBlog := get("/", "Host", "blog.example.com")
	blog.awaitOnOCI()

	g.UnderLoads([]Load{Always(teamOf{toBlog}, "shop")}, func() {
		s.applyConfig("web", "fallback: true")
		orders.Await("Programmed=False/ProxyUnavailable", "would break route "+s.Namespace+"/blog", "ConfigMap")
		s.Eventually(func() error {
			return Contains(fmt.Sprint(Get(s.Fixture, kube.Gateways, "web").Status.Listeners), "the fallback proxy is not on")
		})
		g.AwaitIdle()
		s.Must(errors.Join(g.leadsTo(), blog.isOnOCI()))
	})

	takeAuthorityFrom("ConfigMap")
	orders.awaitOnProxy("timeouts")
	blog.awaitOnProxy("headers")
	g.awaitAnswer(toBlog, byProxy("blog"))
}

// teamOf is answered with the header that withHeader sets, as the app saw it.
type teamOf struct{ request }

func (q teamOf) AnswerFrom(address string) string {
	reply, err := q.SendTo(address)
	if team := reply.SeenHeaders.Get("X-Team"); team != "" {
		return team
	}
	return fmt.Sprintf("status %d, error %v", reply.Status, err)
}

func TestRedirectsServeWhileItIsTurnedOnAndOff(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	g := s.openGateway("web", httpListener, "fallback: false")
	const redirect = "{matches: [{path: {value: /old}}], filters: [{type: RequestRedirect, requestRedirect: {hostname: example.org, port: 8080}}]}"
	const redirected = "302 http://example.org:8080/old/page"
	shop := g.applyRoute("shop", Rule(Prefix("/shop"), "shop"), redirect)
	shop.awaitOnOCI()
	g.UnderLoads([]Load{Always(get("/shop"), eitherWay("shop")...), Always(get("/old/page"), redirected)}, func() {
		s.applyConfig("web", "fallback: true")
		shop.awaitOnProxy("OCI redirects for a whole listener")
		g.AwaitIdle()
		g.expect(get("/other"), "404")

		s.applyConfig("web", "fallback: false")
		shop.awaitOnOCI()
		g.AwaitIdle()
		g.expect(get("/other"), "502")
	})
}

// A GRPC listener has another default set while the proxy is off.
func TestGRPCCallsAreServedWhileItIsTurnedOnAndOff(t *testing.T) {
	s := shared(t)
	authority := s.startSecureApp("api", "{name: TLS_SERVER_PRIV_KEY, value: /tls/tls.key}, {name: GRPC_ECHO_SERVER, value: '1'}")
	s.applyTLSPolicy("api", "api.internal", authority, "oci.oraclecloud.com/backend-hostname-validation: Disabled")
	client := s.applyPublicCertificate()
	g := s.openGateway("web", httpsListener, "fallback: false")
	g.applyGRPCRoute("one", toMethod("Echo")).awaitOnOCI()
	g.UnderLoads([]Load{Always(call{"Echo", client}, eitherWay("api")...)}, func() {
		s.applyConfig("web", "fallback: true")
		g.awaitAnswer(call{"EchoTwo", client}, "Unimplemented")
		g.applyGRPCRoute("two", toMethod("EchoTwo", withHeader)).awaitOnProxy()
		g.expect(call{"EchoTwo", client}, byProxy("api"))
		g.expect(call{"Echo", client}, byOCI("api"))

		s.applyConfig("web", "fallback: false")
		g.awaitAnswer(call{"EchoTwo", client}, "Unavailable")
		g.AwaitIdle()
		s.Must(g.leadsTo())
	})
}
