package oci

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const (
	cutBefore           = "before"
	cutAfter            = "after"
	defaultFaultMessage = "injected fault"
)

// Fault makes the signed requests that match it go wrong. An empty matcher matches all.
type Fault struct {
	Caller string `json:"caller,omitempty"`
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"` // A regular expression on the URL path.
	Body   string `json:"body,omitempty"` // A regular expression on the request body.

	// The fault ends after Count requests or after Duration, such as "3s", whichever comes first.
	// With neither, it lasts until it is cleared.
	Count    int    `json:"count,omitempty"`
	Duration string `json:"duration,omitempty"`

	// Delay is a wait before the request is handled. It may come with one of the effects below.
	Delay string `json:"delay,omitempty"`

	// Status answers with an error and changes nothing. Code defaults to the usual one.
	Status  int    `json:"status,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`

	// Cut closes the connection with no reply, "before" or "after" the request is handled.
	Cut string `json:"cut,omitempty"`

	// FailWorkRequest accepts a mutation, then fails its work request with Message and changes
	// nothing. A creation leaves the load balancer FAILED. Code may be BAD_INPUT.
	FailWorkRequest bool `json:"failWorkRequest,omitempty"`
}

func (f Fault) checkEffects() error {
	effects := 0
	for _, present := range []bool{f.Status != 0, f.Cut != "", f.FailWorkRequest} {
		if present {
			effects++
		}
	}
	switch {
	case effects > 1:
		return errors.New("status, cut and failWorkRequest exclude each other")
	case effects == 0 && f.Delay == "":
		return errors.New("a fault needs status, cut, failWorkRequest or delay")
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return errors.New("status must be between 400 and 599")
	case f.Cut != "" && f.Cut != cutBefore && f.Cut != cutAfter:
		return fmt.Errorf("cut must be %q or %q", cutBefore, cutAfter)
	case f.Count < 0:
		return errors.New("count must not be negative")
	}
	return nil
}

func (f Fault) asError() error {
	kind := apierror.UsualKind(f.Status)
	kind.Code = cmp.Or(f.Code, kind.Code)
	return kind.Errorf("%s", cmp.Or(f.Message, defaultFaultMessage))
}

// asWorkFailure is the reason that the work request gives for failing.
func (f Fault) asWorkFailure() error {
	f.Status = http.StatusInternalServerError
	if f.Code == string(sdk.WorkRequestErrorErrorCodeBadInput) {
		f.Status = http.StatusBadRequest
	}
	return f.asError()
}

// activeFault is a fault that has been parsed and whose clock is running.
type activeFault struct {
	Fault
	path, body      *regexp.Regexp
	delay, duration time.Duration
	injected        time.Time
	uses            int
}

func activate(fault Fault) (*activeFault, error) {
	path, pathError := regexp.Compile(fault.Path)
	body, bodyError := regexp.Compile(fault.Body)
	delay, delayError := parseOptionalDuration(fault.Delay)
	duration, durationError := parseOptionalDuration(fault.Duration)
	if err := errors.Join(fault.checkEffects(), pathError, bodyError, delayError, durationError); err != nil {
		return nil, err
	}
	return &activeFault{Fault: fault, path: path, body: body, delay: delay, duration: duration, injected: time.Now()}, nil
}

func parseOptionalDuration(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	duration, err := time.ParseDuration(text)
	if err == nil && duration <= 0 {
		err = fmt.Errorf("the duration %q is not positive", text)
	}
	return duration, err
}

func (f *activeFault) isOver() bool {
	return (f.Count > 0 && f.uses >= f.Count) || (f.duration > 0 && time.Since(f.injected) >= f.duration)
}

func (f *activeFault) matches(c *call) bool {
	return (f.Caller == "" || f.Caller == c.caller) &&
		(f.Method == "" || strings.EqualFold(f.Method, c.Method)) &&
		(!f.FailWorkRequest || c.isMutation()) &&
		f.path.MatchString(c.URL.Path) && f.body.Match(c.body)
}

type faultList struct {
	mutex  sync.Mutex
	faults []*activeFault
}

func (l *faultList) add(fault Fault) error {
	active, err := activate(fault)
	if err != nil {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.faults = append(l.faults, active)
	return nil
}

func (l *faultList) clear() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.faults = nil
}

// take returns the oldest fault that matches the call, or nil, and counts the call against it.
func (l *faultList) take(c *call) *activeFault {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, fault := range l.faults {
		if !fault.isOver() && fault.matches(c) {
			fault.uses++
			return fault
		}
	}
	return nil
}

// returnIfUnused takes back the count of a call that was to have its work request failed, but made
// none: it was refused, or was a repeat.
func (l *faultList) returnIfUnused(c *call) {
	if !c.failsWorkRequest() || c.madeWorkRequest {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	c.fault.uses--
	c.fault = nil
}
