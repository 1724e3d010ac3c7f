package apiproxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"
)

// Fault makes matching requests misbehave. Where several faults match, the newest decides.
type Fault struct {
	// Replica, Method and Path, a regular expression, choose the requests. Empty matches all.
	Replica string `json:"replica,omitempty"`
	Method  string `json:"method,omitempty"`
	Path    string `json:"path,omitempty"`

	// The fault ends after Count requests or after Duration. With neither, it lasts until cleared.
	Count    int    `json:"count,omitempty"`
	Duration string `json:"duration,omitempty"`

	Delay      string `json:"delay,omitempty"`
	Status     int    `json:"status,omitempty"`
	RetryAfter int    `json:"retryAfter,omitempty"`
	Cut        string `json:"cut,omitempty"`
	Watch      string `json:"watch,omitempty"`
}

// Values of Fault.Cut. Either also cuts the matching watches that are open.
const (
	CutBefore = "before" // The API server never sees the request.
	CutAfter  = "after"  // The API server acts on it, and the answer is lost.
)

// Values of Fault.Watch. They apply to open watches and new ones, and to no other request.
const (
	// Silence drops all that a watch would deliver from then on, its end included.
	Silence = "silence"
	// ExpireAsEvent answers 410 in an ERROR event, until the replica lists that path again.
	ExpireAsEvent = "expire-event"
	// ExpireAsStatus ends an open watch, and answers HTTP 410 until the replica lists that path again.
	ExpireAsStatus = "expire-status"
)

// effect is what happens to one request. The zero value lets it through.
type effect struct {
	Fault
	delay time.Duration
}

type activeFault struct {
	effect
	path     *regexp.Regexp
	until    time.Time
	used     int
	relisted map[collection]bool
}

type collection struct{ replica, path string }

// Inject adds a fault, or says what is wrong with it.
func (p *Proxy) Inject(fault Fault) error {
	active, err := activate(fault)
	if err != nil {
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if fault.Cut != "" || fault.Watch != "" {
		for watch := range p.watches {
			if active.matches(watch.request) {
				watch.interrupt(active.take(watch.request))
			}
		}
	}
	if fault.Duration != "" {
		lifetime, _ := time.ParseDuration(fault.Duration)
		active.until = time.Now().Add(lifetime)
	}
	p.faults = append(p.faults, active)
	return nil
}

// ClearFaults lets new requests through. A silenced watch stays silent, as a dead connection would.
func (p *Proxy) ClearFaults() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.faults = nil
}

func activate(fault Fault) (*activeFault, error) {
	path, badPath := regexp.Compile(fault.Path)
	delay, badDelay := time.ParseDuration(cmp.Or(fault.Delay, "0"))
	_, badDuration := time.ParseDuration(cmp.Or(fault.Duration, "0"))
	active := &activeFault{effect: effect{fault, delay}, path: path, relisted: map[collection]bool{}}
	return active, errors.Join(badPath, badDelay, badDuration, fault.check())
}

func (f Fault) check() error {
	switch {
	case !slices.Contains([]string{"", CutBefore, CutAfter}, f.Cut):
		return fmt.Errorf("cut must be %q or %q", CutBefore, CutAfter)
	case !slices.Contains([]string{"", Silence, ExpireAsEvent, ExpireAsStatus}, f.Watch):
		return fmt.Errorf("watch must be %q, %q or %q", Silence, ExpireAsEvent, ExpireAsStatus)
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return errors.New("status must be from 400 to 599")
	case f.Count < 0:
		return errors.New("count must not be negative")
	case f.Status == 0 && f.Delay == "" && f.Cut == "" && f.Watch == "":
		return errors.New("a fault needs one of status, delay, cut and watch")
	}
	return nil
}

func (p *Proxy) faultFor(request Request) effect {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.chooseFault(request)
}

func (p *Proxy) chooseFault(request Request) effect {
	var chosen effect
	for _, fault := range slices.Backward(p.faults) {
		if fault.matches(request) {
			chosen = fault.take(request)
			break
		}
	}
	if request.Method == http.MethodGet && !request.Watch && chosen.Status == 0 && chosen.Cut == "" {
		for _, fault := range p.faults {
			fault.relisted[collection{request.Caller, request.Path}] = true
		}
	}
	return chosen
}

func (f *activeFault) matches(request Request) bool {
	isOver := f.Count > 0 && f.used >= f.Count || !f.until.IsZero() && time.Now().After(f.until)
	return !isOver &&
		(f.Replica == "" || f.Replica == request.Caller) &&
		(f.Method == "" || f.Method == request.Method) &&
		(f.Watch == "" || request.Watch) &&
		f.path.MatchString(request.Path)
}

func (f *activeFault) take(request Request) effect {
	expires := f.Watch == ExpireAsEvent || f.Watch == ExpireAsStatus
	if expires && f.relisted[collection{request.Caller, request.Path}] {
		return effect{}
	}
	f.used++
	return f.effect
}
