package control

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"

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

type nameRequest struct {
	Name      string       `json:"name"`
	Addresses []netip.Addr `json:"addresses"`
}

func (s *Server) setName(body []byte) error {
	request, err := decodeStrictly[nameRequest](body)
	if err != nil {
		return err
	}
	if request.Name == "" || slices.ContainsFunc(request.Addresses, func(address netip.Addr) bool { return !address.Is4() }) {
		return errors.New("a record needs a name, and its addresses must be IPv4")
	}
	s.Names.Set(request.Name, request.Addresses)
	return nil
}

// SetName makes a name resolve to these addresses, for Pods, replicas and tests alike. With none, it does not exist.
func (c Client) SetName(name string, addresses ...netip.Addr) error {
	return c.send(http.MethodPut, "/dns", nameRequest{name, addresses})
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
