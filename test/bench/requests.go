package main

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"troupe/test/sandbox/sandboxtest"
)

const requestPause = 10 * time.Millisecond

// requester sends requests to one load balancer, on connections that it keeps.
type requester struct {
	address string
	client  *http.Client
}

func newRequester(address string) requester {
	return requester{address, &http.Client{Timeout: requestTimeout, Transport: &http.Transport{}}}
}

// send reads the whole response, and gives what is left of it. An empty host is the address.
func (r requester) send(host, path string) (*http.Response, error) {
	request, err := http.NewRequest(http.MethodGet, "http://"+r.address+path, nil)
	if err != nil {
		return nil, err
	}
	request.Host = host
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return response, errors.Join(err, response.Body.Close())
}

func (r requester) get(path string) error {
	response, err := r.send("", path)
	if err != nil {
		return err
	}
	return sandboxtest.Equal("the status of "+path, response.StatusCode, http.StatusOK)
}

// keepRequesting goes round the paths until it is stopped.
func (r *rig) keepRequesting(through requester, paths ...string) (stop func() (sent, failed float64)) {
	var stopping atomic.Bool
	var sent, failed int
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ; !stopping.Load(); sent++ {
			if err := through.get(paths[sent%len(paths)]); err != nil {
				r.say("a request failed: %v", err)
				failed++
			}
			time.Sleep(requestPause)
		}
	}()
	return func() (float64, float64) {
		stopping.Store(true)
		<-stopped
		return float64(sent), float64(failed)
	}
}
