package oci_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const (
	rsaOnlySuite = "oci-default-ssl-cipher-suite-v1"
	modernSuite  = "oci-modern-ssl-cipher-suite-v1"
	http2Suite   = "oci-default-http2-ssl-cipher-suite-v1"
	failed       = "failed"
)

func withCertificate(name, suite string, protocols ...string) *sdk.SslConfigurationDetails {
	return &sdk.SslConfigurationDetails{
		CertificateName: &name, CipherSuiteName: &suite, Protocols: protocols, VerifyPeerCertificate: new(false),
	}
}

// newTLSCloud has a plain listener, a backend that answers "ok", and the certificates "rsa" and "ecdsa" for a.test.
func newTLSCloud(t *testing.T) (c *cloud, root *party) {
	c, root = newServingCloud(t, "ROUND_ROBIN", named(t, "ok")), newRoot("root")
	c.addCertificate(root.rsaLeaf("a.test").bundle("rsa"))
	c.addCertificate(root.ecdsaLeaf("a.test").bundle("ecdsa"))
	return c, root
}

// setListener replaces the listener "web".
func (c *cloud) setListener(protocol string, ssl *sdk.SslConfigurationDetails, ruleSets ...string) {
	must(c.client.UpdateListener(c.t.Context(), sdk.UpdateListenerRequest{
		LoadBalancerId: c.id, ListenerName: new("web"), UpdateListenerDetails: sdk.UpdateListenerDetails{
			DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: &protocol, SslConfiguration: ssl, RuleSetNames: ruleSets,
		},
	}))
}

// getOverTLS offers HTTP/2 on a new connection. It returns the body of a 200, or else the status, or failed.
func getOverTLS(address string, settings *tls.Config, host string) (*http.Response, string) {
	transport := &http.Transport{TLSClientConfig: settings.Clone(), ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	request := must(http.NewRequest("GET", "https://"+address, nil))
	request.Host = host
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, failed
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return response, strconv.Itoa(response.StatusCode)
	}
	return response, string(must(io.ReadAll(response.Body)))
}

func visitTLS(address string, settings *tls.Config, host string) string {
	_, answer := getOverTLS(address, settings, host)
	return answer
}

// handshake returns the version and the cipher that were agreed, or failed.
func handshake(address string, settings *tls.Config) string {
	response, _ := getOverTLS(address, settings, "")
	if response == nil {
		return failed
	}
	return tls.VersionName(response.TLS.Version) + " " + tls.CipherSuiteName(response.TLS.CipherSuite)
}

func TestReadsFillInTLSDefaults(t *testing.T) {
	c, root := newTLSCloud(t)
	bundle := root.rsaLeaf("a.test").bundle("c")
	bundle.CaCertificate = new(root.pem())
	c.addCertificate(bundle)
	c.setListener("HTTP", &sdk.SslConfigurationDetails{CertificateName: new("c")})
	c.setBackendTLS(&sdk.SslConfigurationDetails{CertificateName: new("c")})
	want := &sdk.SslConfiguration{
		CertificateName: new("c"), CertificateIds: []string{}, TrustedCertificateAuthorityIds: []string{},
		VerifyPeerCertificate: new(true), VerifyDepth: new(1), HasSessionResumption: new(false),
		ServerOrderPreference: "ENABLED", CipherSuiteName: new(rsaOnlySuite), Protocols: []string{"TLSv1.2"},
	}
	wantEqual(t, "backend set", c.get().BackendSets["default"].SslConfiguration, want)
	want.VerifyPeerCertificate = new(false)
	wantEqual(t, "listener", c.get().Listeners["web"].SslConfiguration, want)
}

func TestSNIPicksTheCertificateAndHostTheListener(t *testing.T) {
	c, root := newActiveCloud(t), newRoot("root")
	for name, hostname := range map[string]string{"exact": "a.test", "wild": "*.b.test"} {
		c.addHostname(name, hostname)
		c.addCertificate(root.intermediate("middle").ecdsaLeaf(hostname).bundle(name))
		c.addSet(name, "ROUND_ROBIN", serve(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, name, " ", r.Header.Get("X-Forwarded-Proto"))
		}))
		c.addListener(sdk.CreateListenerDetails{
			Name: &name, HostnameNames: []string{name}, DefaultBackendSetName: &name, SslConfiguration: withCertificate(name, modernSuite),
		})
	}
	rest := root.intermediate("middle").ecdsaLeaf("rest.test")
	c.addCertificate(sdk.CreateCertificateDetails{
		CertificateName: new("rest"), PublicCertificate: new(rest.pem()), PrivateKey: new(rest.keyPEM()), CaCertificate: new(rest.issuer.pem()),
	})
	c.addListener(sdk.CreateListenerDetails{SslConfiguration: withCertificate("rest", modernSuite)})

	address := c.address()
	wantEqual(t, "exact", visitTLS(address, root.trusted("a.test"), "a.test"), "exact https")
	wantEqual(t, "wildcard", visitTLS(address, root.trusted("x.b.test"), "x.b.test"), "wild https")
	wantEqual(t, "a Host unlike the SNI", visitTLS(address, root.trusted("a.test"), "x.b.test"), "wild https")
	wantEqual(t, "no hostname, and the issuer in caCertificate", visitTLS(address, root.trusted("rest.test"), "rest.test"), "502")
	wantEqual(t, "plain HTTP", visit(address, "a.test", "/"), "400")
}

func TestProtocolsAndSuitesRestrictTheHandshake(t *testing.T) {
	c, root := newTLSCloud(t)
	const both, widest = "oci-default-http2-tls-12-13-ssl-cipher-suite-v1", "oci-tls-11-12-13-wider-ssl-cipher-suite-v1"
	for name, test := range map[string]struct {
		ssl          *sdk.SslConfigurationDetails
		clientAtMost uint16
		want         string
	}{
		"default":                 {withCertificate("rsa", rsaOnlySuite), tls.VersionTLS13, "TLS 1.2 TLS_ECDHE_RSA"},
		"default with ECDSA":      {withCertificate("ecdsa", rsaOnlySuite), tls.VersionTLS13, failed},
		"modern with ECDSA":       {withCertificate("ecdsa", modernSuite), tls.VersionTLS13, "TLS 1.2 TLS_ECDHE_ECDSA"},
		"1.2 and 1.3":             {withCertificate("ecdsa", both, "TLSv1.3", "TLSv1.2"), tls.VersionTLS13, "TLS 1.3"},
		"1.3 only, an old client": {withCertificate("rsa", both, "TLSv1.3"), tls.VersionTLS12, failed},
		"1.1":                     {withCertificate("rsa", widest, "TLSv1.1", "TLSv1.2"), tls.VersionTLS11, "TLS 1.1"},
		"a gap between versions":  {withCertificate("rsa", widest, "TLSv1.1", "TLSv1.3"), tls.VersionTLS12, failed},
	} {
		c.setListener("HTTP", test.ssl)
		client := root.trusted("a.test")
		client.MinVersion, client.MaxVersion = tls.VersionTLS10, test.clientAtMost
		if got := handshake(c.address(), client); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestCustomCipherSuite(t *testing.T) {
	c, root := newTLSCloud(t)
	suite := sdk.SslCipherSuite{Name: new("mine"), Ciphers: []string{"ECDHE-RSA-AES256-GCM-SHA384"}}
	must(c.client.CreateSSLCipherSuite(t.Context(), sdk.CreateSSLCipherSuiteRequest{
		LoadBalancerId: c.id, CreateSslCipherSuiteDetails: sdk.CreateSslCipherSuiteDetails(suite),
	}))
	wantEqual(t, "get", must(c.client.GetSSLCipherSuite(t.Context(), sdk.GetSSLCipherSuiteRequest{LoadBalancerId: c.id, Name: suite.Name})).SslCipherSuite, suite)
	wantEqual(t, "list", must(c.client.ListSSLCipherSuites(t.Context(), sdk.ListSSLCipherSuitesRequest{LoadBalancerId: c.id})).Items, []sdk.SslCipherSuite{suite})
	c.setListener("HTTP", withCertificate("rsa", "mine"))
	wantEqual(t, "handshake", handshake(c.address(), root.trusted("a.test")), "TLS 1.2 TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384")

	must(c.client.UpdateSSLCipherSuite(t.Context(), sdk.UpdateSSLCipherSuiteRequest{
		LoadBalancerId: c.id, Name: suite.Name, UpdateSslCipherSuiteDetails: sdk.UpdateSslCipherSuiteDetails{Ciphers: []string{"SEED-SHA"}},
	}))
	wantEqual(t, "handshake with no cipher in common", handshake(c.address(), root.trusted("a.test")), failed)
	c.wantRefusals([]refusalCase{
		{"POST ~/sslCipherSuites", `{"name":"` + modernSuite + `","ciphers":["AES128-SHA"]}`, apierror.Invalid, "reserved"},
		{"POST ~/sslCipherSuites", `{"name":"s","ciphers":["ROT13"]}`, apierror.Invalid, "not a cipher"},
		{"POST ~/sslCipherSuites", `{"name":"s","ciphers":[]}`, apierror.Invalid, "at least one"},
		{"PUT ~/sslCipherSuites/mine", `{"ciphers":["TLS_AES_128_GCM_SHA256"]}`, apierror.Invalid, "no cipher for TLSv1.2"},
		{"DELETE ~/sslCipherSuites/mine", "", apierror.Conflict, "in use by listener"},
	}...)
	c.setListener("HTTP", nil)
	must(c.client.DeleteSSLCipherSuite(t.Context(), sdk.DeleteSSLCipherSuiteRequest{LoadBalancerId: c.id, Name: suite.Name}))
	wantEqual(t, "suites left", len(c.get().SslCipherSuites), 0)
	wantEqual(t, "the port, plain again", visit(c.address(), "", "/"), "ok")
}

func TestSessionResumptionIsOffUnlessAskedFor(t *testing.T) {
	c, root := newTLSCloud(t)
	for _, resumes := range []bool{false, true} {
		ssl, client := withCertificate("ecdsa", modernSuite), root.trusted("a.test")
		ssl.HasSessionResumption, client.ClientSessionCache = &resumes, tls.NewLRUClientSessionCache(1)
		c.setListener("HTTP", ssl)
		getOverTLS(c.address(), client, "")
		second, _ := getOverTLS(c.address(), client, "")
		wantEqual(t, "resumed", second.TLS.DidResume, resumes)
	}
}

func TestClientCertificates(t *testing.T) {
	c, root := newTLSCloud(t)
	clients, server := newRoot("clients"), root.ecdsaLeaf("a.test")
	bundle := server.bundle("mutual")
	bundle.CaCertificate = new(newRoot("another").pem() + clients.pem())
	c.addCertificate(bundle)
	byName := &sdk.SslConfigurationDetails{CertificateName: new("mutual"), CipherSuiteName: new(modernSuite)}
	byID := &sdk.SslConfigurationDetails{
		CertificateIds:                 []string{must(c.Certificates().AddCertificate(server.pem(), server.keyPEM()))},
		TrustedCertificateAuthorityIds: []string{must(c.AddCABundle(compartment, clients.pem()))},
		CipherSuiteName:                new("oci-tls-13-recommended-ssl-cipher-suite-v1"), Protocols: []string{"TLSv1.3"},
	}
	visitAs := func(client *party) string {
		settings := root.trusted("a.test")
		settings.Certificates = client.keyPairs()
		return visitTLS(c.address(), settings, "")
	}
	distant := clients.intermediate("middle").ecdsaLeaf("me")
	for _, ssl := range []*sdk.SslConfigurationDetails{byName, byID} {
		ssl.VerifyPeerCertificate = new(true)
		c.setListener("HTTP", ssl)
		wantEqual(t, "no certificate", visitTLS(c.address(), root.trusted("a.test"), ""), failed)
		wantEqual(t, "a trusted one", visitAs(clients.ecdsaLeaf("me")), "ok")
		wantEqual(t, "a stranger's", visitAs(root.ecdsaLeaf("me")), failed)
		wantEqual(t, "past the depth", visitAs(distant), failed)
		ssl.VerifyDepth = new(2)
		c.setListener("HTTP", ssl)
		wantEqual(t, "within the depth", visitAs(distant), "ok")
	}
}

func TestChangingTheCertificateFailsNoHandshake(t *testing.T) {
	c, root := newTLSCloud(t)
	c.setListener("HTTP", withCertificate("ecdsa", modernSuite))
	address, failures := c.address(), make(chan int, 1)
	go func() {
		count := 0
		for range 50 {
			if visitTLS(address, root.trusted("a.test"), "") != "ok" {
				count++
			}
		}
		failures <- count
	}()
	var newest *party
	for old := "ecdsa"; newest == nil || len(failures) == 0; {
		newest = root.ecdsaLeaf("a.test")
		name := "v" + newest.SerialNumber.String()
		c.addCertificate(newest.bundle(name))
		c.setListener("HTTP", withCertificate(name, modernSuite))
		c.deleteCertificate(old)
		old = name
	}
	wantEqual(t, "failures", <-failures, 0)
	wantServed(t, address, root, newest)
}

func wantServed(t *testing.T, address string, root, leaf *party) {
	t.Helper()
	response, _ := getOverTLS(address, root.trusted("a.test"), "")
	wantEqual(t, "serial number", response.TLS.PeerCertificates[0].SerialNumber, leaf.SerialNumber)
}

func TestServiceCertificateRotatesInPlace(t *testing.T) {
	c, root := newTLSCloud(t)
	first, second := root.rsaLeaf("a.test"), root.intermediate("middle").rsaLeaf("a.test")
	id := must(c.Certificates().AddCertificate(first.pem(), first.keyPEM()))
	c.setListener("HTTP", &sdk.SslConfigurationDetails{CertificateIds: []string{id}, VerifyPeerCertificate: new(false)})
	etag := c.get().ETag
	wantEqual(t, "a wrong key is refused", c.Certificates().RotateCertificate(id, second.pem(), root.keyPEM()) != nil, true)
	wantServed(t, c.address(), root, first)
	succeed(t, c.Certificates().RotateCertificate(id, second.chainPEM(), second.keyPEM()))
	wantServed(t, c.address(), root, second)
	wantEqual(t, "ETag", c.get().ETag, etag)
}

func TestInvalidTLS(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addAuthorities("ca", root.pem())
	c.addHostname("shop", "shop.test")
	c.setListener("HTTP", withCertificate("rsa", http2Suite))
	c.setBackendTLS(&sdk.SslConfigurationDetails{CertificateName: new("ca")})
	id, caID := must(c.Certificates().AddCertificate(root.pem(), root.keyPEM())), must(c.AddCABundle(compartment, root.pem()))

	const rsa, forHTTP2 = `,"certificateName":"rsa"`, `,"cipherSuiteName":"` + http2Suite + `"`
	ssl := func(fields string) string { return `,"sslConfiguration":{"verifyPeerCertificate":false` + fields + `}` }
	listener := func(protocol string, port int, more, reason string) refusalCase {
		body := strings.Replace(listenerJSON("l", port, `,"hostnameNames":["shop"]`+more), "HTTP", protocol, 1)
		return refusalCase{"POST ~/listeners", body, apierror.Invalid, reason}
	}
	bad := func(fields, reason string) refusalCase { return listener("HTTP", 1, ssl(fields), reason) }
	badSet := func(more, reason string) refusalCase {
		return refusalCase{"POST ~/backendSets", setJSON("s", more), apierror.Invalid, reason}
	}
	c.wantRefusals(
		bad(`,"trustedCertificateAuthorityIds":["`+caID+`"]`, "needs certificateName or certificateIds"),
		bad(`,"certificateName":"absent"`, `certificate "absent" does not exist`),
		bad(`,"certificateName":"ca"`, "no private key"),
		bad(`,"certificateIds":["`+caID+`"]`, "does not exist"),
		bad(`,"certificateIds":["`+id+`","`+id+`"]`, "the number of certificateIds"),
		bad(`,"certificateIds":["`+id+`"],"trustedCertificateAuthorityIds":["`+id+`"]`, "CA bundle"),
		bad(rsa+`,"certificateIds":["`+id+`"]`, "cannot go with"),
		bad(rsa+`,"trustedCertificateAuthorityIds":["`+caID+`"]`, "cannot go with"),
		bad(rsa+`,"protocols":["SSLv3"]`, "each of protocols"),
		bad(rsa+`,"protocols":["TLSv1.2","TLSv1.3"]`, "no cipher for TLSv1.3"),
		bad(rsa+`,"protocols":["TLSv1.1"]`, "no cipher for TLSv1.1"),
		bad(rsa+`,"cipherSuiteName":"oci-tls-13-recommended-ssl-cipher-suite-v1"`, "no cipher for TLSv1.2"),
		bad(rsa+`,"cipherSuiteName":"oci-customized-ssl-cipher-suite"`, "does not exist"),
		bad(rsa+`,"verifyDepth":-1`, "verifyDepth"),
		bad(rsa+`,"serverOrderPreference":"YES"`, "serverOrderPreference"),
		listener("HTTP", 1, `,"sslConfiguration":{"certificateName":"rsa","verifyPeerCertificate":true}`, "needs a caCertificate"),
		listener("HTTP2", 1, "", "HTTP2 needs an sslConfiguration"),
		listener("GRPC", 1, "", "GRPC needs an sslConfiguration"),
		listener("HTTP2", 1, ssl(rsa), "oci-default-http2"),
		listener("GRPC", 1, ssl(rsa), "oci-default-http2"),
		listener("HTTP", trafficPort, "", "both or neither"),
		listener("HTTP2", trafficPort, ssl(rsa+forHTTP2), "the same protocol"),
		listener("HTTP", trafficPort, ssl(rsa+`,"protocols":["TLSv1.3"],"cipherSuiteName":"oci-tls-12-13-wider-ssl-cipher-suite-v1"`),
			"the same sslConfiguration.protocols"),
		badSet(ssl(""), "needs certificateName, certificateIds or trusted"),
		badSet(`,"sslConfiguration":{"certificateName":"rsa"}`, "needs a caCertificate"),
		badSet(ssl(`,"trustedCertificateAuthorityIds":["ocid1.cabundle.oc1..absent"]`), "does not exist"),
		badSet(ssl(rsa+`,"protocols":["TLSv1.3"]`), "no cipher for TLSv1.3"),
		refusalCase{"DELETE ~/certificates/rsa", "", apierror.Conflict, "in use by listener"},
		refusalCase{"DELETE ~/certificates/ca", "", apierror.Conflict, "in use by backend set"},
	)
}

func TestVersion3CipherSuites(t *testing.T) {
	const (
		aes12, chacha12 = "TLS 1.2 TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS 1.2 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"
		tls12, tls13    = "TLSv1.2", "TLSv1.3"
	)
	c, root := newTLSCloud(t)
	offering := func(cipher uint16) string {
		settings := root.trusted("a.test")
		settings.MaxVersion, settings.CipherSuites = tls.VersionTLS12, []uint16{cipher}
		return handshake(c.address(), settings)
	}
	for _, test := range []struct {
		prefix            string
		protocols         []string
		aes, chacha, best string
	}{
		{"oci-tls-12-", []string{tls12}, aes12, chacha12, "TLS 1.2"},
		{"oci-fips-tls-12-", []string{tls12}, aes12, failed, "TLS 1.2"},
		{"oci-tls-13-", []string{tls13}, failed, failed, "TLS 1.3"},
		{"oci-fips-tls-13-", []string{tls13}, failed, failed, "TLS 1.3"},
		{"oci-tls-12-13-", []string{tls12, tls13}, aes12, chacha12, "TLS 1.3"},
	} {
		c.setListener("HTTP", withCertificate("ecdsa", test.prefix+"ssl-cipher-suite-v3", test.protocols...))
		wantEqual(t, test.prefix+" with AES", offering(tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256), test.aes)
		wantEqual(t, test.prefix+" with ChaCha20", offering(tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256), test.chacha)
		wantEqual(t, test.prefix+" at best", strings.HasPrefix(handshake(c.address(), root.trusted("a.test")), test.best), true)
	}
	with := func(suite, protocol string) string {
		return listenerJSON("l", 1, `,"sslConfiguration":`+asJSON(withCertificate("ecdsa", suite, protocol)))
	}
	c.wantRefusals([]refusalCase{
		{"POST ~/listeners", with("oci-tls-12-ssl-cipher-suite-v2", tls12), apierror.Invalid, "does not exist"},
		{"POST ~/listeners", with("oci-tls-12-ssl-cipher-suite-v3", "TLSv1.1"), apierror.Invalid, "no cipher for TLSv1.1"},
	}...)
}
