package traffic

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"

	"troupe/test/sandbox/oci/config"
)

// terminatingSocket decides for each new connection whether it is TLS, as a port can change over.
type terminatingSocket struct {
	net.Listener
	listeners func() portListeners
	bySNI     *tls.Config
}

func newTerminatingSocket(socket net.Listener, listeners func() portListeners) *terminatingSocket {
	s := &terminatingSocket{Listener: socket, listeners: listeners}
	s.bySNI = &tls.Config{GetConfigForClient: s.configFor}
	return s
}

func (s *terminatingSocket) Accept() (net.Conn, error) {
	for {
		connection, err := s.Listener.Accept()
		if err != nil {
			return nil, err
		}
		switch listeners := connection.(*arrival).acceptedBy; {
		case len(listeners) == 0:
			reset(connection) // The port is closing. Served, a client of TLS would be answered in the clear.
		case listeners.useTLS():
			return tls.Server(connection, s.bySNI), nil
		default:
			return connection, nil
		}
	}
}

func (s *terminatingSocket) configFor(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	listeners := hello.Conn.(*arrival).listenersForHandshake(s.listeners())
	if !listeners.useTLS() {
		return nil, errors.New("the port no longer serves TLS")
	}
	chosen := listeners.forHost(hello.ServerName)
	if chosen.refusesHTTP1() && !slices.Contains(hello.SupportedProtos, "h2") {
		return nil, errors.New("the client does not offer HTTP/2")
	}
	return chosen.tls, nil
}

func (listeners portListeners) useTLS() bool { return len(listeners) > 0 && listeners[0].tls != nil }

func serverTLS(settings config.TLS, protocol string) *tls.Config {
	server := commonTLS(settings, x509.ExtKeyUsageClientAuth)
	server.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return settings.KeyPair(), nil }
	switch protocol {
	case config.HTTP:
		server.NextProtos = []string{"http/1.1"}
	case config.HTTP2, config.GRPC:
		server.NextProtos = []string{"h2", "http/1.1"}
	}
	if settings.VerifyPeer {
		server.ClientAuth = tls.RequireAnyClientCert
	}
	return server
}

// backendTLS has no client certificate. It sends no SNI either, since a backend is an IP address.
func backendTLS(settings config.TLS, needsHTTP2 bool) *tls.Config {
	client := commonTLS(settings, x509.ExtKeyUsageServerAuth)
	client.InsecureSkipVerify = true // VerifyConnection checks the chain, and OCI checks no name.
	if verify := client.VerifyConnection; needsHTTP2 {
		client.VerifyConnection = func(state tls.ConnectionState) error {
			if state.NegotiatedProtocol != "h2" {
				return errors.New("the backend does not offer HTTP/2")
			}
			return verify(state)
		}
	}
	return client
}

func commonTLS(settings config.TLS, peerUsage x509.ExtKeyUsage) *tls.Config {
	return &tls.Config{
		MinVersion:             slices.Min(settings.Versions),
		MaxVersion:             slices.Max(settings.Versions),
		CipherSuites:           settings.Ciphers,
		SessionTicketsDisabled: !settings.Resumption,
		VerifyConnection: func(state tls.ConnectionState) error {
			// crypto/tls cannot be told of a gap between versions, or which TLS 1.3 ciphers to use.
			if !slices.Contains(settings.Versions, state.Version) || !slices.Contains(settings.Ciphers, state.CipherSuite) {
				return fmt.Errorf("%s with %s is not allowed", tls.VersionName(state.Version), tls.CipherSuiteName(state.CipherSuite))
			}
			if !settings.VerifyPeer {
				return nil
			}
			return settings.Authorities.Verify(state.PeerCertificates, peerUsage, settings.VerifyDepth)
		},
	}
}

// fingerprint is equal for two settings if a connection to a backend under one will do for the other.
func fingerprint(settings config.TLS) string {
	text := fmt.Sprint(settings.Versions, settings.Ciphers, settings.VerifyPeer, settings.VerifyDepth)
	for _, authority := range settings.Authorities {
		text += string(authority.Raw)
	}
	return text
}
