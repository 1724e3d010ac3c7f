package identity

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"troupe/test/sandbox/oci/signature"
)

// Token is a security token that has been handed out.
type Token struct {
	Text    string    `json:"text"`
	Expires time.Time `json:"expires"`
	// SessionKey is the fingerprint of the key that must sign with it.
	SessionKey string `json:"sessionKey"`
}

// Tokens lists the caller's, oldest first.
func (s *Service) Tokens(caller string) []Token {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.tokens[caller])
}

// grant returns a security token that is good together with the session key.
func (s *Service) grant(to principal, sessionKey *rsa.PublicKey) string {
	now := time.Now().Truncate(time.Second) // A JWT has whole seconds.
	token := Token{Expires: now.Add(to.tokenLifetime), SessionKey: fingerprintOf(sessionKey)}
	token.Text = newJWT(to.id(), now, token.Expires)
	s.keyring.Add(signature.TokenPrefix+token.Text, signature.Identity{Key: sessionKey, Caller: to.caller, Type: to.principalType, Expires: token.Expires})

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tokens[to.caller] = append(s.tokens[to.caller], token)
	return token.Text
}

// newJWT has random bytes for a signature: a client reads only the claims, and the sandbox remembers what it has issued.
func newJWT(subject string, issued, expires time.Time) string {
	claims := must(json.Marshal(map[string]any{"sub": subject, "iat": issued.Unix(), "exp": expires.Unix(), "res_tenant": Tenancy}))
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims) + "." + encode([]byte(rand.Text()))
}
