// Package ec2 stands in front of moto's EC2, and adds what AWS documents and moto lacks: time, lag,
// throttling and ClientTokens. It also checks signatures, injects faults and keeps a journal.
package ec2

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"troupe/test/sandbox/poll"
)

const largestRequest = 1 << 20

// Call is one request, as the journal has it.
type Call struct {
	Time       time.Time         `json:"time"`
	Caller     string            `json:"caller"`
	Region     string            `json:"region"`
	Action     string            `json:"action"`
	Parameters map[string]string `json:"parameters"`
	// Status is 0 if the connection was cut. Code is that of the error, if there was one.
	Status   int    `json:"status"`
	Code     string `json:"code,omitempty"`
	Injected bool   `json:"injected,omitempty"`
}

// Layer serves the EC2 API of every region at one address.
type Layer struct {
	moto   Moto
	faults faultList
	now    func() time.Time

	// One call at a time reaches moto, whose models have no locks.
	mutex    sync.Mutex
	defaults behaviour
	regions  map[string]*region

	journalMutex sync.Mutex
	journal      []Call
}

// New makes a layer in which instances take startTime to start, and as long to stop.
func New(moto Moto, startTime time.Duration) *Layer {
	return &Layer{moto: moto, now: time.Now, defaults: defaultBehaviour(startTime), regions: map[string]*region{}}
}

// Calls lists every request so far, oldest first.
func (l *Layer) Calls() []Call {
	l.journalMutex.Lock()
	defer l.journalMutex.Unlock()
	return slices.SortedStableFunc(slices.Values(l.journal), func(a, b Call) int { return a.Time.Compare(b.Time) })
}

func (l *Layer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := Call{Time: l.now()}
	reply, err := l.answer(r, &call)
	var refusal *Error
	switch {
	case errors.Is(err, errCut):
		l.record(call)
		panic(http.ErrAbortHandler)
	case err == nil:
		call.Status = http.StatusOK
		reply.set("requestId", rand.Text())
	case !errors.As(err, &refusal):
		refusal = &Error{http.StatusInternalServerError, "InternalError", err.Error()}
		fallthrough
	default:
		call.Status, call.Code = refusal.Status, refusal.Code
		reply = refusal.document()
	}
	l.record(call)
	w.Header().Set("Content-Type", "text/xml;charset=UTF-8")
	w.WriteHeader(call.Status)
	_ = reply.write(w)
}

var errCut = errors.New("the connection is to be cut")

func (l *Layer) answer(r *http.Request, call *Call) (*Element, error) {
	if err := identify(r, call); err != nil {
		return nil, err
	}
	if call.Caller == Visitor {
		return l.handle(*call)
	}
	fault := l.faults.take(*call)
	call.Injected = fault.Fault != Fault{}
	switch {
	case fault.delay > 0 && !poll.Sleep(r.Context(), fault.delay), fault.Cut == CutBefore:
		return nil, errCut
	case fault.Code != "":
		if fault.Code == "InsufficientInstanceCapacity" {
			l.bindToken(*call)
		}
		return nil, &Error{cmp.Or(fault.Status, http.StatusBadRequest), fault.Code, cmp.Or(fault.Message, "injected fault")}
	}
	reply, err := l.handle(*call)
	if fault.Cut == CutAfter {
		return nil, errCut
	}
	return reply, err
}

// identify fills in who asks what, and where.
func identify(r *http.Request, call *Call) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, largestRequest))
	if err != nil {
		return refuse("InvalidRequest", "%v", err)
	}
	form, err := url.ParseQuery(r.URL.RawQuery + "&" + string(body))
	if err != nil {
		return refuse("MalformedQueryString", "%v", err)
	}
	call.Action, call.Parameters = form.Get("Action"), map[string]string{}
	for name := range form {
		if name != "Action" && name != "Version" {
			call.Parameters[name] = form.Get(name)
		}
	}
	if call.Caller, call.Region, err = authenticate(r, body); err != nil {
		return err
	}
	if call.Action == "" {
		return refuse("MissingAction", "The request must contain the parameter Action")
	}
	return nil
}

func (l *Layer) handle(call Call) (*Element, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.regionNamed(call.Region).handle(call, l.now())
}

// bindToken ties a ClientToken to the parameters of a launch that found no capacity, as EC2 does.
func (l *Layer) bindToken(call Call) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	tokens, scope := l.regionNamed(call.Region).tokens, scopeOf(call.Parameters)
	if _, isBound := tokens[scope]; !isBound && scope.token != "" {
		tokens[scope] = launch{parameters: call.Parameters}
	}
}

func (l *Layer) regionNamed(name string) *region {
	if l.regions[name] == nil {
		l.regions[name] = newRegion(name, l.moto, l.defaults)
	}
	return l.regions[name]
}

func (l *Layer) record(call Call) {
	l.journalMutex.Lock()
	defer l.journalMutex.Unlock()
	l.journal = append(l.journal, call)
}
