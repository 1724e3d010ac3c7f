// Package dns answers questions about names by itself, and never forwards one.
package dns

import (
	"net"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"
)

// A test that moves a name should not wait long for caches.
const ttlSeconds = 1

// Lookup returns a name's IPv4 addresses, or none if it does not exist.
type Lookup func(name string) []netip.Addr

// Start answers on the host's UDP port 53, until the socket is closed.
func Start(host string, lookup Lookup) (net.PacketConn, error) {
	socket, err := net.ListenPacket("udp4", host+":53")
	if err == nil {
		go lookup.serve(socket)
	}
	return socket, err
}

func (lookup Lookup) serve(socket net.PacketConn) {
	buffer := make([]byte, 4096)
	for {
		length, client, err := socket.ReadFrom(buffer)
		if err != nil {
			return
		}
		if answer, err := lookup.answer(buffer[:length]); err == nil {
			_, _ = socket.WriteTo(answer, client)
		}
	}
}

func (lookup Lookup) answer(packet []byte) ([]byte, error) {
	var query dnsmessage.Message
	if err := query.Unpack(packet); err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{
		ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true,
	}}
	for _, question := range query.Questions {
		addresses := lookup(question.Name.String())
		if len(addresses) == 0 {
			reply.RCode = dnsmessage.RCodeNameError
		} else if question.Type == dnsmessage.TypeA {
			reply.Answers = append(reply.Answers, records(question, addresses)...)
		}
	}
	return reply.Pack()
}

func records(question dnsmessage.Question, addresses []netip.Addr) (all []dnsmessage.Resource) {
	for _, address := range addresses {
		all = append(all, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class, TTL: ttlSeconds},
			Body:   &dnsmessage.AResource{A: address.As4()},
		})
	}
	return all
}
