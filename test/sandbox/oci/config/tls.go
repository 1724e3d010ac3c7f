package config

import (
	"cmp"
	"crypto/tls"
	"math"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/certificates"
	"troupe/test/sandbox/oci/ciphers"
)

// TLS is the sslConfiguration of a listener or a backend set, with its names looked up.
type TLS struct {
	Versions    []uint16 // Ascending.
	Ciphers     []uint16
	Resumption  bool
	VerifyPeer  bool
	VerifyDepth int
	Authorities certificates.Authorities
	// KeyPair is a function because the Certificates service rotates a certificate in place.
	KeyPair func() *tls.Certificate
}

// TLSOf resolves a stored sslConfiguration.
func (c *Config) TLSOf(ssl *sdk.SslConfiguration) TLS {
	bundle := c.bundles[valueOf(ssl.CertificateName)]
	resolved := TLS{
		Versions:    versionsOf(ssl),
		Ciphers:     c.suiteNamed(*ssl.CipherSuiteName).IDs(),
		Resumption:  *ssl.HasSessionResumption,
		VerifyPeer:  *ssl.VerifyPeerCertificate,
		VerifyDepth: *ssl.VerifyDepth,
		Authorities: bundle.Authorities,
		KeyPair:     func() *tls.Certificate { return bundle.KeyPair },
	}
	for _, id := range ssl.TrustedCertificateAuthorityIds {
		resolved.Authorities = slices.Concat(resolved.Authorities, c.service.CABundle(id))
	}
	if len(ssl.CertificateIds) > 0 {
		resolved.KeyPair = func() *tls.Certificate { return c.service.KeyPair(ssl.CertificateIds[0]) }
	}
	return resolved
}

func versionsOf(ssl *sdk.SslConfiguration) []uint16 {
	var versions []uint16
	for _, protocol := range ssl.Protocols {
		versions = append(versions, ciphers.Versions[protocol])
	}
	slices.Sort(versions)
	return versions
}

func withTLSDefaults(sent *sdk.SslConfiguration, verifiesPeer bool) *sdk.SslConfiguration {
	if sent == nil {
		return nil
	}
	ssl := *sent
	setDefault(&ssl.VerifyPeerCertificate, verifiesPeer)
	setDefault(&ssl.VerifyDepth, 1)
	setDefault(&ssl.HasSessionResumption, false)
	setDefault(&ssl.CipherSuiteName, ciphers.DefaultSuite)
	ssl.ServerOrderPreference = cmp.Or(ssl.ServerOrderPreference, sdk.SslConfigurationServerOrderPreferenceEnabled)
	ssl.CertificateIds = append([]string{}, ssl.CertificateIds...)
	ssl.TrustedCertificateAuthorityIds = append([]string{}, ssl.TrustedCertificateAuthorityIds...)
	if len(ssl.Protocols) == 0 {
		ssl.Protocols = []string{"TLSv1.2"}
	}
	return &ssl
}

// describeWhereTLS names the listeners and backend sets whose sslConfiguration passes the test.
func (c *Config) describeWhereTLS(test func(*sdk.SslConfiguration) bool) []string {
	passes := func(ssl *sdk.SslConfiguration) bool { return ssl != nil && test(ssl) }
	return slices.Concat(
		listenerKind.describeWhere(c.Listeners, func(l sdk.Listener) bool { return passes(l.SslConfiguration) }),
		backendSetKind.describeWhere(c.BackendSets, func(s sdk.BackendSet) bool { return passes(s.SslConfiguration) }),
	)
}

func (c *Config) checkListenerTLS(listener sdk.Listener) error {
	ssl, protocol := listener.SslConfiguration, *listener.Protocol
	isHTTP2 := protocol == HTTP2 || protocol == GRPC
	if ssl == nil {
		return require(!isHTTP2, "the protocol %s needs an sslConfiguration", protocol)
	}
	return cmp.Or(
		require(ssl.CertificateName != nil || len(ssl.CertificateIds) > 0,
			"sslConfiguration needs certificateName or certificateIds"),
		c.checkTLS(ssl),
		require(c.TLSOf(ssl).KeyPair() != nil, "certificate %q has no private key", valueOf(ssl.CertificateName)),
		require(!isHTTP2 || ciphers.IsForHTTP2(*ssl.CipherSuiteName),
			"the protocol %s needs an oci-default-http2 cipher suite, not %q", protocol, *ssl.CipherSuiteName),
	)
}

func (c *Config) checkBackendTLS(ssl *sdk.SslConfiguration) error {
	if ssl == nil {
		return nil
	}
	return cmp.Or(
		require(ssl.CertificateName != nil || len(ssl.CertificateIds)+len(ssl.TrustedCertificateAuthorityIds) > 0,
			"sslConfiguration needs certificateName, certificateIds or trustedCertificateAuthorityIds"),
		c.checkTLS(ssl),
	)
}

func (c *Config) checkTLS(ssl *sdk.SslConfiguration) error {
	return cmp.Or(
		c.checkCertificateReferences(ssl),
		c.checkProtocols(ssl),
		requireRange("verifyDepth", *ssl.VerifyDepth, 0, math.MaxInt32),
		requireOneOf("serverOrderPreference", string(ssl.ServerOrderPreference), "ENABLED", "DISABLED"),
		require(!*ssl.VerifyPeerCertificate || len(c.TLSOf(ssl).Authorities) > 0,
			"verifyPeerCertificate, which a backend set has unless it says otherwise, needs a caCertificate or trustedCertificateAuthorityIds"),
	)
}

func (c *Config) checkCertificateReferences(ssl *sdk.SslConfiguration) error {
	if ssl.CertificateName != nil {
		return cmp.Or(
			require(len(ssl.CertificateIds)+len(ssl.TrustedCertificateAuthorityIds) == 0,
				"certificateName cannot go with certificateIds or trustedCertificateAuthorityIds"),
			certificateKind.checkReference(c.Certificates, *ssl.CertificateName),
		)
	}
	refusals := []error{requireRange("the number of certificateIds", len(ssl.CertificateIds), 0, 1)}
	for _, id := range ssl.CertificateIds {
		refusals = append(refusals, require(c.service.KeyPair(id) != nil, "certificate %q does not exist", id))
	}
	for _, id := range ssl.TrustedCertificateAuthorityIds {
		refusals = append(refusals, require(c.service.CABundle(id) != nil, "CA bundle %q does not exist", id))
	}
	return cmp.Or(refusals...)
}

func (c *Config) checkProtocols(ssl *sdk.SslConfiguration) error {
	name := *ssl.CipherSuiteName
	suite := c.suiteNamed(name)
	refusals := []error{
		require(suite != nil, "cipher suite %q does not exist", name),
		requireDistinct("protocol", ssl.Protocols),
	}
	for _, protocol := range ssl.Protocols {
		refusals = append(refusals,
			requireOneOf("each of protocols", protocol, sortedKeys(ciphers.Versions)...),
			require(suite.Serves(ciphers.Versions[protocol]), "cipher suite %q has no cipher for %s", name, protocol))
	}
	return cmp.Or(refusals...)
}
