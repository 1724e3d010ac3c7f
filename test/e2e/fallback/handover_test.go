package fallback

import (
	"bufio"
	"crypto/tls"
	"testing"
	"time"

	"golang.org/x/net/http2"

	. "troupe/test/sandbox/sandboxtest"
)

// rawConnection speaks HTTP/2 frame by frame, so that its requests can arrive together, and ahead of any GOAWAY.
type rawConnection struct {
	scenario
	frames *http2.Framer
	output *bufio.Writer
}

func (s scenario) dialHTTP2(address string) rawConnection {
	s.Helper()
	connection, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http2.NextProtoTLS}})
	s.Must(err)
	s.Cleanup(func() { connection.Close() })
	s.Must(connection.SetDeadline(time.Now().Add(Patience)))
	output := bufio.NewWriter(connection)
	_, err = output.WriteString(http2.ClientPreface)
	s.Must(err)
	c := rawConnection{s, http2.NewFramer(output, connection), output}
	s.Must(c.frames.WriteSettings())
	return c
}

// exchange sends a request on each of the streams, in one packet, and waits for all the answers.
func (c rawConnection) exchange(streams ...uint32) {
	c.Helper()
	const getRootOfHostA = "\x82\x87\x84\x01\x01a" // In HPACK.
	for _, id := range streams {
		c.Must(c.frames.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: []byte(getRootOfHostA), EndStream: true, EndHeaders: true}))
	}
	c.Must(c.output.Flush())
	for answers := 0; answers < len(streams); {
		frame, err := c.frames.ReadFrame()
		c.Must(err)
		if frame.Header().Type == http2.FrameHeaders {
			answers++
		}
	}
}

func TestRequestsThatReachAReplacedWorkerTogetherAreAllAnswered(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop")
	g.routeTo("shop", withTimeout).awaitOnProxy()
	connection := s.dialHTTP2(addressOf(s.awaitProxyPods()[0], "https"))
	connection.exchange(1)
	before := s.metric("status", reloads)
	// A check's timeout is among the few things that take a reload.
	s.Apply(`
apiVersion: %s/v1
kind: BackendPolicy
metadata: {name: patient}
spec: {targetRefs: [{group: "", kind: Service, name: shop}], healthCheck: {timeoutSeconds: 7}}`, OurGroup)
	s.Eventually(func() error { return Equal("reloads", s.metric("status", reloads), before+proxyReplicas) })
	connection.exchange(3, 5, 7, 9)
}
