// Package apiproxy stands between each replica and the API server, to record requests and inject faults.
package apiproxy

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/poll"
)

// Request is one request from a replica.
type Request struct {
	Time   time.Time `json:"time"`
	Caller string    `json:"caller"`
	Method string    `json:"method"`
	Path   string    `json:"path"`
	Watch  bool      `json:"watch,omitempty"`
	// Status is 0 if the connection was cut before the API server answered.
	Status int `json:"status"`
}

// Proxy holds the faults and the record for all replicas.
type Proxy struct {
	upstream  *url.URL
	transport http.RoundTripper

	mutex    sync.Mutex
	faults   []*activeFault
	watches  map[*openWatch]struct{}
	requests []Request
}

// New makes a proxy for the API server at the address.
func New(address string, trust *tls.Config) *Proxy {
	return &Proxy{
		upstream:  &url.URL{Scheme: "https", Host: address},
		transport: &http.Transport{TLSClientConfig: trust, ForceAttemptHTTP2: true},
		watches:   map[*openWatch]struct{}{},
	}
}

// Handler serves one replica.
func (p *Proxy) Handler(replica string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watch, _ := strconv.ParseBool(r.URL.Query().Get("watch"))
		request := Request{Time: time.Now(), Caller: replica, Method: r.Method, Path: r.URL.Path, Watch: watch}
		if watch {
			p.serveWatch(w, r, request)
		} else if fault := p.faultFor(request); !p.intercept(w, r, request, fault) {
			p.forward(w, r, request, fault.Cut == CutAfter)
		}
	})
}

// Writes lists every mutation so far.
func (p *Proxy) Writes() []Request { return p.recorded(false) }

// Reads lists every get, list and watch so far.
func (p *Proxy) Reads() []Request { return p.recorded(true) }

// intercept applies a fault's delay, and reports whether the fault has dealt with the request.
func (p *Proxy) intercept(w http.ResponseWriter, r *http.Request, request Request, fault effect) bool {
	if fault.delay > 0 && !poll.Sleep(r.Context(), fault.delay) || fault.Cut == CutBefore {
		p.record(request, 0)
		cutConnection()
	}
	if fault.Status == 0 {
		return false
	}
	p.record(request, fault.Status)
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(fault.RetryAfter))
	}
	writeJSON(w, fault.Status, failure(fault.Status))
	return true
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, request Request, loseAnswer bool) {
	reverse := httputil.ReverseProxy{
		Transport: p.transport,
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(p.upstream) },
		ModifyResponse: func(response *http.Response) error {
			p.record(request, response.StatusCode)
			if loseAnswer {
				response.Body.Close()
				cutConnection()
			}
			return nil
		},
		// With no proxy between them, a replica would not get a 502 from a dead API server.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) {
			p.record(request, 0)
			cutConnection()
		},
	}
	reverse.ServeHTTP(w, r)
}

func (p *Proxy) record(request Request, status int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	request.Status = status
	p.requests = append(p.requests, request)
}

func (p *Proxy) recorded(reads bool) []Request {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return (r.Method == http.MethodGet) != reads })
}

// cutConnection does not return: net/http closes the connection, and logs nothing.
func cutConnection() { panic(http.ErrAbortHandler) }

var reasons = map[int]metav1.StatusReason{
	http.StatusUnauthorized:        metav1.StatusReasonUnauthorized,
	http.StatusForbidden:           metav1.StatusReasonForbidden,
	http.StatusNotFound:            metav1.StatusReasonNotFound,
	http.StatusConflict:            metav1.StatusReasonConflict,
	http.StatusGone:                metav1.StatusReasonExpired,
	http.StatusTooManyRequests:     metav1.StatusReasonTooManyRequests,
	http.StatusInternalServerError: metav1.StatusReasonInternalError,
	http.StatusServiceUnavailable:  metav1.StatusReasonServiceUnavailable,
}

func failure(code int) metav1.Status {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     int32(code),
		Reason:   reasons[code],
		Message:  "injected by the sandbox: " + http.StatusText(code),
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
