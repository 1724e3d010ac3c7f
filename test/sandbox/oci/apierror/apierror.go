// Package apierror holds the refusals of the OCI API, in the shape that OCI sends them.
package apierror

import (
	"errors"
	"fmt"
	"net/http"
)

// Error is a refusal. It marshals to the body of OCI's reply.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Kind is a status and the code that goes with it.
type Kind struct {
	Status int
	Code   string
}

// The kinds of refusal. Where several share a status, the first is the usual one.
var (
	Invalid          = Kind{http.StatusBadRequest, "InvalidParameter"}
	Unparsable       = Kind{http.StatusBadRequest, "CannotParseRequest"}
	LimitExceeded    = Kind{http.StatusBadRequest, "LimitExceeded"}
	QuotaExceeded    = Kind{http.StatusBadRequest, "QuotaExceeded"}
	NotAuthenticated = Kind{http.StatusUnauthorized, "NotAuthenticated"}
	NotFound         = Kind{http.StatusNotFound, "NotAuthorizedOrNotFound"}
	MethodNotAllowed = Kind{http.StatusMethodNotAllowed, "MethodNotAllowed"}
	Conflict         = Kind{http.StatusConflict, "Conflict"}
	IncorrectState   = Kind{http.StatusConflict, "IncorrectState"}
	AlreadyExists    = Kind{http.StatusConflict, "NotAuthorizedOrResourceAlreadyExists"}
	VoidRetryToken   = Kind{http.StatusConflict, "InvalidatedRetryToken"}
	StaleETag        = Kind{http.StatusPreconditionFailed, "NoEtagMatch"}
	StillInUse       = Kind{http.StatusPreconditionFailed, "PreconditionFailed"}
	Throttled        = Kind{http.StatusTooManyRequests, "TooManyRequests"}
	Internal         = Kind{http.StatusInternalServerError, "InternalServerError"}
	NotImplemented   = Kind{http.StatusNotImplemented, "MethodNotImplemented"}
	Unavailable      = Kind{http.StatusServiceUnavailable, "ServiceUnavailable"}
)

// UsualKind returns the kind that OCI most often answers with the status.
func UsualKind(status int) Kind {
	for _, kind := range []Kind{
		Invalid, NotAuthenticated, NotFound, MethodNotAllowed, Conflict,
		StaleETag, Throttled, NotImplemented, Unavailable,
	} {
		if kind.Status == status {
			return kind
		}
	}
	return Kind{status, Internal.Code}
}

// Errorf returns a refusal of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return &Error{Status: k.Status, Code: k.Code, Message: fmt.Sprintf(format, args...)}
}

// NotEmulated refuses a feature that OCI has and the emulator lacks.
func NotEmulated(feature string) error {
	return NotImplemented.Errorf("the emulator does not implement %s", feature)
}

// From returns the refusal inside err, with the context that wrapping added to its message.
// Any other error is an internal one.
func From(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return &Error{Status: refusal.Status, Code: refusal.Code, Message: err.Error()}
	}
	return &Error{Status: Internal.Status, Code: Internal.Code, Message: err.Error()}
}
