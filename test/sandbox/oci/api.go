package oci

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/signature"
)

const (
	maxBodyBytes  = 4 << 20
	unknownCaller = "unauthenticated"
)

// call is one request to the API.
type call struct {
	*http.Request
	apis    []*api // Those that the host serves.
	body    []byte
	arrived time.Time
	signed  bool
	caller  string
	fault   *activeFault // Nil unless one matched.

	referred        *references // Nil until it is first needed.
	denied          string
	madeWorkRequest bool
}

func (c *call) failsWorkRequest() bool { return c.fault != nil && c.fault.FailWorkRequest }

func (c *call) isMutation() bool {
	return c.Method != http.MethodGet && c.Method != http.MethodHead && !c.isPublicIPLookup()
}

func (c *call) isPublicIPLookup() bool {
	return c.Method == http.MethodPost && c.URL.Path == corePrefix+publicIPLookupPath
}

type reply struct {
	status                     int
	body                       any
	etag, nextPage, retryAfter string
	workRequest                *workRequest // Nil unless a mutation was accepted.
}

func (r reply) workRequestID() string {
	if r.workRequest == nil || !r.workRequest.owner.kind.hasWorkRequests {
		return ""
	}
	return r.workRequest.id
}

func refusal(err error) reply {
	refused := apierror.From(err)
	return reply{status: refused.Status, body: refused}
}

func (e *Emulator) serveUnsigned(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, apis: everyAPI, arrived: time.Now(), caller: consoleCaller}
	if err := c.readBody(w); err != nil {
		e.respond(w, c, refusal(err))
		return
	}
	e.respond(w, c, e.handle(c))
}

func (e *Emulator) signedAPI(served ...*api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { e.serveSigned(served, w, r) }
}

func (e *Emulator) serveSigned(served []*api, w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, apis: served, arrived: time.Now(), caller: unknownCaller, signed: true}
	if err := e.admit(w, c); err != nil {
		e.respond(w, c, refusal(err))
		return
	}
	if !e.throttle.allows() {
		e.respond(w, c, refusal(apierror.Throttled.Errorf("Too many requests for the tenancy")))
		return
	}
	if c.fault = e.faults.take(c); c.fault != nil {
		e.serveWithFault(w, c)
		return
	}
	e.respond(w, c, e.handle(c))
}

// admit reads a signed request and finds out who sent it.
func (e *Emulator) admit(w http.ResponseWriter, c *call) error {
	if err := c.readBody(w); err != nil {
		return err
	}
	caller, err := signature.Verify(c.Request, c.body, &e.keys, c.arrived)
	c.caller = cmp.Or(caller, unknownCaller)
	if err != nil {
		return apierror.NotAuthenticated.Errorf("%v", err)
	}
	mediaType, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if len(c.body) > 0 && mediaType != "application/json" {
		return apierror.Unparsable.Errorf("Content-Type must be application/json")
	}
	return nil
}

func (c *call) readBody(w http.ResponseWriter) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, c.Body, maxBodyBytes))
	if err != nil {
		return apierror.Unparsable.Errorf("cannot read a body of at most %d bytes: %v", maxBodyBytes, err)
	}
	c.body = body
	return nil
}

func (e *Emulator) serveWithFault(w http.ResponseWriter, c *call) {
	// A delayed request goes ahead even if its client has given up, as one stuck in a network would.
	select {
	case <-time.After(c.fault.delay):
	case <-e.closed:
	}
	switch {
	case c.fault.Cut == cutBefore:
		e.hangUp(c, statusNotHandled)
	case c.fault.Cut == cutAfter:
		e.hangUp(c, e.handle(c).status)
	case c.fault.Status != 0:
		e.respond(w, c, refusal(c.fault.asError()))
	default:
		e.respond(w, c, e.handle(c))
	}
}

func (e *Emulator) hangUp(c *call, status int) {
	e.journal.record(c, status)
	panic(http.ErrAbortHandler)
}

// handle runs the operation that the call names, with the emulator locked.
func (e *Emulator) handle(c *call) reply {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	defer e.faults.returnIfUnused(c)
	if e.isClosed() {
		return refusal(apierror.Unavailable.Errorf("the emulator is closed"))
	}
	answer, err := e.dispatch(c)
	if err != nil {
		return refusal(err)
	}
	return answer
}

// respond records the call first, so that whoever has seen the reply finds it in the journal.
func (e *Emulator) respond(w http.ResponseWriter, c *call, answer reply) {
	e.journal.record(c, answer.status)
	for name, value := range map[string]string{
		"opc-request-id":      requestID(c),
		"opc-work-request-id": answer.workRequestID(),
		"opc-next-page":       answer.nextPage,
		"retry-after":         answer.retryAfter,
		"etag":                answer.etag,
	} {
		if value != "" {
			w.Header().Set(name, value)
		}
	}
	if answer.body == nil {
		w.WriteHeader(answer.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_, _ = w.Write(encode(answer.body)) // A client that has left needs no reply.
}

// requestID extends the client's own id, if it sent one.
func requestID(c *call) string {
	return c.Header.Get("opc-request-id") + "/" + strings.ToUpper(randomID())
}
