package ruleset

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

const (
	// DefaultHeaderSizeInKB holds on a listener with no HTTP_HEADER rule.
	DefaultHeaderSizeInKB = 8
	// The SDK's comment on HttpHeaderRule gives a request's headers this many buffers of that size.
	requestBuffers = 4
)

var (
	headerSizesInKB = []int{8, 16, 32, 64}
	validHeaderName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
)

// headerLimits is a listener's HTTP_HEADER rule. It is zero if there is none.
type headerLimits struct {
	sizeInKB           int
	allowsInvalidNames bool
}

func (r *Rules) setHeaderLimits(rule sdk.HttpHeaderRule) error {
	size := valueOr(rule.HttpLargeHeaderSizeInKB, DefaultHeaderSizeInKB)
	if r.limits.sizeInKB != 0 {
		return invalid("a listener takes at most one HTTP_HEADER rule")
	}
	if !slices.Contains(headerSizesInKB, size) {
		return invalid("httpLargeHeaderSizeInKB must be one of %v, not %d", headerSizesInKB, size)
	}
	r.limits = headerLimits{size, valueOr(rule.AreInvalidCharactersAllowed, false)}
	return nil
}

func (r *Rules) bufferBytes() int { return cmp.Or(r.limits.sizeInKB, DefaultHeaderSizeInKB) << 10 }

// OversizeStatus returns the status for a request that does not fit the buffers, or zero if it fits.
func (r *Rules) OversizeStatus(request *http.Request) int {
	requestLine := len(request.Method + " " + request.RequestURI + " HTTP/1.1\r\n")
	hostLine := lineBytes("Host", request.Host)
	longest, total := measure(request.Header)
	switch buffer := r.bufferBytes(); {
	case requestLine > buffer:
		return http.StatusRequestURITooLong
	case max(hostLine, longest) > buffer, requestLine+hostLine+total > requestBuffers*buffer:
		return http.StatusBadRequest
	}
	return 0
}

// FitsResponse reports whether each header line of a backend's response is short enough.
func (r *Rules) FitsResponse(headers http.Header) bool {
	longest, _ := measure(headers)
	return longest <= r.bufferBytes()
}

// DropInvalidHeaders removes a client's headers whose names the listener does not allow.
func (r *Rules) DropInvalidHeaders(headers http.Header) {
	if !r.limits.allowsInvalidNames {
		maps.DeleteFunc(headers, func(name string, _ []string) bool { return !validHeaderName.MatchString(name) })
	}
}

func measure(headers http.Header) (longestLine, total int) {
	for name, values := range headers {
		for _, value := range values {
			line := lineBytes(name, value)
			longestLine, total = max(longestLine, line), total+line
		}
	}
	return longestLine, total
}

func lineBytes(name, value string) int { return len(name) + len(": ") + len(value) + len("\r\n") }
