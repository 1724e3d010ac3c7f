package oci

import (
	"encoding/json"
	"regexp"
	"sync"
	"time"
)

const (
	// MaxRememberedReads is how many of the newest reads are kept.
	MaxRememberedReads = 4096
	statusNotHandled   = 0
)

// secretField matches in the text of a body, so that it also finds a key in one that is not JSON.
var secretField = regexp.MustCompile(`(?i)("(?:privateKey(?:Pem)?|(?:privateKeyPem)?passphrase)"\s*:\s*)"(?:\\.|[^"\\])*"?`)

// Write is one request to the API, and how it ended.
type Write struct {
	Time   time.Time `json:"time"` // When it arrived.
	Caller string    `json:"caller"`
	Method string    `json:"method"`
	Path   string    `json:"path"`
	// Status is 0 if the connection was cut before the request was handled.
	Status int `json:"status"`
	// Body is the request's JSON, less private keys and passphrases. A body that is not JSON appears as a string.
	Body json.RawMessage `json:"body,omitempty"`
	// Injected says that a fault acted on the request.
	Injected bool `json:"injected"`
	// Denied says what the caller lacked, and in which compartment. The reply does not.
	Denied string `json:"denied,omitempty"`
}

type journal struct {
	mutex         sync.Mutex
	writes, reads []Write
}

func (j *journal) record(c *call, status int) {
	entry := Write{
		Time:     c.arrived.UTC(),
		Caller:   c.caller,
		Method:   c.Method,
		Path:     c.URL.Path,
		Status:   status,
		Body:     asJSON(secretField.ReplaceAll(c.body, []byte(`$1"REDACTED"`))),
		Injected: c.fault != nil,
		Denied:   c.denied,
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if c.isMutation() {
		j.writes = append(j.writes, entry)
	} else if c.signed {
		j.reads = append(j.reads, entry)
		j.reads = j.reads[max(0, len(j.reads)-MaxRememberedReads):]
	}
}

func asJSON(body []byte) json.RawMessage {
	switch {
	case len(body) == 0:
		return nil
	case json.Valid(body):
		return body
	default:
		return encode(string(body))
	}
}

func (j *journal) allWrites() []Write {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return append([]Write{}, j.writes...)
}

func (j *journal) newestReads() []Write {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return append([]Write{}, j.reads...)
}
