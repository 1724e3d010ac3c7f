package oci_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

func backendOn(socket net.Listener) sdk.BackendDetails {
	return sdk.BackendDetails{IpAddress: new("127.0.0.1"), Port: new(socket.Addr().(*net.TCPAddr).Port)}
}

// secure is a backend that offers HTTP/2, asks for a client certificate, and answers with what it was given.
func secure(t *testing.T, leaf *party) sdk.BackendDetails {
	return serveTLS(t, leaf, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s, %s, SNI %q, %d certificates", r.Proto, tls.VersionName(r.TLS.Version), r.TLS.ServerName, len(r.TLS.PeerCertificates))
	})
}

func serveTLS(t *testing.T, leaf *party, handler http.HandlerFunc) sdk.BackendDetails {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: leaf.keyPairs(), ClientAuth: tls.RequestClientCert, NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return backendOn(server.Listener)
}

// setBackendTLS replaces the set "default".
func (c *cloud) setBackendTLS(ssl *sdk.SslConfigurationDetails, backends ...sdk.BackendDetails) {
	must(c.client.UpdateBackendSet(c.t.Context(), sdk.UpdateBackendSetRequest{
		LoadBalancerId: c.id, BackendSetName: new("default"), UpdateBackendSetDetails: sdk.UpdateBackendSetDetails{
			Policy: new("ROUND_ROBIN"), HealthChecker: tcpCheck, Backends: append([]sdk.BackendDetails{}, backends...), SslConfiguration: ssl,
		},
	}))
}

func TestBackendTLS(t *testing.T) {
	c, root := newTLSCloud(t)
	middle := root.intermediate("middle")
	c.addAuthorities("several", newRoot("another").pem()+root.pem())
	c.addAuthorities("wrong", newRoot("wrong").pem())
	c.addAuthorities("rootless", middle.pem())
	near, distant, ecdsa := secure(t, root.rsaLeaf("any.name")), secure(t, middle.rsaLeaf("b")), secure(t, root.ecdsaLeaf("b"))
	type ssl = sdk.SslConfigurationDetails
	const ok = `HTTP/1.1, TLS 1.2, SNI "", 0 certificates`
	// In order, so that each refusal follows a success that has left a connection open.
	for _, test := range []struct {
		name    string
		ssl     *ssl
		backend sdk.BackendDetails
		want    string
	}{
		{"one of several authorities", &ssl{CertificateName: new("several")}, near, ok},
		{"the wrong authority", &ssl{CertificateName: new("wrong")}, near, "502"},
		{"unverified", withCertificate("wrong", rsaOnlySuite), near, ok},
		{"a bundle with a key", withCertificate("rsa", rsaOnlySuite), near, ok},
		{"a CA bundle", &ssl{TrustedCertificateAuthorityIds: []string{must(c.AddCABundle(compartment, root.pem()))}}, near, ok},
		{"within the depth", &ssl{CertificateName: new("several"), VerifyDepth: new(2)}, distant, ok},
		{"past the depth", &ssl{CertificateName: new("several")}, distant, "502"},
		{"an intermediate alone", &ssl{CertificateName: new("rootless"), VerifyDepth: new(2)}, distant, "502"},
		{"ECDSA", withCertificate("several", modernSuite), ecdsa, ok},
		{"ECDSA with the default suite", withCertificate("several", rsaOnlySuite), ecdsa, "502"},
		{"TLS 1.3", withCertificate("several", "oci-tls-13-recommended-ssl-cipher-suite-v1", "TLSv1.3"), ecdsa,
			`HTTP/1.1, TLS 1.3, SNI "", 0 certificates`},
		{"a plain backend", withCertificate("several", modernSuite), named(t, "plain"), "502"},
		{"left out of a PUT", nil, near, "400"},
	} {
		c.setBackendTLS(test.ssl, test.backend)
		wantEqual(t, test.name, visit(c.address(), "a.test", "/"), test.want)
	}
}

func TestBackendSetTakesACertificateNameOrCABundlesButNotBoth(t *testing.T) {
	c, root := newTLSCloud(t)
	ssl := sdk.SslConfigurationDetails{
		CertificateName: new("rsa"), TrustedCertificateAuthorityIds: []string{must(c.AddCABundle(compartment, root.pem()))},
	}
	c.wantRefusals(refusalCase{"POST ~/backendSets", setJSON("s", `,"sslConfiguration":`+asJSON(ssl)), apierror.Invalid, "cannot go with"})
}

// keyless holds a certificate and its authority, but no private key.
func keyless(name string, root *party) sdk.CreateCertificateDetails {
	return sdk.CreateCertificateDetails{CertificateName: &name, PublicCertificate: new(root.pem()), CaCertificate: new(root.pem())}
}

func TestBundleWithNoKeyVerifiesBackendsAndServesNoListener(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addCertificate(keyless("keyless", root))
	ssl := &sdk.SslConfigurationDetails{CertificateName: new("keyless")}
	c.setBackendTLS(ssl, serveTLS(t, root.rsaLeaf("b"), echoTarget))
	wantEqual(t, "a trusted backend", visit(c.address(), "", "/"), "/")
	c.setBackendTLS(ssl, serveTLS(t, newRoot("another").rsaLeaf("b"), echoTarget))
	wantEqual(t, "an untrusted backend", visit(c.address(), "", "/"), "502")
	c.wantRefusals(refusalCase{"POST ~/listeners", listenerJSON("l", 1, `,"sslConfiguration":`+asJSON(ssl)), apierror.Invalid, "no private key"})
}
