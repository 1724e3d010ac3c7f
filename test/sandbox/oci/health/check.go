// Package health runs a load balancer's health checks, and remembers how they went.
package health

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"time"

	"troupe/test/sandbox/oci/vcn"
)

const maxBodyBytes = 64 << 10

// Outcome is how one check went, in the words of the Load Balancer API.
type Outcome string

// The outcomes.
const (
	OK            Outcome = "OK"
	Unknown       Outcome = "UNKNOWN"
	Offline       Outcome = "OFFLINE"
	ConnectFailed Outcome = "CONNECT_FAILED"
	TimedOut      Outcome = "TIMED_OUT"
	IOError       Outcome = "IO_ERROR"
	WrongStatus   Outcome = "INVALID_STATUS_CODE"
	WrongBody     Outcome = "REGEX_MISMATCH"
)

// Settings is a health checker of either service.
type Settings struct {
	Network           string // "tcp" or "udp".
	Port              int    // 0 is the backend's own.
	Interval, Timeout time.Duration
	Retries           int

	// A check with a Path is by HTTP.
	Path, BodyPattern string
	Status            int
	// Any other sends Request, and expects an answer that starts with Response. Either may be empty.
	Request, Response string

	// TLSFingerprint differs whenever Check.TLS does.
	TLSFingerprint string
}

// Check is what is asked of each backend of a set.
type Check struct {
	Settings
	TLS    *tls.Config // Nil for plain text.
	source vcn.Interface
}

func (c Check) target(backend netip.AddrPort) netip.AddrPort {
	if c.Port == 0 {
		return backend
	}
	return netip.AddrPortFrom(backend.Addr(), uint16(c.Port))
}

func (c Check) run(target netip.AddrPort) Outcome {
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	outcome := c.converse(ctx, target)
	if outcome != OK && ctx.Err() != nil {
		return TimedOut
	}
	return outcome
}

func (c Check) converse(ctx context.Context, target netip.AddrPort) Outcome {
	socket, err := c.source.Dial(ctx, c.Network, target.String())
	if err != nil {
		return ConnectFailed
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	connection := socket
	if c.TLS != nil {
		secure := tls.Client(socket, c.TLS)
		if secure.Handshake() != nil {
			return ConnectFailed
		}
		connection = secure
	}
	if c.Path != "" {
		return c.exchangeHTTP(connection, target)
	}
	return c.exchangeBytes(connection)
}

// exchangeHTTP follows no redirect.
func (c Check) exchangeHTTP(connection net.Conn, target netip.AddrPort) Outcome {
	// If this fails, so does the read.
	_, _ = fmt.Fprintf(connection, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", c.Path, target)
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return IOError
	}
	if response.StatusCode != c.Status {
		return WrongStatus
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err != nil {
		return IOError
	}
	if matches, _ := regexp.Match(c.BodyPattern, body); !matches { // The API has refused one that does not compile.
		return WrongBody
	}
	return OK
}

func (c Check) exchangeBytes(connection net.Conn) Outcome {
	if c.Request != "" {
		if _, err := io.WriteString(connection, c.Request); err != nil {
			return IOError
		}
	}
	answer := make([]byte, len(c.Response))
	if _, err := io.ReadFull(connection, answer); err != nil {
		return IOError
	}
	if !bytes.Equal(answer, []byte(c.Response)) {
		return WrongBody
	}
	return OK
}
