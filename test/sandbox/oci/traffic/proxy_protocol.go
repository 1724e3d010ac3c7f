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
	paddingTLV        = "\x04\x00\x02\x00\x00"
)

// proxyHeader formats the header of one version.
type proxyHeader func(source, destination netip.AddrPort) []byte

// send gives the address in the subnet as the destination, since OCI may translate the
// public one before the load balancer sees it. A nil header sends nothing.
func (format proxyHeader) send(server net.Conn, client netip.AddrPort, listenerPort uint16) error {
	if format == nil {
		return nil
	}
	destination := netip.AddrPortFrom(netip.MustParseAddrPort(server.LocalAddr().String()).Addr(), listenerPort)
	_, err := server.Write(format(client, destination))
	return err
}

func proxyHeaderOf(version *int) proxyHeader {
	switch {
	case version == nil:
		return nil
	case *version == 1:
		return textProxyHeader
	default:
		return binaryProxyHeader
	}
}

func textProxyHeader(source, destination netip.AddrPort) []byte {
	return fmt.Appendf(nil, "PROXY TCP4 %s %s %d %d\r\n", source.Addr(), destination.Addr(), source.Port(), destination.Port())
}

func binaryProxyHeader(source, destination netip.AddrPort) []byte {
	return binaryProxyHeaderWith("", source, destination)
}

// networkProxyHeader has padding in place of the TLVs that Oracle says a network load balancer sends.
func networkProxyHeader(source, destination netip.AddrPort) []byte {
	return binaryProxyHeaderWith(paddingTLV, source, destination)
}

func binaryProxyHeaderWith(tlvs string, source, destination netip.AddrPort) []byte {
	block := slices.Concat(source.Addr().AsSlice(), destination.Addr().AsSlice())
	block = binary.BigEndian.AppendUint16(block, source.Port())
	block = binary.BigEndian.AppendUint16(block, destination.Port())
	block = append(block, tlvs...)
	header := append([]byte(version2Signature), version2Proxy, tcpOverIPv4)
	return append(binary.BigEndian.AppendUint16(header, uint16(len(block))), block...)
}
