package traffic

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

var errIdle = errors.New("the idle timeout has passed")

// flow is an HTTP request with its response, a TCP connection, or the datagrams of one client. Its
// context ends, with the cause errIdle, when it has been idle too long.
type flow struct {
	context.Context
	cancel                  context.CancelCauseFunc
	fromClient, fromBackend *idleTimer
}

// newFlow times each direction apart, as a load balancer's listener does.
func newFlow(lifetime context.Context, idleTimeout time.Duration) *flow {
	f := newNetworkFlow(lifetime, idleTimeout)
	f.fromBackend = f.newIdleTimer(idleTimeout)
	return f
}

// newNetworkFlow has one timer, which traffic in either direction restarts.
func newNetworkFlow(lifetime context.Context, idleTimeout time.Duration) *flow {
	f := &flow{}
	f.Context, f.cancel = context.WithCancelCause(lifetime)
	f.fromClient = f.newIdleTimer(idleTimeout)
	f.fromBackend = f.fromClient
	return f
}

func (f *flow) end() { f.cancel(nil) }

type idleTimer struct {
	timer   *time.Timer
	timeout time.Duration
}

func (f *flow) newIdleTimer(timeout time.Duration) *idleTimer {
	timer := time.AfterFunc(timeout, func() { f.cancel(errIdle) })
	context.AfterFunc(f, func() { timer.Stop() })
	return &idleTimer{timer, timeout}
}

func (t *idleTimer) restart() { t.timer.Reset(t.timeout) }

// Write discards what it is given. With io.TeeReader, it makes reading count as activity.
func (t *idleTimer) Write(data []byte) (int, error) {
	t.restart()
	return len(data), nil
}

// splice carries bytes until both sides have finished sending. If either fails, or the flow ends
// first, it resets both.
func (f *flow) splice(client, server net.Conn) {
	stop := context.AfterFunc(f, func() { reset(client); reset(server) })
	sent := make(chan struct{})
	go func() {
		f.pump(server, client, f.fromClient)
		close(sent)
	}()
	f.pump(client, server, f.fromBackend)
	<-sent
	if stop() {
		client.Close()
		server.Close()
	}
}

// pump passes a half-close on, so that the other direction goes on working.
func (f *flow) pump(to, from net.Conn, activity *idleTimer) {
	if _, err := io.Copy(to, io.TeeReader(from, activity)); err != nil {
		f.end()
		return
	}
	_ = to.(interface{ CloseWrite() error }).CloseWrite() // If the peer has gone, the other pump finds out.
}

// reset closes with RST, which a peer cannot take for the end of the data.
func reset(connection net.Conn) {
	connection = withoutTLS(connection)
	_ = connection.(interface{ SetLinger(int) error }).SetLinger(0) // It fails only if the connection is already closed.
	connection.Close()
}
