// Package signature verifies OCI request signatures.
package signature

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/oci/iam"
)

const (
	maxClockSkew  = 5 * time.Minute
	requestTarget = "(request-target)"
)

// Identity is a key and the name of whoever holds its private half.
type Identity struct {
	Key    *rsa.PublicKey
	Caller string
	// Type is that of a user by default.
	Type iam.PrincipalType
	// Expires is zero for a key that lasts until it is revoked.
	Expires time.Time
	revoked bool
}

// Keys resolves the keyId of a signature.
type Keys interface {
	Identify(keyID string) (Identity, error)
}

// Verify says what is wrong with the signature. It names the caller whenever it knows the key, even so.
func Verify(r *http.Request, body []byte, keys Keys, now time.Time) (caller string, err error) {
	return verify(r, body, keys, now, []string{requestTarget, "host"})
}

// VerifyWithoutHost is for the federation endpoint, where the SDK does not sign the host.
func VerifyWithoutHost(r *http.Request, body []byte, keys Keys, now time.Time) (caller string, err error) {
	return verify(r, body, keys, now, []string{requestTarget})
}

func verify(r *http.Request, body []byte, keys Keys, now time.Time, required []string) (caller string, err error) {
	signed, err := parseAuthorization(r.Header.Get("Authorization"))
	if err != nil {
		return "", err
	}
	identity, err := keys.Identify(signed.keyID)
	if err != nil {
		return "", err
	}
	err = errors.Join(identity.checkInForce(now), checkCoverage(r, signed.headers, required), checkDate(r, now), checkDigest(r, body))
	if err != nil {
		return identity.Caller, err
	}
	digest := sha256.Sum256([]byte(signingString(r, signed.headers)))
	if rsa.VerifyPKCS1v15(identity.Key, crypto.SHA256, digest[:], signed.signature) != nil {
		return identity.Caller, errors.New("the signature does not match the request")
	}
	return identity.Caller, nil
}

type authorization struct {
	keyID     string
	headers   []string
	signature []byte
}

var parameterSyntax = regexp.MustCompile(`^\s*(\w+)="([^"]*)"$`)

func parseAuthorization(header string) (authorization, error) {
	list, found := strings.CutPrefix(header, "Signature ")
	if !found {
		return authorization{}, errors.New("the Authorization header holds no Signature")
	}
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(list, ",") {
		match := parameterSyntax.FindStringSubmatch(parameter)
		if match == nil {
			return authorization{}, errors.New("the Authorization header is malformed")
		}
		parameters[match[1]] = match[2]
	}
	if parameters["version"] != "1" || parameters["algorithm"] != "rsa-sha256" {
		return authorization{}, errors.New(`a signature needs version="1" and algorithm="rsa-sha256"`)
	}
	signature, err := base64.StdEncoding.DecodeString(parameters["signature"])
	if err != nil {
		return authorization{}, errors.New("the signature is not base64")
	}
	return authorization{parameters["keyId"], strings.Fields(strings.ToLower(parameters["headers"])), signature}, nil
}

func checkCoverage(r *http.Request, signedHeaders, required []string) error {
	required = append([]string{dateHeader(r)}, required...)
	if signsBody(r) {
		required = append(required, "content-length", "content-type", "x-content-sha256")
	}
	for _, name := range required {
		if !slices.Contains(signedHeaders, name) || signedValue(r, name) == "" {
			return fmt.Errorf("%s must be sent and signed", name)
		}
	}
	return nil
}

func checkDate(r *http.Request, now time.Time) error {
	sent, err := time.Parse(http.TimeFormat, r.Header.Get(dateHeader(r)))
	if err != nil {
		return errors.New("the date is not an HTTP date in GMT")
	}
	if now.Sub(sent).Abs() > maxClockSkew {
		return fmt.Errorf("the date is more than %s from the server's clock", maxClockSkew)
	}
	return nil
}

func checkDigest(r *http.Request, body []byte) error {
	digest := sha256.Sum256(body)
	if signsBody(r) && r.Header.Get("x-content-sha256") != base64.StdEncoding.EncodeToString(digest[:]) {
		return errors.New("x-content-sha256 does not match the body")
	}
	return nil
}

func signsBody(r *http.Request) bool {
	return r.Method == http.MethodPost || r.Method == http.MethodPut || r.Method == http.MethodPatch
}

func dateHeader(r *http.Request) string {
	if r.Header.Get("x-date") != "" {
		return "x-date"
	}
	return "date"
}

func signingString(r *http.Request, signedHeaders []string) string {
	lines := make([]string, len(signedHeaders))
	for i, name := range signedHeaders {
		lines[i] = name + ": " + signedValue(r, name)
	}
	return strings.Join(lines, "\n")
}

func signedValue(r *http.Request, name string) string {
	switch name {
	case requestTarget:
		return strings.ToLower(r.Method) + " " + r.URL.RequestURI()
	case "host":
		return r.Host
	default:
		return r.Header.Get(name)
	}
}
