package sandboxtest

import (
	"crypto/tls"
	"fmt"
	"net"
)

// AnswerHealthChecks accepts connections on a port of each address in network.StandInRange, until the listener is closed.
// With a config it also answers those that start TLS.
func AnswerHealthChecks(port int, config *tls.Config) (net.Listener, error) {
	listener, err := net.Listen("tcp4", fmt.Sprintf(":%d", port))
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
