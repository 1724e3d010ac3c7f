package recording

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

// Answers maps a request, written "URL" or "URL HEADER=VALUE", to the Pod that serves it or else to a status.
type Answers map[string]string

// AnswerTo sends the request to the load balancer, whatever host it names, on a new connection.
func (s *Site) AnswerTo(request string) string {
	target, header, _ := strings.Cut(request, " ")
	parsed, err := url.Parse(target)
	if err != nil {
		return err.Error()
	}
	var reply echo.Reply
	if parsed.Scheme == "udp" {
		reply, err = s.sendDatagram(parsed.Port())
	} else {
		reply, err = s.sendGet(parsed, header)
	}
	switch {
	case err != nil:
		return err.Error()
	case reply.Pod == "":
		return fmt.Sprint(reply.Status)
	}
	return reply.Pod
}

func (s *Site) sendGet(target *url.URL, header string) (reply echo.Reply, err error) {
	own, err := testIdentity()
	if err != nil {
		return reply, err
	}
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   own.trust.Clone(),
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(s.Address, port))
		},
	}}
	request := &http.Request{URL: target, Header: http.Header{}}
	if name, value, found := strings.Cut(header, "="); found {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if reply.Status = response.StatusCode; reply.Status == http.StatusOK {
		err = json.NewDecoder(response.Body).Decode(&reply)
	}
	return reply, err
}

func (s *Site) sendDatagram(port string) (reply echo.Reply, err error) {
	connection, err := net.Dial("udp", net.JoinHostPort(s.Address, port))
	if err != nil {
		return reply, err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(5 * time.Second))
	if _, err = connection.Write([]byte("hello")); err == nil {
		// A read into a smaller buffer would lose the rest of the datagram.
		err = json.NewDecoder(bufio.NewReader(connection)).Decode(&reply)
	}
	return reply, err
}

// Expect sends each request once.
func (s *Site) Expect(wanted Answers) {
	s.Helper()
	for request, want := range wanted {
		if got := s.AnswerTo(request); got != want {
			s.Errorf("%s was answered with %s, not %s", request, got, want)
		}
	}
}

// AwaitAnswers waits until each request has had its answer.
func (s *Site) AwaitAnswers(wanted Answers) {
	s.Helper()
	for request, want := range wanted {
		s.Eventually(func() error { return Equal("the answer to "+request, s.AnswerTo(request), want) })
	}
}

// Load sends each request at once, then all of them in turn until the returned function is called, and then each
// again. That function fails the test if any answer was not the wanted one.
func (s *Site) Load(wanted Answers) (end func()) {
	s.Helper()
	s.Expect(wanted)
	s.Must(Expect(!s.Failed(), "the load balancer was not serving beforehand"))
	ctx, stop := context.WithTimeout(s.Context(), 3*Patience)
	failures := make(chan map[string]int, 1)
	go func() {
		counts, requests := map[string]int{}, slices.Sorted(maps.Keys(wanted))
		for turn := 0; poll.Sleep(ctx, 5*time.Millisecond); turn++ {
			request := requests[turn%len(requests)]
			if got := s.AnswerTo(request); got != wanted[request] {
				counts[request+" was answered with "+got]++
			}
		}
		failures <- counts
	}()
	return func() {
		s.Helper()
		stop()
		s.Must(Equal("failures under load in "+s.Namespace, <-failures, nil))
		s.Expect(wanted)
	}
}
