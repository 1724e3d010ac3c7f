package config

import (
	"cmp"
	"slices"
	"time"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

// NewLeafCertificate returns an imported certificate as GET does, but for its identity and state, or the reason that OCI refuses it.
func NewLeafCertificate(details certs.CreateCertificateDetails, creator string, created time.Time) (certs.Certificate, error) {
	certificate := certs.Certificate{
		Name: details.Name, CompartmentId: details.CompartmentId, Description: details.Description, ConfigType: certs.CertificateConfigTypeImported,
		FreeformTags: sentOr(details.FreeformTags, map[string]string{}), DefinedTags: withDefaultTags(details.DefinedTags, creator, created),
	}
	imported, isImported := details.CertificateConfig.(certs.CreateCertificateByImportingConfigDetails)
	return certificate, cmp.Or(
		notEmulatedIf(!isImported, "certificates that are not imported"),
		notEmulatedIf(imported.PrivateKeyPemPassphrase != nil, "importing an encrypted key"),
		require(valueOf(imported.CertChainPem) != "", "certChainPem must not be empty"),
		require(caBundleName.MatchString(*details.Name), "name must match %s", caBundleName),
		requireOCIDs("compartmentId", *details.CompartmentId),
		checkFreeformTags(certificate.FreeformTags),
		checkDefinedTags(certificate.DefinedTags),
	)
}

// UsesLeafCertificate reports whether anything names that certificate of the Certificates service.
func (c *Config) UsesLeafCertificate(id string) bool {
	return len(c.describeWhereTLS(func(ssl *sdk.SslConfiguration) bool { return slices.Contains(ssl.CertificateIds, id) })) > 0
}
