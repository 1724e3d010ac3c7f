// Package signing compares the controller's request signers with those of the official Go SDKs.
package signing

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/youmark/pkcs8"

	"troupe/test/sandbox/pki"
	"troupe/test/sandbox/sandboxtest"
)

const (
	date       = "Thu, 05 Jan 2023 21:31:40 GMT"
	passPhrase = "open-sesame"
	collection = "https://iaas.emu-1.oci.test/20170115/loadBalancers"
)

// None of these is ever sent.
var requests = map[string]struct{ method, url, body string }{
	"get":          {"GET", collection + "/ocid1.loadbalancer.oc1..a", ""},
	"query":        {"GET", collection + "?page=a%2Fb%3D&compartmentId=ocid1.compartment.oc1..c&displayName=two%20words", ""},
	"escaped path": {"GET", collection + "/a/backendSets/s/backends/10.0.0.1%3A80", ""},
	"no path":      {"GET", "https://iaas.emu-1.oci.test", ""},
	"port":         {"GET", "https://iaas.emu-1.oci.test:8443/20170115/loadBalancers", ""},
	"delete":       {"DELETE", collection + "/a", ""},
	"post":         {"POST", collection, `{"displayName":"web"}`},
	"post, empty":  {"POST", collection, ""},
	"post, query":  {"POST", "https://127.0.0.1:8443/20170115/loadBalancers?a=b", "{}"},
	"put":          {"PUT", collection + "/a", "{\"displayName\": \"café ☃\"}\n"},
	"put, empty":   {"PUT", collection + "/a", ""},
	"put, large":   {"PUT", collection + "/a", `"` + strings.Repeat("x", 200_000) + `"`},
}

func TestMain(m *testing.M) { sandboxtest.RunUncached(m) }

func TestSignatureIsByteEqualToTheSDKs(t *testing.T) {
	signer := sandboxtest.Built(t, "oci-sign")
	for format, keyPEM := range keyInEachFormat(t) {
		config := writeConfig(t, keyPEM)
		for name, request := range requests {
			t.Run(format+"/"+name, func(t *testing.T) {
				ours := exec.Command(signer, config, request.method, request.url, date)
				ours.Stdin, ours.Stderr = strings.NewReader(request.body), t.Output()
				got, err := ours.Output()
				must(t, err)
				if want := signWithSDK(t, config, request.method, request.url, request.body) + "\n"; string(got) != want {
					t.Errorf("\n got %s\nwant %s", got, want)
				}
			})
		}
	}
}

func signWithSDK(t *testing.T, config, method, url, body string) string {
	provider, err := common.ConfigurationProviderFromFile(config, "")
	must(t, err)
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Date", date)
	request.Header.Set("Content-Type", "application/json")
	must(t, common.DefaultRequestSigner(provider).Sign(request))
	return request.Header.Get("Authorization")
}

func keyInEachFormat(t *testing.T) map[string][]byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	pkcs1 := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	// Deprecated as weak, but it is what `openssl genrsa -aes128` used to write, so such keys are in use.
	encryptedPKCS1, err := x509.EncryptPEMBlock(rand.Reader, pkcs1.Type, pkcs1.Bytes, []byte(passPhrase), x509.PEMCipherAES128)
	must(t, err)
	encryptedPKCS8, err := pkcs8.MarshalPrivateKey(key, []byte(passPhrase), nil)
	must(t, err)
	return map[string][]byte{
		"PKCS1":           pem.EncodeToMemory(pkcs1),
		"PKCS8":           pki.KeyPEM(key),
		"encrypted PKCS1": pem.EncodeToMemory(encryptedPKCS1),
		"encrypted PKCS8": pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: encryptedPKCS8}),
	}
}

func writeConfig(t *testing.T, keyPEM []byte) string {
	dir := t.TempDir()
	keyFile, configFile := filepath.Join(dir, "key.pem"), filepath.Join(dir, "config")
	config := `[DEFAULT]
tenancy=ocid1.tenancy.oc1..t
user=ocid1.user.oc1..u
fingerprint=20:3b:97:13:55:1c:5b:0d:d3:37:d8:50:4e:c5:3a:34
region=emu-1
key_file=` + keyFile + "\n"
	if strings.Contains(string(keyPEM), "ENCRYPTED") {
		config += "pass_phrase=" + passPhrase + "\n"
	}
	must(t, os.WriteFile(keyFile, keyPEM, 0o600))
	must(t, os.WriteFile(configFile, []byte(config), 0o600))
	return configFile
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
