package traffic

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"
)

// flow is a TCP connection, or the datagrams of one client. Its context ends when it has been idle too long.
type flow struct {
	context.Context
	end         context.CancelFunc
	idle        *time.Timer
	idleTimeout time.Duration
}

func newFlow(lifetime context.Context, idleTimeout time.Duration) *flow {
	f := &flow{idleTimeout: idleTimeout}
	f.Context, f.end = context.WithCancel(lifetime)
	f.idle = time.AfterFunc(idleTimeout, f.end)
	context.AfterFunc(f, func() { f.idle.Stop() })
	return f
}

func (f *flow) markActive() { f.idle.Reset(f.idleTimeout) }

// Write discards what it is given. With io.TeeReader, it makes reading count as activity.
func (f *flow) Write(data []byte) (int, error) {
	f.markActive()
	return len(data), nil
}

// splice carries bytes until both sides have finished sending. If either fails, or the flow ends
// first, it resets both.
func (f *flow) splice(client, server net.Conn) {
	stop := context.AfterFunc(f, func() { reset(client); reset(server) })
	sent := make(chan struct{})
	go func() {
		f.pump(server, client)
		close(sent)
	}()
	f.pump(client, server)
	<-sent
	if stop() {
		client.Close()
		server.Close()
	}
}

// pump passes a half-close on, so that the other direction goes on working.
func (f *flow) pump(to, from net.Conn) {
	if _, err := io.Copy(to, io.TeeReader(from, f)); err != nil {
		f.end()
		return
	}
	_ = to.(interface{ CloseWrite() error }).CloseWrite() // If the peer has gone, the other pump finds out.
}

// reset closes with RST, which a peer cannot take for the end of the data.
func reset(connection net.Conn) {
	if secure, isTLS := connection.(*tls.Conn); isTLS {
		connection = secure.NetConn()
	}
	_ = connection.(*net.TCPConn).SetLinger(0) // It fails only if the connection is already closed.
	connection.Close()
}
