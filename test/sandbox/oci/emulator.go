// Package oci emulates the OCI Load Balancer service.
package oci

import (
	"crypto/rsa"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"time"
)

// Options configures an Emulator.
type Options struct {
	WriteTime                                time.Duration
	PublicRange, PrivateRange, ReservedRange netip.Prefix
	Region                                   string
}

// Write is one request and the status that it got.
type Write struct {
	Time     time.Time       `json:"time"`
	Caller   string          `json:"caller"`
	Method   string          `json:"method"`
	Path     string          `json:"path"`
	Status   int             `json:"status"`
	Body     json.RawMessage `json:"body,omitempty"`
	Injected bool            `json:"injected"`
}

// ReservedIP is an address that a load balancer can ask for by its id.
type ReservedIP struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// Fault makes matching signed requests misbehave.
type Fault struct {
	Caller          string `json:"caller,omitempty"`
	Method          string `json:"method,omitempty"`
	Path            string `json:"path,omitempty"`
	Body            string `json:"body,omitempty"`
	Count           int    `json:"count,omitempty"`
	Duration        string `json:"duration,omitempty"`
	Status          int    `json:"status,omitempty"`
	Code            string `json:"code,omitempty"`
	Message         string `json:"message,omitempty"`
	Delay           string `json:"delay,omitempty"`
	Cut             string `json:"cut,omitempty"`
	FailWorkRequest bool   `json:"failWorkRequest,omitempty"`
}

// Emulator is one region of the service. It serves no operation yet.
type Emulator struct{}

func New(Options) *Emulator                                                   { return &Emulator{} }
func (e *Emulator) AddAPIKey(keyID string, key *rsa.PublicKey, caller string) {}
func (e *Emulator) SignedAPI() http.Handler                                   { return http.NotFoundHandler() }
func (e *Emulator) UnsignedAPI() http.Handler                                 { return http.NotFoundHandler() }
func (e *Emulator) Writes() []Write                                           { return []Write{} }
func (e *Emulator) Reads() []Write                                            { return []Write{} }
func (e *Emulator) LoadBalancers() []json.RawMessage                          { return []json.RawMessage{} }
func (e *Emulator) ReservedIPs() []ReservedIP                                 { return []ReservedIP{} }
func (e *Emulator) SetWriteTime(time.Duration)                                {}
func (e *Emulator) Inject(Fault) error                                        { return errors.ErrUnsupported }
func (e *Emulator) ClearFaults()                                              {}
func (e *Emulator) Close()                                                    {}
