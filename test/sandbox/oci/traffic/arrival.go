package traffic

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
)

// arrival is a connection to an HTTP port. If the port turns to TCP, the connection's handshake and
// first request count as in flight, and finish under the listeners that accepted it.
type arrival struct {
	*net.TCPConn
	acceptedBy portListeners
	hasAsked   atomic.Bool
}

type arrivalKey struct{}

func withArrival(ctx context.Context, connection net.Conn) context.Context {
	return context.WithValue(ctx, arrivalKey{}, withoutTLS(connection))
}

func arrivalOf(ctx context.Context) *arrival { return ctx.Value(arrivalKey{}).(*arrival) }

func (a *arrival) listenersForHandshake(current portListeners) portListeners {
	if current.areTCP() {
		return a.acceptedBy
	}
	return current
}

func (a *arrival) listenersForRequest(current portListeners) portListeners {
	if a.hasAsked.Swap(true) {
		return current
	}
	return a.listenersForHandshake(current)
}

func withoutTLS(connection net.Conn) net.Conn {
	if secure, isTLS := connection.(*tls.Conn); isTLS {
		return secure.NetConn()
	}
	return connection
}
