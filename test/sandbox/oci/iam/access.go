package iam

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// ClusterID names the cluster of every workload.
	ClusterID = "ocid1.cluster.oc1..sandbox"
	// Administrators is the group of each user whose access has not been set.
	Administrators = "Administrators"
)

// PrincipalType is what a policy sees as request.principal.type.
type PrincipalType string

// The types of principal.
const (
	User     PrincipalType = "user"
	Instance PrincipalType = "instance"
	Workload PrincipalType = "workload"
)

// Principal is a caller as its credential shows it.
type Principal struct {
	Caller string
	Type   PrincipalType
}

// ID returns the principal's OCID.
func (p Principal) ID() string { return "ocid1." + string(p.Type) + ".oc1.." + p.Caller }

// Access is all that a caller may do.
type Access struct {
	Statements []string `json:"statements,omitempty"`
	// AttachedTo is the compartment of the policy that holds the statements. It is the tenancy by default.
	AttachedTo string `json:"attachedTo,omitempty"`
	// Groups are a user's groups, or an instance's dynamic groups. By default, all that the statements name.
	Groups []string `json:"groups,omitzero"`
	// Namespace and ServiceAccount are a workload's. By default, troupe-system and troupe.
	Namespace      string `json:"namespace,omitempty"`
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

type policy struct {
	Access
	parsed []statement
}

// SetAccess holds a caller to the statements. No other caller gains by them, so tests can run side by side.
func (t *Tenancy) SetAccess(caller string, access Access) error {
	access.AttachedTo = cmp.Or(access.AttachedTo, TenancyID)
	access.Namespace, access.ServiceAccount = cmp.Or(access.Namespace, "troupe-system"), cmp.Or(access.ServiceAccount, "troupe")
	if !isCompartmentID(access.AttachedTo) {
		return fmt.Errorf("attachedTo must be the OCID of a compartment, not %q", access.AttachedTo)
	}
	made := policy{Access: access}
	for _, text := range access.Statements {
		parsed, err := parseStatement(text)
		if err != nil {
			return fmt.Errorf("the statement %q: %w", text, err)
		}
		made.parsed = append(made.parsed, parsed)
	}
	t.policies[caller] = made
	return nil
}

// ClearAccess makes a caller an administrator again.
func (t *Tenancy) ClearAccess(caller string) { delete(t.policies, caller) }

// Allows reports whether a principal has the permission in a compartment.
func (t *Tenancy) Allows(who Principal, wanted Permission, compartmentID string) bool {
	held, isRestricted := t.policies[who.Caller]
	if !isRestricted {
		return true
	}
	variables := held.variablesOf(who)
	variables["request.permission"] = wanted.Name
	variables["target.compartment.id"], variables["target.compartment.name"] = compartmentID, t.Compartment(compartmentID).Name
	return slices.ContainsFunc(held.parsed, func(s statement) bool {
		return wanted.comesWith(s.verb, s.resourceType) && held.isSubject(who, s) && t.covers(held.AttachedTo, s, compartmentID) && s.where(variables)
	})
}

func (p policy) variablesOf(who Principal) map[string]string {
	variables := map[string]string{"request.principal.type": string(who.Type), "request.principal.id": who.ID()}
	if who.Type == Workload {
		variables["request.principal.cluster_id"] = ClusterID
		variables["request.principal.namespace"] = p.Namespace
		variables["request.principal.service_account"] = p.ServiceAccount
	}
	return variables
}

// groupSubjects leaves out workloads, which are in no group.
var groupSubjects = map[PrincipalType]string{User: group, Instance: dynamicGroup}

func (p policy) isSubject(who Principal, s statement) bool {
	return s.subject == anyUser || s.subject == groupSubjects[who.Type] && slices.ContainsFunc(p.groupsOf(who), func(joined string) bool {
		return slices.ContainsFunc(s.groups, func(named string) bool { return strings.EqualFold(named, joined) })
	})
}

func (p policy) groupsOf(who Principal) (names []string) {
	if p.Groups != nil {
		return p.Groups
	}
	for _, s := range p.parsed {
		if s.subject == groupSubjects[who.Type] {
			names = append(names, s.groups...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// covers reports whether a statement's location holds the compartment. A policy reaches nothing above where it is attached.
func (t *Tenancy) covers(attachedTo string, s statement, compartmentID string) bool {
	downwards := t.Lineage(compartmentID)
	slices.Reverse(downwards)
	top := slices.Index(downwards, attachedTo)
	if top < 0 {
		return false
	}
	if s.compartmentID != "" {
		return slices.Contains(downwards[top:], s.compartmentID)
	}
	// A path starts at a child of the policy's compartment, or at that compartment itself.
	return t.startsWith(downwards[top+1:], s.path) || attachedTo != TenancyID && t.startsWith(downwards[top:], s.path)
}

func (t *Tenancy) startsWith(ids, names []string) bool {
	return len(ids) >= len(names) &&
		slices.EqualFunc(ids[:len(names)], names, func(id, name string) bool { return strings.EqualFold(t.Compartment(id).Name, name) })
}

// GroupsOf returns the names of a principal's groups.
func (t *Tenancy) GroupsOf(who Principal) []string {
	if held, isRestricted := t.policies[who.Caller]; isRestricted {
		return held.groupsOf(who)
	}
	return []string{Administrators}
}

// Policy is a policy as the API lists it.
type Policy struct {
	Name, AttachedTo string
	Statements       []string
}

// PoliciesSeenBy hides the policies of others from a restricted caller, since they give it nothing.
func (t *Tenancy) PoliciesSeenBy(caller string) []Policy {
	seen := []Policy{{"TenantAdminPolicy", TenancyID, []string{"Allow group Administrators to manage all-resources in tenancy"}}}
	_, isRestricted := t.policies[caller]
	for _, holder := range slices.Sorted(maps.Keys(t.policies)) {
		if held := t.policies[holder]; len(held.Statements) > 0 && (holder == caller || !isRestricted) {
			seen = append(seen, Policy{holder, held.AttachedTo, held.Statements})
		}
	}
	return seen
}
