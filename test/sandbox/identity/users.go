package identity

import (
	"crypto/rsa"
	"fmt"
	"strings"

	"troupe/test/sandbox/oci/signature"
	"troupe/test/sandbox/pki"
)

func (s *Service) issueAPIKey(user principal) Credential {
	key := newKey()
	credential := describeKey(key)
	credential.User = user.id()
	s.keyring.Add(Tenancy+"/"+credential.User+"/"+credential.Fingerprint, signature.Identity{Key: &key.PublicKey, Caller: user.caller})
	return credential
}

// issueSessionToken gives what `oci session authenticate` leaves on disk.
func (s *Service) issueSessionToken(user principal) Credential {
	key := newKey()
	credential := describeKey(key)
	credential.Token = s.grant(user, &key.PublicKey)
	return credential
}

func describeKey(key *rsa.PrivateKey) Credential {
	return Credential{PrivateKey: string(pki.KeyPEM(key)), Fingerprint: fingerprintOf(&key.PublicKey)}
}

// Profile is the section of an OCI config file for an API key or a session token, with any further lines.
func (c Credential) Profile(name, keyFile string, lines ...string) string {
	if c.User != "" {
		lines = append([]string{"user=" + c.User}, lines...)
	}
	return fmt.Sprintf("[%s]\ntenancy=%s\nfingerprint=%s\nkey_file=%s\nregion=%s\n%s\n",
		name, Tenancy, c.Fingerprint, keyFile, c.Region, strings.Join(lines, "\n"))
}
