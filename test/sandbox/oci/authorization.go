package oci

import (
	"encoding/json"
	"fmt"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/iam"
)

// need is a permission that a call needs in a compartment.
type need struct {
	permission    iam.Permission
	compartmentID string
}

// needs finds some of what a call needs.
type needs func(*Emulator, *call) []need

// locator finds a compartment for a call. It gives "" if the call names nothing, for the operation to refuse.
type locator func(*Emulator, *call) string

// guard is a row of an API's table of permissions. The first that matches a call applies.
type guard struct {
	method, pattern string
	needs           []needs
}

func on(method, pattern string, all ...needs) guard { return guard{method, pattern, all} }

func in(where locator, permissions ...iam.Permission) needs {
	return func(e *Emulator, c *call) []need { return needsIn(where(e, c), permissions...) }
}

func needsIn(compartmentID string, permissions ...iam.Permission) (all []need) {
	for _, permission := range permissions {
		all = append(all, need{permission, compartmentID})
	}
	return all
}

// errNotAuthorized has OCI's words, which do not say whether a permission or a resource is missing.
var errNotAuthorized = apierror.NotFound.Errorf("Authorization failed or requested resource not found.")

// guardOf returns nil if no row of the table matches.
func (a *api) guardOf(method, path string) *guard {
	for _, g := range a.guards {
		if _, matches := matchPath(a.prefix+g.pattern, path); matches && (g.method == method || g.method == anyMethod) {
			return &g
		}
	}
	return nil
}

// authorize refuses a call that lacks a permission, or that touches a compartment which is missing or deleted.
func (e *Emulator) authorize(served *api, c *call) error {
	for _, find := range served.guardOf(c.Method, c.URL.Path).needs {
		for _, n := range find(e, c) {
			if !e.isMet(n, c) {
				c.denied = fmt.Sprintf("%s in %s", n.permission, n.compartmentID)
				return errNotAuthorized
			}
		}
	}
	return nil
}

func (e *Emulator) isMet(n need, c *call) bool {
	if n.compartmentID == "" {
		return true
	}
	// A deleted compartment can still be inspected, and the operation deals with an id that is no OCID.
	isAbsent := isOCID(n.compartmentID) && !e.tenancy.IsActive(n.compartmentID) && n.permission != iam.CompartmentInspect
	return !isAbsent && e.tenancy.Allows(e.keys.PrincipalOf(c.caller), n.permission, n.compartmentID)
}

// SetAccess holds a caller to policy statements, from its next call on.
func (e *Emulator) SetAccess(caller string, access iam.Access) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.tenancy.SetAccess(caller, access)
}

// ClearAccess makes a caller an administrator again.
func (e *Emulator) ClearAccess(caller string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.tenancy.ClearAccess(caller)
}

// SetCompartment replaces all that has been chosen of a compartment.
func (e *Emulator) SetCompartment(id string, settings iam.Compartment) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.tenancy.SetCompartment(id, settings)
}

// references are the fields of any request's body that name something which needs a permission.
type references struct {
	CompartmentID, SubnetID, LoadBalancerID, IPAddress string
	SubnetIDs, NetworkSecurityGroupIDs                 []string
	ReservedIPs                                        []struct{ ID string }
	DefinedTags                                        map[string]any
	SecurityRules                                      []struct{ Source, Destination string }
	Configuration                                      struct{ Source struct{ Resource string } }
	SSLConfiguration                                   struct{ CertificateIDs, TrustedCertificateAuthorityIDs []string }
	Listeners, BackendSets                             map[string]references
}

func (c *call) references() *references {
	if c.referred == nil {
		c.referred = &references{}
		_ = json.Unmarshal(c.body, c.referred) // The operation refuses a body that is malformed.
	}
	return c.referred
}
