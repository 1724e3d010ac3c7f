package condition

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"troupe/test/sandbox/oci/opposite"
)

// The variables of the language. There is none for the method, the scheme or the client.
const (
	pathVariable    = "http.request.url.path"
	headersVariable = "http.request.headers"
	queryVariable   = "http.request.url.query"
	cookiesVariable = "http.request.cookies"
)

// Request is what a condition can see of an HTTP request.
type Request struct {
	path                    string
	headers, query, cookies []entry

	pathIgnoresCase, absentHeaderMatches bool
}

type entry struct{ key, value string }

// NewRequest takes the variables from a request that a server received.
func NewRequest(r *http.Request) *Request {
	return &Request{
		path:    RawPath(r),
		headers: headerEntries(r),
		query:   queryEntries(r.URL.RawQuery),
		cookies: cookieEntries(r),
	}
}

// Under returns the request as a load balancer with these switches sees it.
func (r Request) Under(opposites opposite.Switches) *Request {
	if opposites.On(opposite.PathsNormalised) {
		r.path, r.pathIgnoresCase = Normalise(r.path), true
	}
	r.absentHeaderMatches = opposites.On(opposite.AbsentHeaderMatches)
	return &r
}

// Normalise decodes a path once, then merges its slashes and resolves its dot segments. A final slash stays.
func Normalise(rawPath string) string {
	decoded, err := url.PathUnescape(rawPath)
	if err != nil || !strings.HasPrefix(decoded, "/") {
		return rawPath
	}
	cleaned := path.Clean(decoded)
	if _, last := path.Split(decoded); cleaned != "/" && (last == "" || last == "." || last == "..") {
		return cleaned + "/"
	}
	return cleaned
}

// RawPath returns the path as the client sent it, neither decoded nor normalised.
func RawPath(r *http.Request) string {
	if !strings.HasPrefix(r.RequestURI, "/") {
		return cmp.Or(r.URL.RawPath, r.URL.EscapedPath())
	}
	sent, _, _ := strings.Cut(r.RequestURI, "?")
	return sent
}

func (r *Request) entries(variable string) []entry {
	switch variable {
	case headersVariable:
		return r.headers
	case queryVariable:
		return r.query
	default:
		return r.cookies
	}
}

func headerEntries(r *http.Request) []entry {
	entries := []entry{{"Host", r.Host}} // net/http moves Host out of the header map.
	for name, values := range r.Header {
		for _, value := range values {
			entries = append(entries, entry{name, value})
		}
	}
	return entries
}

// queryEntries differs from url.ParseQuery: it drops a bare key, and a semicolon is plain text.
func queryEntries(rawQuery string) []entry {
	var entries []entry
	for pair := range strings.SplitSeq(rawQuery, "&") {
		if key, value, found := strings.Cut(pair, "="); found && key != "" {
			entries = append(entries, entry{unescape(key), unescape(value)})
		}
	}
	return entries
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func cookieEntries(r *http.Request) []entry {
	var entries []entry
	for _, cookie := range r.Cookies() {
		entries = append(entries, entry{cookie.Name, cookie.Value})
	}
	return entries
}
