package upgrade

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// proxyRecording has the addresses of the proxy's Pods, and its Secret less the keys.
type proxyRecording struct {
	Addresses    []string          `json:"addresses"`
	Certificates map[string]string `json:"certificates"`
}

type keyPair struct {
	certificate *x509.Certificate
	key         *rsa.PrivateKey
}

func (p keyPair) chain() string { return string(pki.CertificatePEM(p.certificate.Raw)) }

// reissue gives a recorded certificate a new key, and starts its life today. With no signer it signs itself.
func reissue(s *recording.Site, recorded string, signer *keyPair) keyPair {
	block, _ := pem.Decode([]byte(recorded))
	template, err := x509.ParseCertificate(block.Bytes)
	s.Must(err)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	s.Must(err)
	life := template.NotAfter.Sub(template.NotBefore)
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter, template.PublicKey = template.NotBefore.Add(life), key.Public()
	if signer == nil {
		signer = &keyPair{template, key}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, signer.certificate, key.Public(), signer.key)
	s.Must(err)
	certificate, err := x509.ParseCertificate(signed)
	s.Must(err)
	return keyPair{certificate, key}
}

// replayProxy starts new Pods, which find only what the release stored. It returns the authority, and the
// substitutes for the load balancers' recordings.
func replayProxy(s *recording.Site, folder string) (authorityPEM string, substitutes []string) {
	var recorded proxyRecording
	s.Must(yaml.Unmarshal([]byte(s.Read(folder, "proxy.yaml")), &recorded))
	authority := reissue(s, recorded.Certificates["ca.crt"], nil)
	leaf := reissue(s, recorded.Certificates["tls.crt"], &authority)

	Remove(s.Fixture, kube.Secrets, control.Fallback)
	_ = kube.ConfigMaps.In(s.Kube, s.Namespace).Delete(s.Ctx, control.Fallback)
	s.Apply(`{apiVersion: v1, kind: Secret, type: oke-gateway-api.jenyay.io/fallback-tls, metadata: {name: %s}, stringData: %s}`, control.Fallback, s.Encode(map[string]string{
		"ca.crt": authority.chain(), "ca.key": string(pki.KeyPEM(authority.key)),
		"tls.crt": leaf.chain(), "tls.key": string(pki.KeyPEM(leaf.key)),
	}))
	s.Must(kube.Pods.In(s.Kube, s.Namespace).Dynamic.DeleteCollection(s.Ctx,
		metav1.DeleteOptions{GracePeriodSeconds: new(int64)}, metav1.ListOptions{LabelSelector: control.FallbackPods}))
	s.Eventually(func() error {
		return Equal("the proxy's Pods", len(proxyAddresses(s.Fixture)), len(recorded.Addresses))
	})

	inJSON := func(text string) string { return strings.Trim(s.Encode(text), `"`) }
	old := recorded.Certificates["ca.crt"]
	substitutes = []string{inJSON(old), inJSON(authority.chain()), recording.Digest(old), recording.Digest(authority.chain())}
	for index, address := range proxyAddresses(s.Fixture) {
		substitutes = append(substitutes, recording.AddressSubstitutes(recorded.Addresses[index], address)...)
	}
	return authority.chain(), substitutes
}
