package oci_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
)

func TestSignatures(t *testing.T) {
	c := newActiveCloud(t)
	const body = `{"displayName":"one"}`
	usual, ofBody := common.DefaultGenericHeaders(), common.DefaultBodyHeaders()
	sign := func(r *http.Request, headers, bodyHeaders []string) {
		succeed(t, common.RequestSigner(*c.client.ConfigurationProvider(), headers, bodyHeaders).Sign(r))
	}
	signedThen := func(change func(*http.Request)) func(*http.Request) {
		return func(r *http.Request) { sign(r, usual, ofBody); change(r) }
	}
	authorizationWith := func(old, replacement string) func(*http.Request) {
		return signedThen(func(r *http.Request) {
			r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), old, replacement, 1))
		})
	}
	dated := func(header string, skew time.Duration, signed ...string) func(*http.Request) {
		return func(r *http.Request) {
			r.Header.Set("Date", "not used")
			r.Header.Set(header, time.Now().Add(skew).UTC().Format(http.TimeFormat))
			sign(r, signed, ofBody)
		}
	}

	for name, test := range map[string]struct {
		prepare func(*http.Request)
		refusal string
	}{
		"in another order":  {dated("date", 0, "host", "(request-target)", "date"), ""},
		"four minutes old":  {dated("date", -4*time.Minute, usual...), ""},
		"with x-date":       {dated("x-date", 0, "x-date", "(request-target)", "host"), ""},
		"six minutes old":   {dated("date", -6*time.Minute, usual...), "server's clock"},
		"six minutes ahead": {dated("date", 6*time.Minute, usual...), "server's clock"},
		"x-date not signed": {dated("x-date", 0, usual...), "x-date must be"},
		"host not signed":   {dated("date", 0, "date", "(request-target)"), "host must be"},
		"body not signed":   {func(r *http.Request) { sign(r, usual, nil) }, "content-length must be"},
		"no signature":      {func(*http.Request) {}, "no Signature"},
		"unknown key":       {authorizationWith(fingerprint, "cc:dd"), "no API key"},
		"unknown token":     {authorizationWith(keyID, "ST$token"), "token is not known"},
		"other algorithm":   {authorizationWith("rsa-sha256", "rsa-sha1"), "algorithm"},
		"malformed":         {authorizationWith(`version="1"`, "version=1"), "malformed"},
		"query changed":     {signedThen(func(r *http.Request) { r.URL.RawQuery = "a=b" }), "does not match the request"},
		"host changed":      {signedThen(func(r *http.Request) { r.Host = "localhost" }), "does not match the request"},
		"body changed": {signedThen(func(r *http.Request) {
			r.Body = io.NopCloser(strings.NewReader(strings.Replace(body, "one", "two", 1)))
		}), "does not match the body"},
	} {
		request := c.rawRequest("PUT ~", body)
		test.prepare(request)
		wantStatus := http.StatusUnauthorized
		if test.refusal == "" {
			wantStatus = http.StatusNoContent
		}
		if status, reply := send(request); status != wantStatus || !strings.Contains(reply, test.refusal) {
			t.Errorf("%s: got %d %s, want %d %q", name, status, reply, wantStatus, test.refusal)
		}
	}
}

// atConsole sends a request to the unsigned API.
func (c *cloud) atConsole(methodAndPath, body string) (status int) {
	recorder := httptest.NewRecorder()
	c.UnsignedAPI().ServeHTTP(recorder, c.rawRequest(methodAndPath, body))
	return recorder.Code
}
