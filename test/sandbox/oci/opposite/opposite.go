// Package opposite holds the switches that turn round an assumption about OCI which no source
// settles. Each effect is where that behaviour lives: search for the switch's constant.
package opposite

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The names of the switches. docs/emulator.md says what each does.
const (
	CAOnlyBundleRefused             = "ca-only-bundle-refused"
	SetUpdateDropsConnections       = "set-update-drops-connections"
	HTTP2IgnoresRules               = "http2-ignores-rules"
	ServiceCertificateNeedsCABundle = "service-certificate-needs-ca-bundle"
	NegatedIndexRefused             = "negated-index-refused"
	AbsentHeaderMatches             = "absent-header-matches"
	GroupsCountAsConditions         = "groups-count-as-conditions"
	PathsNormalised                 = "paths-normalised"
	ChildETagRefused                = "child-etag-refused"
	ReadsDiffer                     = "reads-differ"
	NewBackendsWait                 = "new-backends-wait"
	NoWebSocketsOverTLS             = "no-websockets-over-tls"
	HTTP2Only                       = "http2-only"
	GRPCAllowsPlainBackends         = "grpc-allows-plain-backends"
	UDPFailsClosed                  = "udp-fails-closed"
	ShortHostnameNames              = "short-hostname-names"
)

// Switch is a name, and the number of the assumption that it turns round.
type Switch struct {
	Name string `json:"name"`
	Row  int    `json:"row"`
}

// All lists the switches by row.
func All() []Switch {
	return []Switch{
		{CAOnlyBundleRefused, 1},
		{SetUpdateDropsConnections, 2},
		{HTTP2IgnoresRules, 3},
		{ServiceCertificateNeedsCABundle, 4},
		{NegatedIndexRefused, 5}, {AbsentHeaderMatches, 5}, {GroupsCountAsConditions, 5},
		{PathsNormalised, 6},
		{ChildETagRefused, 7},
		{ReadsDiffer, 8},
		{NewBackendsWait, 9},
		{NoWebSocketsOverTLS, 10}, {HTTP2Only, 10}, {GRPCAllowsPlainBackends, 10},
		{UDPFailsClosed, 11},
		{ShortHostnameNames, 12},
	}
}

// Check refuses a name that is not a switch's.
func Check(names ...string) error {
	for _, name := range names {
		if !slices.ContainsFunc(All(), func(known Switch) bool { return known.Name == name }) {
			return fmt.Errorf("there is no opposite %q", name)
		}
	}
	return nil
}

// Board knows which switches are on in each compartment. Its zero value has all off, and it is safe
// for concurrent use.
type Board struct {
	mutex         sync.RWMutex
	byCompartment map[string][]string
	elsewhere     []string
}

// Set turns exactly these switches on in a compartment or, if compartmentID is empty, in every one.
func (b *Board) Set(compartmentID string, names ...string) error {
	if compartmentID != "" && !strings.HasPrefix(compartmentID, "ocid1.") {
		return fmt.Errorf("compartmentId must be an OCID, not %q", compartmentID)
	}
	if err := Check(names...); err != nil {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch names = slices.Clone(names); {
	case compartmentID == "":
		b.byCompartment, b.elsewhere = nil, names
	case b.byCompartment == nil:
		b.byCompartment = map[string][]string{compartmentID: names}
	default:
		b.byCompartment[compartmentID] = names
	}
	return nil
}

// In returns a view of one compartment's switches, which follows later changes.
func (b *Board) In(compartmentID string) Switches { return Switches{b, compartmentID} }

// Switches are those of one compartment. The zero value has all off.
type Switches struct {
	board         *Board
	compartmentID string
}

// On reports whether the switch is on now.
func (s Switches) On(name string) bool {
	if s.board == nil {
		return false
	}
	s.board.mutex.RLock()
	defer s.board.mutex.RUnlock()
	names, hasOwn := s.board.byCompartment[s.compartmentID]
	if !hasOwn {
		names = s.board.elsewhere
	}
	return slices.Contains(names, name)
}
