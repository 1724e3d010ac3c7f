package control

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"

	"troupe/test/sandbox/network"
	"troupe/test/sandbox/oci/vcn"
)

type networkFault struct {
	Target string `json:"target"`
	vcn.ClosedPort
}

func (s *Server) injectNetworkFault(body []byte) error {
	request, err := decodeStrictly[networkFault](body)
	if err == nil && request.Port == 0 {
		err = errors.New("a fault of the network needs a port")
	}
	if err == nil {
		s.Cloud.ClosePort(request.ClosedPort)
	}
	return err
}

// ClosePort keeps load balancers from a port of their backends, until ClearFaults.
func (c Client) ClosePort(port vcn.ClosedPort) error {
	return c.send(http.MethodPost, "/faults", networkFault{"network", port})
}

type tunnelRequest struct {
	From netip.Addr     `json:"from"`
	To   netip.AddrPort `json:"to"`
}

type tunnel struct {
	Address string `json:"address"`
}

func (s *Server) openTunnel(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	request, err := decodeStrictly[tunnelRequest](body)
	if err := errors.Join(readErr, err); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	go network.ForwardWith(listener, func(net.Conn) (net.Conn, error) { return s.Network.DialFromPod(request.From, request.To) })
	_ = json.NewEncoder(w).Encode(tunnel{listener.Addr().String()})
}

// Tunnel returns a loopback address. What connects to it reaches `to` from inside the Pod at `from`.
func (c Client) Tunnel(from netip.Addr, to netip.AddrPort) (string, error) {
	opened, err := exchange[tunnel](c, http.MethodPost, "/pods/tunnels", tunnelRequest{from, to})
	return opened.Address, err
}
