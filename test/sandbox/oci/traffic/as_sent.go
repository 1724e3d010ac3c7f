package traffic

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"troupe/test/sandbox/oci/condition"
)

// This file keeps net/http from encoding a request's path afresh on its way to a backend.

// urlAsSent aims the request at a backend.
func (r route) urlAsSent(in *http.Request, backendAddress string) *url.URL {
	target := *in.URL
	target.Scheme, target.Host = r.scheme, backendAddress
	switch path := condition.RawPath(in); {
	case path == target.EscapedPath():
	case r.transport.Protocols.HTTP1():
		target.Opaque = path
	default:
		target.Opaque = "//" + in.Host + path // The HTTP/2 client cuts the authority off again.
	}
	return &target
}

// RoundTrip sends a request that urlAsSent has aimed. The HTTP/1 client takes an opaque path that
// starts with two slashes for an authority, and puts the scheme before it. Such a request gets a
// connection of its own, which takes the scheme out again.
func (r route) RoundTrip(out *http.Request) (*http.Response, error) {
	if !r.transport.Protocols.HTTP1() || !strings.HasPrefix(out.URL.Opaque, "//") {
		return r.transport.RoundTrip(out)
	}
	once := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	once.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		connection, err := r.connect(out.Context(), address)
		return &schemeCutter{Conn: connection}, err
	}
	plain := out.Clone(out.Context())
	plain.URL.Scheme = "http" // Any TLS is connect's.
	return once.RoundTrip(plain)
}

// schemeCutter edits the request line, with which the first write begins.
type schemeCutter struct {
	net.Conn
	hasWritten bool
}

func (c *schemeCutter) Write(data []byte) (int, error) {
	if c.hasWritten {
		return c.Conn.Write(data)
	}
	c.hasWritten = true
	if _, err := c.Conn.Write(bytes.Replace(data, []byte(" http://"), []byte(" //"), 1)); err != nil {
		return 0, err
	}
	return len(data), nil
}
