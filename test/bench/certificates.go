package main

import (
	"fmt"

	"troupe/test/sandbox/pki"
)

const tlsSecretManifest = `
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {name: %s}
stringData: {tls.crt: %q, tls.key: %q}`

func issuePEM(from *pki.Authority, host string) (certificate, key string) {
	leaf := from.Issue(host)
	return string(pki.CertificatePEM(leaf.Certificate[0])), string(pki.KeyPEM(leaf.PrivateKey))
}

func tlsSecret(name string, from *pki.Authority, host string) string {
	certificate, key := issuePEM(from, host)
	return fmt.Sprintf(tlsSecretManifest, name, certificate, key)
}
