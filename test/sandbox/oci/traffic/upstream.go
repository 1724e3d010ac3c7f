package traffic

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/vcn"
)

const (
	connectTimeout      = 3 * time.Second
	backendKeepAlive    = 300 * time.Second
	idleConnsPerBackend = 64
)

// upstream is what a balancer knows of its backends from one configuration to the next.
type upstream struct {
	source     vcn.Interface
	transports map[transportKey]*http.Transport
	inFlight   map[string]*atomic.Int64
	flows      sync.Map // From each *flow to the name of its backend set.
}

// transportKey is equal for the routes that can share connections.
type transportKey struct {
	idleTimeout time.Duration
	http2       bool
	tls         string
}

func newUpstream(source vcn.Interface) *upstream {
	return &upstream{source: source, transports: map[transportKey]*http.Transport{}, inFlight: map[string]*atomic.Int64{}}
}

// transport returns the connections for listeners that wait this long for a backend's handshake.
// They are plain if settings is nil.
func (u *upstream) transport(idleTimeout time.Duration, http2 bool, settings *config.TLS) *http.Transport {
	key := transportKey{idleTimeout: idleTimeout, http2: http2}
	if settings != nil {
		key.tls = fingerprint(*settings)
	}
	if u.transports[key] == nil {
		u.transports[key] = newTransport(u.source, idleTimeout, http2, settings)
	}
	return u.transports[key]
}

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

func dialerFrom(source vcn.Interface) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return source.Dial(ctx, network, address)
	}
}

func newTransport(source vcn.Interface, idleTimeout time.Duration, http2 bool, settings *config.TLS) *http.Transport {
	transport := &http.Transport{
		DialContext:         dialerFrom(source),
		TLSHandshakeTimeout: idleTimeout,
		IdleConnTimeout:     backendKeepAlive,
		MaxIdleConnsPerHost: idleConnsPerBackend,
		DisableCompression:  true, // Or net/http adds an Accept-Encoding of its own.
		Protocols:           new(http.Protocols),
	}
	transport.Protocols.SetHTTP1(!http2)
	transport.Protocols.SetHTTP2(http2)
	transport.Protocols.SetUnencryptedHTTP2(http2 && settings == nil)
	if settings != nil {
		transport.TLSClientConfig = backendTLS(*settings, http2)
	}
	return transport
}

func (u *upstream) requestsInFlight(address string) *atomic.Int64 {
	if u.inFlight[address] == nil {
		u.inFlight[address] = new(atomic.Int64)
	}
	return u.inFlight[address]
}

func (u *upstream) closeIdleConnections() {
	for _, transport := range u.transports {
		transport.CloseIdleConnections()
	}
}
