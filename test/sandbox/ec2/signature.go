package ec2

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const (
	// Visitor is whoever has no replica's key. Like someone at AWS's console, a visitor is not
	// checked, throttled or shown old data, and meets no faults.
	Visitor = "console"
	// DefaultRegion serves unsigned requests.
	DefaultRegion = "us-east-1"

	replicaKeyPrefix = "troupe-"
	secretKey        = "sandbox"
	allowedSkew      = 15 * time.Minute
)

// Environment leads an AWS client to the layer. The access key is the caller's name.
func Environment(endpoint, caller string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint,
		"AWS_ACCESS_KEY_ID=" + caller,
		"AWS_SECRET_ACCESS_KEY=" + secretKey,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

var authorization = regexp.MustCompile(
	`^AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([a-z0-9-]+)/(ec2|sts)/aws4_request, ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

func authenticate(r *http.Request, body []byte) (caller, region string, err error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return Visitor, DefaultRegion, nil
	}
	parts := authorization.FindStringSubmatch(header)
	if parts == nil {
		return "", "", authFailure("the Authorization header is not SigV4 for the service ec2 or sts")
	}
	key, region, service, signedHeaders, signature := parts[1], parts[2], parts[3], parts[4], parts[5]
	if !strings.HasPrefix(key, replicaKeyPrefix) {
		return Visitor, region, nil
	}
	signedAt, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err != nil {
		return key, region, authFailure("X-Amz-Date is missing or malformed")
	}
	if time.Since(signedAt).Abs() > allowedSkew {
		return key, region, refuse("RequestExpired", "Request has expired.")
	}
	again := signedPartOf(r, strings.Split(signedHeaders, ";"))
	if err := sign(again, body, key, service, region, signedAt); err != nil {
		return key, region, err
	}
	if !strings.HasSuffix(again.Header.Get("Authorization"), "Signature="+signature) {
		return key, region, authFailure("the signature differs from the SDK's")
	}
	return key, region, nil
}

// signedPartOf leaves out the other headers, since the SDK signs all that it finds.
func signedPartOf(r *http.Request, names []string) *http.Request {
	address := *r.URL
	part := &http.Request{Method: r.Method, URL: &address, Host: r.Host, Header: http.Header{}}
	for _, name := range names {
		switch name {
		case "host":
		case "content-length":
			part.ContentLength = r.ContentLength
		default:
			part.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
	}
	return part
}

func sign(r *http.Request, body []byte, key, service, region string, at time.Time) error {
	hash := sha256.Sum256(body)
	credentials := aws.Credentials{AccessKeyID: key, SecretAccessKey: secretKey}
	return v4.NewSigner().SignHTTP(r.Context(), credentials, r, hex.EncodeToString(hash[:]), service, region, at)
}

func signedRequest(endpoint, key, region, form string) (*http.Request, error) {
	r, err := http.NewRequest(http.MethodPost, endpoint, bytes.NewBufferString(form))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r, sign(r, []byte(form), key, "ec2", region, time.Now())
}

func authFailure(why string) error {
	return &Error{http.StatusUnauthorized, "AuthFailure", fmt.Sprint("AWS was not able to validate the provided access credentials: ", why)}
}
