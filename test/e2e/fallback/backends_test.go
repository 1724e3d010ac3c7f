package fallback

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/status"
	"sigs.k8s.io/gateway-api-conformance-images/echo-basic/grpcechoserver"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// lingering is fields of a container. The hook is far longer than the proxy needs to hear of a deletion, for the sake of a busy machine.
const lingering = "ports: [{containerPort: 8080}], lifecycle: {preStop: {sleep: {seconds: 6}}}"

func TestEndpointsChangeAndFailNoRequest(t *testing.T) {
	s := shared(t)
	s.startApp("shop", "", lingering, "targetPort: 8080")
	g := s.openGateway("web", httpListener)
	g.routeTo("shop", withTimeout).awaitOnProxy()

	g.UnderLoads([]Load{Always(get("/shop"), byProxy("shop")), Always(get("/shop?delay=300ms"), byProxy("shop"))}, func() {
		for _, pod := range []string{"shop-a", "shop-b"} {
			s.Apply("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: shop}}, spec: {containers: [{name: echo, image: echo, %s}]}}", pod, lingering)
		}
		g.awaitPodCount(get("/shop"), 3)
		Delete(s.Fixture, kube.Pods, "shop")
		Remove(s.Fixture, kube.Pods, "shop-a")
		AwaitGone(s.Fixture, kube.Pods, "shop")
		g.awaitPodCount(get("/shop"), 1)
	})
}

func TestRollingUpdateOfAnAppFailsNoRequest(t *testing.T) {
	s := shared(t)
	s.Apply(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: shop}}
  template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: echo, image: echo, %s}]}}`, lingering)
	s.Expose("shop", "shop")
	s.AwaitEndpoints("shop", 2)
	g := s.openGateway("web", httpListener)
	g.routeTo("shop", withTimeout).awaitOnProxy()
	old := List(s.Fixture, kube.Pods, "")

	g.UnderLoads([]Load{Always(get("/shop"), byProxy("shop")), Always(get("/shop?delay=300ms"), byProxy("shop"))}, func() {
		Patch(s.Fixture, kube.Deployments, "shop", "spec: {template: {metadata: {labels: {version: new}}}}")
		for _, pod := range old {
			AwaitGone(s.Fixture, kube.Pods, pod.Name)
		}
		g.awaitPodCount(get("/shop"), 2)
	})
}

func TestServiceWithACookieHasAllItsRulesOnTheProxyIfOneMustBe(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	s.Scale("shop", 2)
	plain := g.routeTo("shop")
	g.applyRoute("api", Rule(Prefix("/api"), "shop", withTimeout)).awaitOnProxy()
	plain.awaitOnOCI()

	s.Apply(`
apiVersion: %s/v1
kind: BackendPolicy
metadata: {name: sticky}
spec: {targetRefs: [{group: "", kind: Service, name: shop}], cookiePersistence: {}}`, OurGroup)
	plain.awaitOnProxy("keeps sessions")
	g.awaitAnswer(get("/shop"), byProxy("shop"))
	// No condition says when the proxy has loaded a policy.
	s.Eventually(func() error {
		first, pods := g.send(get("/shop")), map[string]bool{}
		cookie, _, _ := strings.Cut(first.Received.Header.Get("Set-Cookie"), ";")
		for _, path := range slices.Repeat([]string{"/api", "/shop"}, 6) {
			pods[g.send(get(path, "Cookie", cookie)).Pod] = true
		}
		return Equal("the session's Pods", pods, map[string]bool{first.Pod: true})
	})

	Delete(s.Fixture, kube.HTTPRoutes, "api")
	plain.awaitOnOCI()
	g.awaitAnswer(get("/shop"), byOCI("shop"))
}

func TestBrokenBackendGets500AndAnEmptyOne503(t *testing.T) {
	s := shared(t)
	g := s.web("shop", "rest")
	// Neither may fall through to this.
	g.applyRoute("rest", Rule(Prefix("/"), "rest")).awaitOnOCI()
	missing, shop := g.routeTo("missing"), g.routeTo("shop")
	missing.Await("ResolvedRefs=False/BackendNotFound")
	missing.Await("Programmed=False/BackendNotResolved", "500")
	g.awaitAnswer(get("/missing"), "500")
	s.Expose("shop", "missing")
	missing.awaitOnOCI()
	g.expect(get("/missing"), byOCI("shop"))

	shop.awaitOnOCI()
	s.Scale("shop", 0)
	shop.Await("Programmed=False/NoReadyEndpoints")
	g.awaitAnswer(get("/shop"), "503")
	g.UnderLoads([]Load{Always(get("/shop"), append(eitherWay("shop"), "503")...)}, func() {
		s.Scale("shop", 1)
		g.awaitAnswer(get("/shop"), byOCI("shop"))
	})
	shop.awaitOnOCI()
}

func TestExtensionFilterIsRefusedByNameAndFailsClosed(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	const extended = "filters: [{type: ExtensionRef, extensionRef: {group: example.com, kind: Auth, name: a}}]"
	g.applyRoute("partly", Rule(Prefix("/"), "shop"), Rule(Prefix("/partly"), "shop", extended)).
		Await("PartiallyInvalid=True/UnsupportedValue", "spec.rules[1].filters[0] (ExtensionRef) is not supported")
	g.applyRoute("wholly", Rule(Prefix("/wholly"), "shop", extended)).Await("Accepted=False/UnsupportedValue", "ExtensionRef")
	g.awaitAnswer(get("/"), byProxy("shop"))
	g.awaitAnswer(get("/partly"), "500")
	g.awaitAnswer(get("/wholly"), "500")
}

func TestMirrorIsLeftOutUntilItsServiceExists(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	shop := g.routeTo("shop", "retry: {codes: [503]}", "filters: [{type: RequestMirror, requestMirror: {backendRef: {name: shadow, port: 80}}}]")
	shop.Await("ResolvedRefs=False/BackendNotFound", "shadow")
	g.awaitAnswer(get("/shop"), byProxy("shop"))

	s.startApp("shadow", "", "ports: [{containerPort: 8080}]", "targetPort: 8080")
	shop.Await("ResolvedRefs=True")
	s.Eventually(func() error {
		g.send(get("/shop/copied"))
		log, err := s.Sandbox.PodLog(s.Namespace, "shadow", "echo")
		return errors.Join(err, Contains(log, "/shop/copied"))
	})
}

func TestExternalNameFollowsDNSWhileItsClassAllowsIt(t *testing.T) {
	s := shared(t)
	name := s.Namespace + ".example.com"
	pointAt := func(app string) {
		s.startApp(app, "", "ports: [{containerPort: 3000}]", "targetPort: 3000")
		s.Must(s.Sandbox.SetName(name, netip.MustParseAddr(Get(s.Fixture, kube.Pods, app).Status.PodIP)))
	}
	s.Apply("{apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: %s}}", name)
	network := []string{"compartmentId: " + control.CompartmentID, "subnetIds: [" + control.SubnetID + "]"}
	s.applyConfig("defaults", append(network, "allowExternalNames: true")...)
	s.ApplyClass()
	s.ApplyGateway("web", s.OwnClass(), Listeners(httpListener))
	g := s.gateway("web")
	route := g.applyRoute("outside", "{backendRefs: [{name: outside, port: 3000}]}")
	route.Await("Programmed=False/ProxyUnavailable", "no IPv4 address")

	for _, app := range []string{"first", "second"} {
		pointAt(app)
		g.awaitAnswer(get("/"), byProxy(app))
	}
	route.Await("Programmed=True")

	s.applyConfig("defaults", network...)
	route.Await("ResolvedRefs=False/InvalidKind", "allowExternalNames")
	g.awaitAnswer(get("/"), "500")
}

func TestChangeOfContentLengthIsRefusedByNameAndFailsClosed(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	g.applyRoute("rest", Rule(Prefix("/"), "shop")).awaitOnOCI()
	for name, filter := range map[string]string{
		"set":    "type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: Content-Length, value: '0'}]}",
		"add":    "type: ResponseHeaderModifier, responseHeaderModifier: {add: [{name: Content-Length, value: '0'}]}",
		"remove": "type: RequestHeaderModifier, requestHeaderModifier: {remove: [Content-Length]}",
	} {
		g.applyRoute(name, Rule(Prefix("/"+name), "shop", "filters: [{"+filter+"}]")).
			Await("Accepted=False/UnsupportedValue", "spec.rules[0].filters: the header Content-Length cannot be changed")
		g.awaitAnswer(get("/"+name), "500")
	}
	g.awaitAnswer(get("//set"), "400")
	g.expect(get("/"), byProxy("shop"))
}

func TestBackendIsSpokenToInCleartextHTTP2(t *testing.T) {
	s := shared(t)
	s.startApp("shop", "", "", "targetPort: 3001, appProtocol: kubernetes.io/h2c")
	g := s.openGateway("web", httpListener)
	g.routeTo("shop").awaitOnProxy()
	g.expect(get("/shop"), byProxy("shop"))
	s.Must(Equal("protocol", g.send(get("/shop")).Proto, "HTTP/2.0"))
}

func TestBackendMustHaveThePolicysHostnameAndAuthority(t *testing.T) {
	s := shared(t)
	authority := s.startSecureApp("shop", "{name: TLS_SERVER_PRIVKEY, value: /tls/tls.key}")
	g := s.openGateway("web", httpListener)
	s.applyTLSPolicy("shop", "shop.internal", authority)
	g.routeTo("shop").awaitOnProxy()
	g.expect(get("/shop"), byProxy("shop"))
	s.Must(Equal("SNI", g.send(get("/shop", "Host", publicHost)).SeenTLS.ServerName, "shop.internal"))

	// The client's Host is not the name that is checked. One answer will do, since each waits for HAProxy's retries.
	isRefused := func() error {
		return Equal("answer", get("/shop", "Host", "shop.internal").AnswerFrom(g.Address), "503")
	}
	s.applyTLSPolicy("shop", "blog.internal", authority)
	s.Eventually(isRefused)

	s.applyTLSPolicy("shop", "shop.internal", authority)
	g.awaitAnswer(get("/shop"), byProxy("shop"))
	s.applyTLSPolicy("shop", "shop.internal", pki.NewAuthority("another"))
	s.Eventually(isRefused)
}

// startSecureApp takes the variables of the echo server's mode, and returns the authority of its certificate for NAME.internal.
func (s scenario) startSecureApp(name, variables string) *pki.Authority {
	s.Helper()
	authority := s.applyCertificate("server", name+".internal")
	s.startApp(name, "volumes: [{name: tls, secret: {secretName: server}}]",
		"volumeMounts: [{name: tls, mountPath: /tls}], env: [{name: TLS_SERVER_CERT, value: /tls/tls.crt}, "+variables+"]", "targetPort: 8443")
	return authority
}

func (s scenario) applyTLSPolicy(service, hostname string, authority *pki.Authority, options ...string) {
	s.Helper()
	s.applyAuthority(authority)
	s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: %[1]s}
spec:
  targetRefs: [{group: "", kind: Service, name: %[1]s}]
  validation: {hostname: %[2]s, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}
  options: {%[3]s}`, service, hostname, strings.Join(options, ", "))
}

// call is a GRPCCall whose answer also says whether it came through the proxy.
type call struct {
	method string
	tls    *tls.Config
}

func (c call) String() string { return "a call of " + c.method }

func (c call) AnswerFrom(address string) string {
	seen, err := CallOver(c.tls, c.method).Send(address, Patience/3)
	if err != nil {
		return status.Code(err).String()
	}
	isMark := func(header *grpcechoserver.Header) bool { return strings.EqualFold(header.GetKey(), listenerHeader) }
	return answerOf(seen.GetContext().GetPod(), slices.ContainsFunc(seen.GetHeaders(), isMark))
}

// toMethod is a rule for the Service api.
func toMethod(method string, fields ...string) string {
	return Rule(fmt.Sprintf("method: {service: %s, method: %s}", EchoService, method), "api", fields...)
}

// grpcGateway starts the cleartext Service api, and opens a Gateway on port 443 with no routes.
func (s scenario) grpcGateway(config ...string) (gateway, *tls.Config) {
	s.Helper()
	s.startApp("api", "", "env: [{name: GRPC_ECHO_SERVER, value: '1'}]", "targetPort: 3000")
	client := s.applyPublicCertificate()
	return s.openGateway("web", httpsListener, config...), client
}

func TestGRPCListenerReachesACleartextServerThroughTheProxy(t *testing.T) {
	s := shared(t)
	g, client := s.grpcGateway()
	g.applyGRPCRoute("one", toMethod("Echo")).awaitOnProxy("speaks only TLS to backends")
	for _, listener := range g.LoadBalancer().Listeners {
		s.Must(Equal("protocol", *listener.Protocol, "GRPC"))
	}
	g.expect(call{"Echo", client}, byProxy("api"))
	g.expect(call{"EchoTwo", client}, "Unimplemented")

	g.UnderLoads([]Load{Always(call{"Echo", client}, byProxy("api"))}, func() {
		g.applyGRPCRoute("two", toMethod("EchoTwo")).awaitOnProxy()
		g.expect(call{"EchoTwo", client}, byProxy("api"))
		Delete(s.Fixture, kube.GRPCRoutes, "two")
		g.awaitAnswer(call{"EchoTwo", client}, "Unimplemented")
	})
}

func TestAlternativesInAGRPCPatternStayWithinTheirName(t *testing.T) {
	g, client := shared(t).grpcGateway()
	for _, each := range []struct{ service, method, echo, echoTwo string }{
		{EchoService, "Echo|EchoTwo", byProxy("api"), byProxy("api")},
		{EchoService, "^Echo$|^EchoTwo$", byProxy("api"), byProxy("api")},
		{EchoService + "|other", "Echo", byProxy("api"), "Unimplemented"},
		{"^" + EchoService + "$", "^(Other|EchoTwo)$", "Unimplemented", byProxy("api")},
	} {
		match := fmt.Sprintf("method: {type: RegularExpression, service: %q, method: %q}", each.service, each.method)
		g.Log(match)
		g.applyGRPCRoute("api", Rule(match, "api")).awaitOnProxy()
		g.expect(call{"Echo", client}, each.echo)
		g.expect(call{"EchoTwo", client}, each.echoTwo)
	}
}

func TestGRPCRouteThatIsTurnedAwayHoldsUpNoOtherRoute(t *testing.T) {
	s := shared(t)
	g, client := s.grpcGateway("termination: LoadBalancer")
	s.Deploy("shop", "blog")
	g.routeTo("shop", withTimeout).awaitOnProxy()
	g.applyGRPCRoute("younger", toMethod("Echo")).Await("Accepted=False/PortCarriesOtherKind")

	g.routeTo("blog", withTimeout).awaitOnProxy()
	g.expect(get("/blog").over(client), byProxy("blog"))
	g.expect(post("/"+EchoService+"/Echo").over(client), "404")
	Delete(s.Fixture, kube.HTTPRoutes, "shop")
	g.awaitAnswer(get("/shop").over(client), "404")
}
