package sandboxtest

import (
	"crypto/tls"
	"net"
)

// AnswerHealthChecks accepts connections for backends in network.StandInRange, until the listener is closed.
// With a config it also answers those that start TLS.
func AnswerHealthChecks(address string, config *tls.Config) (net.Listener, error) {
	listener, err := net.Listen("tcp4", address)
	if err != nil {
		return nil, err
	}
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() {
				defer connection.Close()
				if config != nil {
					_ = tls.Server(connection, config).Handshake() // A plain check has passed already.
				}
			}()
		}
	}()
	return listener, nil
}
