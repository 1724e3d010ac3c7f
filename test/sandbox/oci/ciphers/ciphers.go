// Package ciphers knows OCI's names for TLS versions, ciphers and cipher suites.
package ciphers

import (
	"crypto/tls"
	"slices"
	"strings"
)

const (
	// DefaultSuite has no cipher for an ECDSA certificate.
	DefaultSuite = "oci-default-ssl-cipher-suite-v1"
	widestSuite  = "oci-wider-compatible-ssl-cipher-suite-v1"
)

// Versions holds the values that a list of protocols may have.
var Versions = map[string]uint16{
	"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13,
}

// Suite lists ciphers by OpenSSL's names.
type Suite []string

// Predefined returns one of Oracle's suites, or nil.
func Predefined(name string) Suite { return predefined[name] }

// IsReserved reports whether the name is barred to a custom suite.
func IsReserved(name string) bool {
	return predefined[name] != nil || name == "oci-customized-ssl-cipher-suite"
}

// IsForHTTP2 reports whether the name is that of a suite that HTTP2 and GRPC listeners take.
func IsForHTTP2(name string) bool {
	return predefined[name] != nil && strings.HasPrefix(name, "oci-default-http2-")
}

// IsKnown reports whether a custom suite may hold the cipher.
func IsKnown(cipher string) bool {
	return slices.Contains(predefined[widestSuite], cipher) || slices.Contains(tls13Ciphers, cipher)
}

var tls13Ciphers = []string{
	"TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256",
	"TLS_AES_128_CCM_SHA256", "TLS_AES_128_CCM_8_SHA256",
}

// Serves reports whether some cipher of the suite works with the version.
func (s Suite) Serves(version uint16) bool {
	return slices.ContainsFunc(s, func(cipher string) bool {
		switch {
		case slices.Contains(tls13Ciphers, cipher):
			return version == tls.VersionTLS13
		case strings.HasSuffix(cipher, "SHA256"), strings.HasSuffix(cipher, "SHA384"), slices.Contains(tls12Version3, cipher):
			return version == tls.VersionTLS12
		default:
			return version <= tls.VersionTLS12
		}
	})
}

// IDs returns those of the suite's ciphers that Go has. It is never nil, which crypto/tls reads as "any".
func (s Suite) IDs() []uint16 {
	ids := []uint16{}
	for _, cipher := range s {
		if id, found := implemented[cipher]; found {
			ids = append(ids, id)
		}
	}
	return ids
}

var implemented = map[string]uint16{
	"TLS_AES_128_GCM_SHA256":        tls.TLS_AES_128_GCM_SHA256,
	"TLS_AES_256_GCM_SHA384":        tls.TLS_AES_256_GCM_SHA384,
	"TLS_CHACHA20_POLY1305_SHA256":  tls.TLS_CHACHA20_POLY1305_SHA256,
	"ECDHE-ECDSA-AES128-GCM-SHA256": tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
	"ECDHE-ECDSA-AES256-GCM-SHA384": tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
	"ECDHE-ECDSA-AES128-SHA256":     tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256,
	"ECDHE-ECDSA-AES128-SHA":        tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA,
	"ECDHE-ECDSA-AES256-SHA":        tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA,
	"ECDHE-RSA-AES128-GCM-SHA256":   tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
	"ECDHE-RSA-AES256-GCM-SHA384":   tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
	"ECDHE-RSA-AES128-SHA256":       tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256,
	"ECDHE-RSA-AES128-SHA":          tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA,
	"ECDHE-RSA-AES256-SHA":          tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,
	"ECDHE-ECDSA-CHACHA20-POLY1305": tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
	"ECDHE-RSA-CHACHA20-POLY1305":   tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
	"AES128-GCM-SHA256":             tls.TLS_RSA_WITH_AES_128_GCM_SHA256,
	"AES256-GCM-SHA384":             tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
	"AES128-SHA256":                 tls.TLS_RSA_WITH_AES_128_CBC_SHA256,
	"AES128-SHA":                    tls.TLS_RSA_WITH_AES_128_CBC_SHA,
	"AES256-SHA":                    tls.TLS_RSA_WITH_AES_256_CBC_SHA,
}
