package ec2

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"
)

// Fault makes the replicas' calls go wrong. An empty matcher matches all, and the newest fault decides.
type Fault struct {
	Caller string `json:"caller,omitempty"`
	Region string `json:"region,omitempty"`
	Action string `json:"action,omitempty"`
	// Parameter is a regular expression that one of the call's NAME=VALUE pairs must match.
	Parameter string `json:"parameter,omitempty"`

	// The fault ends after Count calls or after Duration. With neither, it lasts until it is cleared.
	Count    int    `json:"count,omitempty"`
	Duration string `json:"duration,omitempty"`

	// Delay is a wait before the call is handled. It may come with Code or Cut.
	Delay string `json:"delay,omitempty"`
	// Code answers with an error and changes nothing. Status is 400 unless it is set.
	Code    string `json:"code,omitempty"`
	Status  int    `json:"status,omitempty"`
	Message string `json:"message,omitempty"`
	Cut     string `json:"cut,omitempty"`
}

// Values of Fault.Cut.
const (
	CutBefore = "before" // EC2 never sees the call.
	CutAfter  = "after"  // EC2 acts on it, and the answer is lost.
)

var usualCodes = map[int]string{401: "AuthFailure", 403: "UnauthorizedOperation", 500: "InternalError", 503: "Unavailable"}

type activeFault struct {
	Fault
	parameter       *regexp.Regexp
	delay, duration time.Duration
	injected        time.Time
	uses            int
}

type faultList struct {
	mutex  sync.Mutex
	faults []*activeFault
}

// Inject adds a fault, or says what is wrong with it.
func (l *Layer) Inject(fault Fault) error {
	if fault.Code == "" {
		fault.Code = usualCodes[fault.Status]
	}
	parameter, err := regexp.Compile(fault.Parameter)
	active := &activeFault{Fault: fault, parameter: parameter, injected: l.now()}
	if err := errors.Join(err, fault.check(),
		setDuration(&active.delay, "delay", fault.Delay), setDuration(&active.duration, "duration", fault.Duration)); err != nil {
		return err
	}
	l.faults.mutex.Lock()
	defer l.faults.mutex.Unlock()
	l.faults.faults = append(l.faults.faults, active)
	return nil
}

// ClearFaults ends those that name the region, or all if it is empty.
func (l *Layer) ClearFaults(region string) {
	l.faults.mutex.Lock()
	defer l.faults.mutex.Unlock()
	l.faults.faults = slices.DeleteFunc(l.faults.faults, func(f *activeFault) bool { return region == "" || f.Region == region })
}

func (f Fault) check() error {
	switch {
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return errors.New("status must be from 400 to 599")
	case f.Status != 0 && f.Code == "":
		return fmt.Errorf("status %d needs a code", f.Status)
	case f.Code == "" && f.Cut == "" && f.Delay == "":
		return errors.New("a fault needs one of code, status, cut and delay")
	case f.Code != "" && f.Cut != "":
		return errors.New("an error and a cut exclude each other")
	case !slices.Contains([]string{"", CutBefore, CutAfter}, f.Cut):
		return fmt.Errorf("cut must be %q or %q", CutBefore, CutAfter)
	case f.Count < 0:
		return errors.New("count must not be negative")
	}
	return nil
}

// take returns the zero value if no fault matches.
func (l *faultList) take(call Call) activeFault {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, fault := range slices.Backward(l.faults) {
		if !fault.isOver(call.Time) && fault.matches(call) {
			fault.uses++
			return *fault
		}
	}
	return activeFault{}
}

func (f *activeFault) isOver(now time.Time) bool {
	return f.Count > 0 && f.uses >= f.Count || f.Duration != "" && now.Sub(f.injected) >= f.duration
}

func (f *activeFault) matches(call Call) bool {
	hasParameter := f.Parameter == ""
	for name, value := range call.Parameters {
		hasParameter = hasParameter || f.parameter.MatchString(name+"="+value)
	}
	return hasParameter &&
		(f.Caller == "" || f.Caller == call.Caller) &&
		(f.Region == "" || f.Region == call.Region) &&
		(f.Action == "" || f.Action == call.Action)
}
