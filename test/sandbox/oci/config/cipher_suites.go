package config

import (
	"cmp"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/ciphers"
)

// CipherSuite returns one custom cipher suite.
func (c *Config) CipherSuite(name string) (sdk.SslCipherSuite, error) {
	return cipherSuiteKind.get(c.SslCipherSuites, name)
}

// CreateCipherSuite adds a custom cipher suite.
func (c *Config) CreateCipherSuite(details sdk.CreateSslCipherSuiteDetails) error {
	return cmp.Or(
		require(!ciphers.IsReserved(*details.Name), "the cipher suite name %q is reserved", *details.Name),
		cipherSuiteKind.add(c.SslCipherSuites, *details.Name, sdk.SslCipherSuite(details)),
	)
}

// UpdateCipherSuite replaces the ciphers of a custom suite.
func (c *Config) UpdateCipherSuite(name string, details sdk.UpdateSslCipherSuiteDetails) error {
	return cipherSuiteKind.replace(c.SslCipherSuites, name, sdk.SslCipherSuite{Name: &name, Ciphers: details.Ciphers})
}

// DeleteCipherSuite removes a custom suite that no listener or backend set uses.
func (c *Config) DeleteCipherSuite(name string) error {
	users := c.describeWhereTLS(func(ssl *sdk.SslConfiguration) bool { return *ssl.CipherSuiteName == name })
	return cipherSuiteKind.remove(c.SslCipherSuites, name, users)
}

// suiteNamed returns a predefined or a custom suite, or nil.
func (c *Config) suiteNamed(name string) ciphers.Suite {
	if custom, found := c.SslCipherSuites[name]; found {
		return custom.Ciphers
	}
	return ciphers.Predefined(name)
}

func checkCipherSuite(suite sdk.SslCipherSuite) error {
	refusals := []error{require(len(suite.Ciphers) > 0, "a suite needs at least one cipher")}
	for _, cipher := range suite.Ciphers {
		refusals = append(refusals, require(ciphers.IsKnown(cipher), "%q is not a cipher that OCI has", cipher))
	}
	return cmp.Or(cmp.Or(refusals...), requireDistinct("cipher", suite.Ciphers))
}
