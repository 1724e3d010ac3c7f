package config

import (
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/certificates"
	"troupe/test/sandbox/oci/opposite"
)

// CreateCertificate adds a certificate bundle. Its key is kept apart from what reads return.
func (c *Config) CreateCertificate(details sdk.CreateCertificateDetails) error {
	name := *details.CertificateName
	bundle, err := certificates.ParseBundle(valueOf(details.PublicCertificate), valueOf(details.PrivateKey),
		valueOf(details.Passphrase), valueOf(details.CaCertificate))
	if err != nil {
		return apierror.Invalid.Errorf("certificate %q: %v", name, err)
	}
	c.bundles[name] = bundle
	return certificateKind.add(c.Certificates, name, convert[sdk.Certificate](details))
}

// DeleteCertificate removes a certificate bundle that no listener or backend set uses.
func (c *Config) DeleteCertificate(name string) error {
	delete(c.bundles, name)
	users := c.describeWhereTLS(func(ssl *sdk.SslConfiguration) bool { return valueOf(ssl.CertificateName) == name })
	return certificateKind.remove(c.Certificates, name, users)
}

// checkCertificate has nothing to do: a bundle is checked as it is parsed, and never changes.
func checkCertificate(sdk.Certificate) error { return nil }

func (c *Config) objectToCAOnlyBundles() (objections []string) {
	if !c.Opposites.On(opposite.CAOnlyBundleRefused) {
		return nil
	}
	isCAOnly := func(certificate sdk.Certificate) bool { return !isSet(certificate.PublicCertificate) }
	for _, certificate := range certificateKind.describeWhere(c.Certificates, isCAOnly) {
		objections = append(objections, certificate+": publicCertificate is required")
	}
	return objections
}
