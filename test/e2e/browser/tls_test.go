package browser

import (
	"os/exec"
	"testing"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// applySecureShop gives both of its routes one name, so that a link which forgets the kind goes astray.
func (s *scenario) applySecureShop() {
	s.Helper()
	authority := pki.NewAuthority("shop")
	issued := authority.Issue("shop.test")
	s.Apply(`
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData: {tls.crt: %q, tls.key: %q, ca.crt: %q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: native}
data: {fallback: "false"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: %s
  infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: native}}
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: shop}]}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: plain}
spec: {parentRef: {name: web}, listeners: [{name: http, protocol: HTTP, port: 80, hostname: shop.test}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: trust}
spec:
  targetRefs: [{group: "", kind: Service, name: shop}]
  validation: {hostname: shop.test, caCertificateRefs: [{group: "", kind: Secret, name: shop}]}
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: cart}
spec:
  parentRefs: [{kind: ListenerSet, name: plain}]
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https, statusCode: 301}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: cart}
spec:
  parentRefs: [{name: web}]
  rules:
    - matches: [{method: {service: shop.Cart}}]
      filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: x-tag, value: <b>new</b>}]}}]
      backendRefs: [{name: shop, port: 80}]`,
		pki.CertificatePEM(issued.Certificate[0]), pki.KeyPEM(issued.PrivateKey), authority.PEM(), control.Class)
}

func TestRedirectsGRPCAndCertificatesAreShown(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.applySecureShop()
	explain := "#/explain?gateway=" + s.Namespace + "/web&url="
	grpcRoute := s.ActorID("GRPCRoute", "cart")

	tab := s.open("")
	tab.expectsRefusals = true // Until the Gateway has a load balancer.
	tab.visit(explain + "http://shop.test/a")
	tab.await(".notice.good", "redirects it")
	tab.await(".facts div", "Redirect301 to https://shop.test:443/a")

	tab.visit(explain + "https://shop.test/shop.Till/Pay")
	tab.await(card("Rules that lost")+` a[title="`+grpcRoute+`"]`, "cart")
	tab.visit(explain + "https://shop.test/shop.Cart/Add")
	tab.await(card("Header edits")+" td", "set request header X-Tag: <b>new</b>")
	tab.await(".notice.quiet", "takes only gRPC")
	tab.click(".facts a", s.Namespace+"/cart")
	tab.awaitHash("#/actors/" + grpcRoute)
	tab.await(card("Dependents")+" li", "LoadBalancer/")
	tab.click(card("Depends on")+" a", s.ActorID("BackendTLSPolicy", "trust"))
	tab.await(card("Conditions")+" tr", "Accepted", "True")
	tab.await(card("Depends on")+" a", grpcRoute)
	tab.visit("#/actors/" + s.ActorID("ListenerSet", "plain"))
	tab.await(card("Conditions")+" tr", "Programmed", "True")

	tab.visit(explain + "http://shop.test/a")
	tab.click(`.facts a[href^="#/load-balancers/"]`, "")
	tab.await(".gauge", "hostnames", "1 of 16")
	tab.await(".gauge", "rule set rules", " of 50")
	tab.await(".part", "hostname", "in sync")
	tab.await(".part", "rule set", "in sync")
	tab.click(".part button", "certificatetroupe_shop")
	tab.await(".diff td", "contents are not shown")

	listed := Fetch(s.Fixture, exec.Command(Built(t, "troupe"), "actors", "backendtlspolicies", "--console", s.leader.Console).CombinedOutput)
	s.Must(Contains(string(listed), s.Namespace+"/trust"))
}
