package plan

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// secureStore has every kind that gets a status, and needs the Secret "shop".
func secureStore(authority *pki.Authority) string {
	return joined(
		app("cart", "198.18.200.1"),
		named("authority", object("v1", "ConfigMap", fmt.Sprintf("data: {ca.crt: %q}", authority.PEM()))),
		named("cart", object(gatewayAPI, "BackendTLSPolicy", `spec:
  targetRefs: [{group: "", kind: Service, name: cart}]
  validation: {hostname: cart.test, caCertificateRefs: [{group: "", kind: ConfigMap, name: authority}]}
  options: {oci.oraclecloud.com/backend-hostname-validation: Disabled}`)),
		named("web", object(gatewayAPI, "Gateway", `spec:
  gatewayClassName: oci
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: https, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: shop}]}}]`)),
		named("plain", listenerSet("parentRef: {name: web}, listeners: [{name: http, port: 80, protocol: HTTP}]")),
		named("cart", route("parentRefs: [{kind: ListenerSet, name: plain}], rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]")),
		named("cart", object(gatewayAPI, "GRPCRoute", `spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{method: {service: shop.Cart}}], backendRefs: [{name: cart, port: 80}]}]`)),
	)
}

type keyPair struct{ certificate, key []byte }

func newKeyPair(authority *pki.Authority) keyPair {
	issued := authority.Issue("shop.test")
	return keyPair{pki.CertificatePEM(issued.Certificate[0]), pki.KeyPEM(issued.PrivateKey)}
}

func (p keyPair) secret() string {
	encode := base64.StdEncoding.EncodeToString
	return named("shop", tlsSecret(fmt.Sprintf("data: {tls.crt: %s, tls.key: %s}", encode(p.certificate), encode(p.key))))
}

func (p keyPair) checkKeyIsNotIn(t *testing.T, got outcome) {
	t.Helper()
	for _, form := range []string{strings.Split(string(p.key), "\n")[2], base64.StdEncoding.EncodeToString(p.key)[100:160], "PRIVATE KEY"} {
		Must(t, Expect(!strings.Contains(got.stdout+got.stderr, form), "the key is in: %v", got))
	}
}

func TestACertificateIsPlannedAndItsKeyWithheld(t *testing.T) {
	t.Parallel()
	authority := pki.NewAuthority("shop")
	pair, other := newKeyPair(authority), newKeyPair(authority)
	plainly := func(certificate, key []byte) string {
		return named("shop", tlsSecret(fmt.Sprintf("stringData: {tls.crt: %q, tls.key: %q}", certificate, key)))
	}
	for _, each := range []struct {
		secret string
		status int
		says   string
	}{
		{pair.secret(), 0, `"privateKey":"(withheld)"`},
		{plainly(pair.certificate, pair.key), 0, `"privateKey":"(withheld)"`},
		{replaced(t, pair.secret(), "kubernetes.io/tls", "Opaque"), 0, `"privateKey":"(withheld)"`},
		{"", 0, "Secret default/shop is not in the input"},
		{named("shop", tlsSecret("data: {tls.crt: 'ENC[AES256_GCM,data:YQ==]', tls.key: 'ENC[AES256_GCM,data:YQ==]'}\nsops: {version: 3.9.0}")), 0, "since it is encrypted"},
		{plainly(pair.key, pair.certificate), refused, "InvalidCertificateRef"},
		{plainly(other.certificate, pair.key), refused, "InvalidCertificateRef"},
		{named("shop", object("v1", "Secret", fmt.Sprintf("stringData: {key: %q}", pair.key))), refused, "lacks tls.crt or tls.key"},
		{replaced(t, plainly(pair.certificate, pair.key), "stringData", "data"), unreadable, "must be base64"},
		{named("shop", tlsSecret("stringData:\n  tls.key: |\n"+string(pair.key))), unreadable, "invalid YAML"},
	} {
		input := joined(secureStore(authority), each.secret)
		got := troupe(t, input, "plan", "-o", "json", "-f", "-")
		if got.status != each.status || Contains(got.stdout+got.stderr, each.says) != nil {
			t.Errorf("want status %d and %q, got %v", each.status, each.says, got)
		}
		pair.checkKeyIsNotIn(t, got)
		pair.checkKeyIsNotIn(t, troupe(t, input, "plan", "-f", "-"))
		pair.checkKeyIsNotIn(t, troupe(t, input, "explain", "-f", "-", "https://shop.test/"))
	}
}

func TestACertificateIsNeverPlannedWithItsKeyInIt(t *testing.T) {
	t.Parallel()
	authority := pki.NewAuthority("shop")
	pair := newKeyPair(authority)
	bundled := keyPair{append(append([]byte{}, pair.key...), pair.certificate...), pair.key}
	got := troupe(t, joined(secureStore(authority), bundled.secret()), "plan", "-o", "json", "-f", "-")
	Must(t, Expect(got.status != unreadable, "%v", got))
	pair.checkKeyIsNotIn(t, got)
}

func TestOtherSecretsChangeNothing(t *testing.T) {
	t.Parallel()
	clean := samples(t)
	want := troupe(t, clean, "plan", "-o", "json", "-f", "-")
	for _, secret := range []string{
		object("v1", "Secret", "data: {password: '${PASSWORD}', pin: 1234, pin: 5}"),
		object("v1", "Secret", "data: {ca.crt: '<fill me in>', tls.key: {a: b}}\nunknown: 1"),
		object("v1", "Secret", "type: ENC[AES256_GCM,data:YQ==]\ndata: {a: 'ENC[AES256_GCM,data:YQ==]'}\nsops: {}"),
		object("v1", "secrets", ""),
		object("v1beta1", "Secret", ""),
		object("v1", "Pod", ""),
		"{apiVersion: v1, kind: Secret, metadata: {generateName: a}, data: a}",
		"{apiVersion: v1, kind: Secret, metadata: {name: '${RELEASE}', labels: {a: 1}}}",
	} {
		got := troupe(t, joined(clean, named("a", secret)), "plan", "-o", "json", "-f", "-")
		if got.status != 0 || got.stdout != want.stdout {
			t.Errorf("%v\nfor:\n%s", got, secret)
		}
	}
}

func TestLiveReadsTheSecretAndPlansItsRotation(t *testing.T) {
	c := newCluster(t)
	authority := c.authority
	first, second := newKeyPair(authority), newKeyPair(authority)
	manifests := joined(secureStore(authority), first.secret())
	c.Must(Contains(c.live(secureStore(authority), "plan", "-f", "-").stdout, "InvalidCertificateRef", "does not exist"))
	c.carryOut(manifests, c.planOffline(manifests, 0))

	got := c.live("", "plan", "-o", "json")
	c.Must(Expect(got.status == 0 && len(decode[plan](t, got).Writes) == 0, "%v", got))
	first.checkKeyIsNotIn(t, got)
	told := decode[explanation](t, c.live("", "explain", "-o", "json", "https://shop.test/shop.Cart/Add"))
	c.Must(Equal("route", told.RouteKind+" "+told.Route, "GRPCRoute "+c.Namespace+"/cart"))

	got = c.live(second.secret(), "plan", "-o", "json", "-f", "-")
	second.checkKeyIsNotIn(t, got)
	rotation := decode[plan](t, got)
	c.Must(Equal("writes: upload, switch the listener and its default set, and delete", len(rotation.Writes), 4))
	c.Must(Contains(c.describe(rotation.Writes), "POST /loadBalancers/ID/certificates", "PUT /loadBalancers/ID/listeners/troupe_http_443",
		"PUT /loadBalancers/ID/backendSets/troupe_default_443", "DELETE /loadBalancers/ID/certificates/"))
	c.carryOut(second.secret(), rotation)
}
