package node

import (
	"math/rand/v2"
	"net"
	"sync/atomic"

	"troupe/test/sandbox/network"
)

// forwarder joins each connection to one of its targets, chosen at random as kube-proxy does.
type forwarder struct {
	listener net.Listener
	targets  atomic.Pointer[[]string]
	bytes    atomic.Int64
	// keepsSource is externalTrafficPolicy: Local. Otherwise a Pod sees the Node's address.
	keepsSource atomic.Bool
}

func startForwarder(address string, targets []string) (*forwarder, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	f := &forwarder{listener: listener}
	f.targets.Store(&targets)
	go network.ForwardWith(countingListener{listener, &f.bytes}, f.dial)
	return f, nil
}

func (f *forwarder) dial(client net.Conn) (net.Conn, error) {
	source, targets := client.LocalAddr(), *f.targets.Load()
	if f.keepsSource.Load() {
		source = client.RemoteAddr()
	}
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: source.(*net.TCPAddr).IP}}
	return dialer.Dial("tcp", targets[rand.IntN(len(targets))])
}

// countingListener adds up what its clients send.
type countingListener struct {
	net.Listener
	bytes *atomic.Int64
}

func (l countingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return countingConnection{connection, l.bytes}, err
}

type countingConnection struct {
	net.Conn
	bytes *atomic.Int64
}

func (c countingConnection) Read(buffer []byte) (int, error) {
	count, err := c.Conn.Read(buffer)
	c.bytes.Add(int64(count))
	return count, err
}
