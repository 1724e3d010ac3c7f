package main

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
)

const (
	// No DNS server knows a .test name, so a client that ignored the proxy would reach nothing.
	realm     = "oci.test"
	ociHost   = "iaas." + control.Region + "." + realm
	tenancyID = "ocid1.tenancy.oc1..sandbox"
)

// cloud is the emulator as an unmodified OCI client finds it: by its usual name, through an HTTPS proxy.
type cloud struct {
	emulator      *oci.Emulator
	proxyAddress  string
	authorityFile string
}

func (s *sandbox) startCloud(context.Context) error {
	s.cloud = &cloud{
		authorityFile: filepath.Join(s.dir, "oci-ca.crt"),
		emulator: oci.New(oci.Options{
			WriteTime:     s.writeTime,
			PublicRange:   network.PublicRange,
			PrivateRange:  network.PrivateRange,
			ReservedRange: network.ReservedRange,
			Region:        control.Region,
		}),
	}
	authority := pki.NewAuthority("Sandbox OCI")
	endpoint, err := serve(s.cloud.emulator.SignedAPI(), authority.ServerConfig(ociHost))
	if err != nil {
		return err
	}
	if s.cloud.proxyAddress, err = serve(tunnelTo(endpoint), nil); err != nil {
		return err
	}
	return os.WriteFile(s.cloud.authorityFile, authority.PEM(), 0o600)
}

// tunnelTo is an HTTPS proxy that knows one host.
func tunnelTo(endpoint string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != ociHost+":443" {
			log.Printf("the HTTPS proxy refused %s %s", r.Method, r.Host)
			http.Error(w, "the sandbox's proxy serves only CONNECT "+ociHost+":443", http.StatusForbidden)
			return
		}
		client, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		_ = network.Splice(struct {
			io.Reader
			io.Writer
		}{buffered.Reader, client}, endpoint)
	}
}

// addUser gives caller an API key of its own, and returns the environment in which an OCI client uses it.
func (c *cloud) addUser(caller, dir string) ([]string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	publicKey, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	user := "ocid1.user.oc1.." + caller
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% x", md5.Sum(publicKey)), " ", ":")
	c.emulator.AddAPIKey(tenancyID+"/"+user+"/"+fingerprint, &key.PublicKey, caller)

	keyFile, configFile := filepath.Join(dir, "oci-key.pem"), filepath.Join(dir, "oci-config")
	config := fmt.Sprintf("[DEFAULT]\ntenancy=%s\nuser=%s\nfingerprint=%s\nkey_file=%s\nregion=%s\n",
		tenancyID, user, fingerprint, keyFile, control.Region)
	return []string{
		"OCI_CONFIG_FILE=" + configFile,
		"OCI_DEFAULT_REALM=" + realm,
		"OCI_DEFAULT_CERTS_PATH=" + c.authorityFile,
		"HTTPS_PROXY=http://" + c.proxyAddress,
		"NO_PROXY=127.0.0.1",
	}, errors.Join(os.WriteFile(keyFile, pki.KeyPEM(key), 0o600), os.WriteFile(configFile, []byte(config), 0o600))
}
