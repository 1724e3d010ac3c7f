package traffic

import (
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	connectTimeout      = 3 * time.Second
	backendKeepAlive    = 300 * time.Second
	idleConnsPerBackend = 64
)

// upstream is what a balancer knows of its backends from one configuration to the next.
type upstream struct {
	transports map[time.Duration]*http.Transport
	inFlight   map[string]*atomic.Int64
}

func newUpstream() *upstream {
	return &upstream{map[time.Duration]*http.Transport{}, map[string]*atomic.Int64{}}
}

// transport returns the connections for listeners that wait this long for a backend to answer.
func (u *upstream) transport(idleTimeout time.Duration) *http.Transport {
	if u.transports[idleTimeout] == nil {
		u.transports[idleTimeout] = &http.Transport{
			DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
			ResponseHeaderTimeout: idleTimeout,
			IdleConnTimeout:       backendKeepAlive,
			MaxIdleConnsPerHost:   idleConnsPerBackend,
			DisableCompression:    true, // Or net/http adds an Accept-Encoding of its own.
		}
	}
	return u.transports[idleTimeout]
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

func acceptsConnections(b *backend) bool {
	connection, err := net.DialTimeout("tcp", b.address, connectTimeout)
	if err != nil {
		return false
	}
	connection.Close()
	return true
}
