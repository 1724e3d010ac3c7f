package traffic

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// The fixed parts of a version 2 header, by the PROXY protocol's specification.
const (
	version2Signature = "\r\n\r\n\x00\r\nQUIT\n"
	version2Proxy     = 0x21
	tcpOverIPv4       = 0x11
	ipv4BlockLength   = 12
)

// sendProxyHeader gives the address in the subnet as the destination, since OCI may translate the
// public one before the load balancer sees it.
func (l *listener) sendProxyHeader(client, server net.Conn) error {
	if l.proxyVersion == nil {
		return nil
	}
	source := netip.MustParseAddrPort(client.RemoteAddr().String())
	destination := netip.AddrPortFrom(netip.MustParseAddrPort(server.LocalAddr().String()).Addr(), uint16(l.port))
	format := binaryProxyHeader
	if *l.proxyVersion == 1 {
		format = textProxyHeader
	}
	_, err := server.Write(format(source, destination))
	return err
}

func textProxyHeader(source, destination netip.AddrPort) []byte {
	return fmt.Appendf(nil, "PROXY TCP4 %s %s %d %d\r\n", source.Addr(), destination.Addr(), source.Port(), destination.Port())
}

func binaryProxyHeader(source, destination netip.AddrPort) []byte {
	header := slices.Concat([]byte(version2Signature), []byte{version2Proxy, tcpOverIPv4, 0, ipv4BlockLength},
		source.Addr().AsSlice(), destination.Addr().AsSlice())
	header = binary.BigEndian.AppendUint16(header, source.Port())
	return binary.BigEndian.AppendUint16(header, destination.Port())
}
