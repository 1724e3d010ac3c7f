package main

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/sandboxtest"
)

// This file sends requests straight to a proxy's Pod, as the load balancer would. So every proxy gets its requests
// by the same path, and the emulator, which is slower than any of them, plays no part.

const (
	proxyPort      = "8443"
	listenerHeader = "X-Troupe-Listener"
	requestTimeout = 5 * time.Second
)

// sender is what Troupe's proxy demands of a request: an address in the load balancer's subnet, and its secret header.
type sender struct {
	source netip.Addr
	mark   string
}

func (s *site) findSender() (found sender, err error) {
	var subnet struct{ CidrBlock netip.Prefix }
	if err := readJSON(s.sandbox, "/oci/api/20160918/subnets/"+control.SubnetID, &subnet); err != nil {
		return found, err
	}
	found.source = subnet.CidrBlock.Addr().Next()
	err = s.awaitCloud(func(lb sdk.LoadBalancer) error {
		for _, set := range lb.RuleSets {
			for _, item := range set.Items {
				if rule, adds := item.(sdk.AddHttpRequestHeaderRule); adds && strings.EqualFold(*rule.Header, listenerHeader) {
					found.mark = *rule.Value
				}
			}
		}
		return sandboxtest.Expect(found.mark != "", "no rule of the load balancer adds %s", listenerHeader)
	})
	return found, err
}

// request is the text of a GET, or of a POST if there is a body.
func (s sender) request(host, path, body string) []byte {
	method, length := http.MethodGet, ""
	if body != "" {
		method, length = http.MethodPost, fmt.Sprintf("Content-Length: %d\r\n", len(body))
	}
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: bench\r\nAccept: */*\r\nAccept-Encoding: gzip\r\n"+
		"X-Forwarded-For: 192.0.2.1\r\nX-Forwarded-Host: %[3]s:80\r\nX-Forwarded-Port: 80\r\nX-Forwarded-Proto: http\r\n%s: %s\r\n%s\r\n%s",
		method, path, host, listenerHeader, s.mark, length, body)
}

// answer is what came back. Its status is 0 if nothing did.
type answer struct {
	status           int
	endpoint, echoed string
	err              error
}

// expectation is the right answer. With no endpoints, any will do.
type expectation struct {
	status    int
	endpoints []string
	echoed    string
}

var notFound = expectation{status: http.StatusNotFound}

func (e expectation) fits(a answer) bool {
	return a.status == e.status && a.echoed == e.echoed && (e.endpoints == nil || slices.Contains(e.endpoints, a.endpoint))
}

func (e expectation) check(a answer) error {
	if e.fits(a) {
		return nil
	}
	return fmt.Errorf("the answer is %+v, not %+v", a, e)
}

// client has one connection of HTTP/1.1 over TLS, which it opens again whenever it ends.
type client struct {
	source     netip.Addr
	pod        string
	connection net.Conn
	input      *bufio.Reader
}

func (s sender) clientOf(p pod) *client { return &client{source: s.source, pod: p.address} }

func (c *client) send(request []byte) answer {
	response, err := c.exchange(request)
	if err != nil || response.Close {
		c.close()
	}
	if err != nil {
		return answer{err: err}
	}
	return answerIn(response)
}

func answerIn(response *http.Response) answer {
	return answer{status: response.StatusCode, endpoint: response.Header.Get(endpointHeader), echoed: response.Header.Get(echoedHeader)}
}

func (c *client) exchange(request []byte) (*http.Response, error) {
	if err := c.open(); err != nil {
		return nil, err
	}
	deadlineErr := c.connection.SetDeadline(time.Now().Add(requestTimeout))
	if _, err := c.connection.Write(request); err != nil || deadlineErr != nil {
		return nil, errors.Join(deadlineErr, err)
	}
	response, err := http.ReadResponse(c.input, nil)
	if err == nil {
		_, err = io.Copy(io.Discard, response.Body)
	}
	return response, err
}

func (c *client) open() error {
	if c.connection != nil {
		return nil
	}
	dialer := &net.Dialer{Timeout: requestTimeout, LocalAddr: &net.TCPAddr{IP: c.source.AsSlice()}}
	// Each proxy has a throwaway certificate of its own, and the handshake is not what is measured.
	connection, err := tls.DialWithDialer(dialer, "tcp", net.JoinHostPort(c.pod, proxyPort), &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS13})
	if err == nil {
		c.connection, c.input = connection, bufio.NewReader(connection)
	}
	return err
}

func (c *client) close() {
	if c.connection != nil {
		c.connection.Close()
		c.connection = nil
	}
}
