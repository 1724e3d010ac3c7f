package oci_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/youmark/pkcs8"

	"troupe/test/sandbox/oci/apierror"
)

func (c *cloud) addCertificate(details sdk.CreateCertificateDetails) {
	must(c.client.CreateCertificate(c.t.Context(), sdk.CreateCertificateRequest{LoadBalancerId: c.id, CreateCertificateDetails: details}))
}

func (c *cloud) addAuthorities(name, authorities string) {
	c.addCertificate(sdk.CreateCertificateDetails{CertificateName: &name, CaCertificate: &authorities})
}

func (c *cloud) deleteCertificate(name string) {
	must(c.client.DeleteCertificate(c.t.Context(), sdk.DeleteCertificateRequest{LoadBalancerId: c.id, CertificateName: &name}))
}

func armour(blockType string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}))
}

func asJSON(value any) string { return string(must(json.Marshal(value))) }

func TestCertificatesInEveryKeyFormatKeepTheirSecrets(t *testing.T) {
	const passphrase = `hush"hush`
	c, root := newActiveCloud(t), newRoot("root")
	rsaLeaf, ecdsaLeaf := root.rsaLeaf("a.test"), root.intermediate("middle").ecdsaLeaf("a.test")
	pkcs1 := x509.MarshalPKCS1PrivateKey(privateKey())
	formats := map[string]struct {
		leaf *party
		key  string
	}{
		"rsa-pkcs1":       {rsaLeaf, armour("RSA PRIVATE KEY", pkcs1)},
		"rsa-pkcs8":       {rsaLeaf, rsaLeaf.keyPEM()},
		"ecdsa-sec1":      {ecdsaLeaf, armour("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(ecdsaLeaf.key.(*ecdsa.PrivateKey))))},
		"ecdsa-pkcs8":     {ecdsaLeaf, ecdsaLeaf.keyPEM()},
		"encrypted-pkcs8": {ecdsaLeaf, armour("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(ecdsaLeaf.key, []byte(passphrase), nil)))},
		"encrypted-pkcs1": {rsaLeaf, string(pem.EncodeToMemory(must(
			x509.EncryptPEMBlock(rand.Reader, "RSA PRIVATE KEY", pkcs1, []byte(passphrase), x509.PEMCipherAES128))))},
	}
	for name, format := range formats {
		details := format.leaf.bundle(name)
		details.PrivateKey, details.Passphrase = &format.key, new(passphrase)
		c.addCertificate(details)
		wantEqual(t, name, c.get().Certificates[name], sdk.Certificate{CertificateName: &name, PublicCertificate: details.PublicCertificate})
	}
	c.deleteCertificate("rsa-pkcs1")
	listed := must(c.client.ListCertificates(t.Context(), sdk.ListCertificatesRequest{LoadBalancerId: c.id})).Items
	wantEqual(t, "certificates listed", len(listed), len(formats)-1)

	cutShort := `{"privateKey": "` + strings.ReplaceAll(rsaLeaf.keyPEM(), "\n", `\n`)
	c.wantRefusals(refusalCase{"POST ~/certificates", cutShort, apierror.Unparsable, "not JSON"})
	_, list := c.sendRaw("GET ~/certificates", "")
	for what, text := range map[string]string{"list": list, "load balancer": asJSON(c.LoadBalancers()), "journal": asJSON(c.Writes())} {
		wantEqual(t, "certificates in the "+what, strings.Contains(text, "BEGIN CERTIFICATE"), true)
		wantEqual(t, "secrets in the "+what, strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, "hush"), false)
	}
}

func TestInvalidCertificates(t *testing.T) {
	c, root := newActiveCloud(t), newRoot("root")
	leaf := root.intermediate("middle").ecdsaLeaf("a.test")
	edwards := root.sign("a.test", ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), false)
	encrypted := armour("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(leaf.key, []byte("secret"), nil)))
	c.addCertificate(leaf.bundle("taken"))
	bad := func(certificate, key, authority, reason string) refusalCase {
		body := fmt.Sprintf(`{"certificateName":"c","publicCertificate":%q,"privateKey":%q,"caCertificate":%q}`, certificate, key, authority)
		return refusalCase{"POST ~/certificates", body, apierror.Invalid, reason}
	}
	c.wantRefusals(
		bad("", "", "", "with privateKey, or caCertificate"),
		bad(leaf.pem(), "", "", "with privateKey, or caCertificate"),
		bad("", leaf.keyPEM(), root.pem(), "needs publicCertificate"),
		bad("text", "", root.pem(), "the certificate: it is not valid PEM"),
		bad("text", leaf.keyPEM(), "", "the certificate: it is not valid PEM"),
		bad(leaf.pem()+root.pem()[:100], leaf.keyPEM(), "", "not valid PEM"),
		bad(leaf.pem()+leaf.keyPEM(), leaf.keyPEM(), "", "not a CERTIFICATE"),
		bad(armour("CERTIFICATE", []byte("text")), leaf.keyPEM(), "", "malformed"),
		bad(leaf.pem(), "text", "", "the private key: it is not valid PEM"),
		bad(leaf.pem(), root.keyPEM(), "", "does not match"),
		bad(leaf.pem(), encrypted, "", "passphrase"),
		bad(leaf.pem()+root.pem(), leaf.keyPEM(), "", "number 1 of the chain is not signed by number 2"),
		bad(edwards.pem(), edwards.keyPEM(), "", "RSA or ECDSA"),
		bad("", "", "text", "caCertificate: it is not valid PEM"),
		refusalCase{"POST ~/certificates", asJSON(leaf.bundle("a.b")), apierror.Invalid, "must match"},
		refusalCase{"POST ~/certificates", asJSON(leaf.bundle("taken")), apierror.Conflict, "already exists"},
		refusalCase{"PUT ~/certificates/taken", "{}", apierror.MethodNotAllowed, "PUT"},
		refusalCase{"DELETE ~/certificates/absent", "", apierror.NotFound, "does not exist"},
	)
}

func TestLoadBalancerCreatedWithItsTLSAndRuleSets(t *testing.T) {
	c, root := newCloud(t), newRoot("root")
	details := basicLoadBalancer()
	details.Certificates = map[string]sdk.CertificateDetails{"c": sdk.CertificateDetails(root.ecdsaLeaf("a.test").bundle("c"))}
	details.SslCipherSuites = map[string]sdk.SslCipherSuiteDetails{"s": {Name: new("s"), Ciphers: []string{"ECDHE-ECDSA-AES128-GCM-SHA256"}}}
	details.RuleSets = map[string]sdk.RuleSetDetails{"r": {Items: []sdk.Rule{redirectRule("PREFIX_MATCH", "/", sdk.RedirectUri{})}}}
	details.BackendSets = map[string]sdk.BackendSetDetails{"default": {Policy: new("ROUND_ROBIN"), HealthChecker: tcpCheck}}
	details.Listeners = map[string]sdk.ListenerDetails{"web": {
		DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: new("HTTP"),
		SslConfiguration: withCertificate("c", "s"), RuleSetNames: []string{"r"},
	}}
	c.id = c.create(details)
	wantEqual(t, "answer", visitTLS(c.address(), root.trusted("a.test"), "a.test"), "302")
}
