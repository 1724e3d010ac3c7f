package node

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	corev1 "k8s.io/api/core/v1"
)

func isDNSServer(spec corev1.Container) bool { return strings.Contains(spec.Image, "coredns") }

// serveDNS stands in for CoreDNS, whatever its Corefile says: every name has the Pod's own
// address, and no question is forwarded. It ends when the socket is closed.
func serveDNS(socket net.PacketConn, address netip.Addr) {
	buffer := make([]byte, 4096)
	for {
		length, client, err := socket.ReadFrom(buffer)
		if err != nil {
			return
		}
		if answer, err := answerQuery(buffer[:length], address); err == nil {
			_, _ = socket.WriteTo(answer, client)
		}
	}
}

func answerQuery(packet []byte, address netip.Addr) ([]byte, error) {
	var query dnsmessage.Message
	if err := query.Unpack(packet); err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true}, Questions: query.Questions}
	for _, question := range query.Questions {
		if question.Type == dnsmessage.TypeA {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
				Body:   &dnsmessage.AResource{A: address.As4()},
			})
		}
	}
	return reply.Pack()
}
