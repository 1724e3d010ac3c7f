package traffic

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"troupe/test/sandbox/oci/condition"
)

// ServeHTTP gives the request to one backend. If that one fails, no other is tried.
func (l *listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	chosen := l.poolFor(r).choose(withoutPort(r.RemoteAddr))
	if chosen == nil {
		replyWithStatus(w, http.StatusBadGateway)
		return
	}
	chosen.inFlight.Add(1)
	defer chosen.inFlight.Add(-1)

	w.Header()["Content-Type"] = nil // Or net/http guesses one when the backend sends none.
	proxy := httputil.ReverseProxy{
		Transport:    l.transport,
		ErrorHandler: replyToBackendError,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL = urlAsSent(request.In, chosen.address)
			setForwardingHeaders(request.Out.Header, request.In, l.port)
		},
	}
	proxy.ServeHTTP(w, r)
}

// urlAsSent aims the request at a backend and keeps net/http from encoding its path afresh.
func urlAsSent(r *http.Request, backendAddress string) *url.URL {
	target := *r.URL
	target.Scheme, target.Host = "http", backendAddress
	// An opaque path that starts with two slashes would be read as an authority.
	if path := condition.RawPath(r); !strings.HasPrefix(path, "//") {
		target.Opaque = path
	}
	return &target
}

func setForwardingHeaders(out http.Header, r *http.Request, port int) {
	client := withoutPort(r.RemoteAddr)
	hops := slices.Concat(r.Header.Values("X-Forwarded-For"), []string{client})
	out.Set("X-Forwarded-For", strings.Join(hops, ", "))
	out.Set("X-Forwarded-Host", withoutPort(r.Host)+":"+strconv.Itoa(port))
	out.Set("X-Forwarded-Port", strconv.Itoa(port))
	out.Set("X-Forwarded-Proto", "http")
	out.Set("X-Real-IP", client)
	out["Forwarded"] = r.Header["Forwarded"] // ReverseProxy drops it; to OCI it is like any other.
}

func replyToBackendError(w http.ResponseWriter, _ *http.Request, err error) {
	networkError, isNetworkError := errors.AsType[*net.OpError](err)
	connected := !isNetworkError || networkError.Op != "dial"
	if connected && errors.Is(err, context.DeadlineExceeded) {
		replyWithStatus(w, http.StatusGatewayTimeout)
		return
	}
	replyWithStatus(w, http.StatusBadGateway)
}

func replyWithStatus(w http.ResponseWriter, status int) {
	http.Error(w, strconv.Itoa(status)+" "+http.StatusText(status), status)
}
