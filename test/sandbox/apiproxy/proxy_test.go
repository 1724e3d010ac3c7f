package apiproxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
)

// rig is a proxy for the replica "a", in front of a server whose watches send an event every millisecond.
type rig struct {
	*testing.T
	proxy   *apiproxy.Proxy
	url     string
	reached atomic.Int32
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t}
	upstream := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.reached.Add(1)
		for request.URL.Query().Has("watch") && request.Context().Err() == nil {
			fmt.Fprintln(w, `{"type":"MODIFIED"}`)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(time.Millisecond)
		}
	}))
	t.Cleanup(upstream.Close)
	r.proxy = apiproxy.New(upstream.Listener.Addr().String(), upstream.Client().Transport.(*http.Transport).TLSClientConfig)
	front := httptest.NewServer(r.proxy.Handler("a"))
	t.Cleanup(front.Close)
	front.Config.SetKeepAlivesEnabled(false) // Or the client would quietly retry a request that was cut.
	r.url = front.URL
	return r
}

func (r *rig) inject(fault apiproxy.Fault) {
	r.Helper()
	if err := r.proxy.Inject(fault); err != nil {
		r.Fatal(err)
	}
}

// send returns status 0 for a connection that was cut.
func (r *rig) send(method, path string) (int, io.Reader) {
	request, _ := http.NewRequestWithContext(r.Context(), method, r.url+path, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	return response.StatusCode, response.Body
}

func (r *rig) expect(method, path string, want int) io.Reader {
	r.Helper()
	status, body := r.send(method, path)
	if status != want {
		r.Fatalf("%s %s: status %d, want %d", method, path, status, want)
	}
	return body
}

func (r *rig) watch() io.Reader {
	r.Helper()
	return r.expect("GET", "/pods?watch=true", 200)
}

func TestFaultsChooseTheirRequests(t *testing.T) {
	for name, test := range map[string]struct {
		fault   apiproxy.Fault
		want    [2]int
		reached int32
	}{
		"every request":   {apiproxy.Fault{Status: 503}, [2]int{503, 503}, 0},
		"once":            {apiproxy.Fault{Status: 409, Count: 1}, [2]int{409, 200}, 1},
		"over":            {apiproxy.Fault{Status: 409, Duration: "0s"}, [2]int{200, 200}, 2},
		"all filters":     {apiproxy.Fault{Status: 403, Replica: "a", Method: "PUT", Path: "^/po"}, [2]int{403, 403}, 0},
		"another replica": {apiproxy.Fault{Status: 403, Replica: "b"}, [2]int{200, 200}, 2},
		"another method":  {apiproxy.Fault{Status: 403, Method: "GET"}, [2]int{200, 200}, 2},
		"another path":    {apiproxy.Fault{Status: 403, Path: "nodes"}, [2]int{200, 200}, 2},
		"watches only":    {apiproxy.Fault{Watch: apiproxy.ExpireAsStatus}, [2]int{200, 200}, 2},
		"delay":           {apiproxy.Fault{Delay: "1ms"}, [2]int{200, 200}, 2},
		"cut before":      {apiproxy.Fault{Cut: apiproxy.CutBefore}, [2]int{0, 0}, 0},
		"cut after":       {apiproxy.Fault{Cut: apiproxy.CutAfter}, [2]int{0, 0}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.inject(test.fault)
			for _, want := range test.want {
				r.expect("PUT", "/pods", want)
			}
			if reached, recorded := r.reached.Load(), len(r.proxy.Writes()); reached != test.reached || recorded != 2 {
				t.Errorf("%d requests reached the server and %d were recorded, want %d and 2", reached, recorded, test.reached)
			}
			r.proxy.ClearFaults()
			r.expect("PUT", "/pods", 200)
		})
	}
}

func TestBadFaultsAreRefused(t *testing.T) {
	for _, fault := range []apiproxy.Fault{
		{}, {Status: 200}, {Cut: "twice"}, {Watch: "loud"}, {Delay: "soon"},
		{Status: 500, Path: "("}, {Status: 500, Duration: "long"}, {Status: 500, Count: -1},
	} {
		if apiproxy.New("", nil).Inject(fault) == nil {
			t.Errorf("%+v was accepted", fault)
		}
	}
}

func TestCutBreaksAnOpenWatch(t *testing.T) {
	r := newRig(t)
	open := r.watch()
	r.inject(apiproxy.Fault{Cut: apiproxy.CutBefore})
	if _, err := io.ReadAll(open); err == nil {
		t.Error("the watch ended cleanly")
	}
}

func TestSilencedWatchStaysOpenAndEmpty(t *testing.T) {
	r := newRig(t)
	r.inject(apiproxy.Fault{Watch: apiproxy.Silence})
	silent := r.watch()
	r.proxy.ClearFaults()

	events := bufio.NewScanner(r.watch())
	for range 50 {
		if !events.Scan() {
			t.Fatal("a new watch ended:", events.Err())
		}
	}
	r.inject(apiproxy.Fault{Watch: apiproxy.ExpireAsStatus})
	if heard, err := io.ReadAll(silent); len(heard) > 0 || err != nil {
		t.Errorf("the silent watch gave %q, %v", heard, err)
	}
}

func TestExpiryAsEventLastsUntilARelist(t *testing.T) {
	r := newRig(t)
	open := r.watch()
	r.inject(apiproxy.Fault{Watch: apiproxy.ExpireAsEvent})
	for _, watch := range []io.Reader{open, r.watch()} {
		if events, err := io.ReadAll(watch); err != nil || !strings.HasSuffix(string(events), `"code":410},"type":"ERROR"}`+"\n") {
			t.Fatalf("the watch gave %q, %v", events, err)
		}
	}
	r.expect("GET", "/pods", 200)
	if event, _ := bufio.NewReader(r.watch()).ReadString('\n'); !strings.Contains(event, "MODIFIED") {
		t.Errorf("after a relist the watch gave %q", event)
	}
}

func TestExpiryAsStatusLastsUntilARelist(t *testing.T) {
	r := newRig(t)
	r.inject(apiproxy.Fault{Watch: apiproxy.ExpireAsStatus})
	r.expect("GET", "/nodes", 200)
	r.expect("GET", "/pods?watch=true", 410)
	r.expect("GET", "/pods", 200)
	r.watch()
}
