package identity

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
)

const keyBits = 2048

func newKey() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, keyBits)) }

func parseSessionKey(der []byte) (*rsa.PublicKey, error) {
	parsed, _ := x509.ParsePKIXPublicKey(der)
	key, isRSA := parsed.(*rsa.PublicKey)
	if !isRSA || key.N.BitLen() < keyBits {
		return nil, errors.New("the session key must be a PKIX RSA key of at least 2048 bits")
	}
	return key, nil
}

func fingerprintOf(key *rsa.PublicKey) string {
	digest := md5.Sum(must(x509.MarshalPKIXPublicKey(key)))
	return withColons(digest[:])
}

func withColons(digest []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% x", digest), " ", ":")
}

// must is for values that this package makes itself: an error there is a bug.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
