package network

import (
	"io"
	"log"
	"net"
)

// Forward joins each connection that the listener accepts to the address that target gives at that moment.
func Forward(listener net.Listener, target func() (string, error)) {
	ForwardWith(listener, func(net.Conn) (net.Conn, error) {
		address, err := target()
		if err != nil {
			return nil, err
		}
		return net.Dial("tcp", address)
	})
}

// ForwardWith joins each connection that the listener accepts to the one that dial makes for it.
func ForwardWith(listener net.Listener, dial func(client net.Conn) (net.Conn, error)) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := dial(client)
			if err != nil {
				log.Printf("forwarding from %s: %v", listener.Addr(), err)
				return
			}
			join(client, server)
		}()
	}
}

// To is a Forward target that never changes.
func To(address string) func() (string, error) {
	return func() (string, error) { return address, nil }
}

// Splice copies both ways between client and a new connection to address, until that end closes.
func Splice(client io.ReadWriter, address string) error {
	server, err := net.Dial("tcp", address)
	if err == nil {
		join(client, server)
	}
	return err
}

func join(client io.ReadWriter, server net.Conn) {
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server)
}
