// Package iam is a tenancy's compartments and policies, and decides what a caller may do.
package iam

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// TenancyID names the root compartment.
const TenancyID = "ocid1.tenancy.oc1..sandbox"

// Tenancy is not safe for concurrent use.
type Tenancy struct {
	compartments map[string]Compartment
	policies     map[string]policy // By caller.
}

// NewTenancy returns one in which every compartment exists and every caller is an administrator.
func NewTenancy() *Tenancy {
	return &Tenancy{compartments: map[string]Compartment{}, policies: map[string]policy{}}
}

// Compartment is what an administrator chooses of one. Each starts as the zero value.
type Compartment struct {
	// Name is the last part of the OCID by default.
	Name string `json:"name,omitempty"`
	// ParentID is the tenancy by default.
	ParentID string `json:"parentId,omitempty"`
	Missing  bool   `json:"missing,omitempty"`
	Deleted  bool   `json:"deleted,omitempty"`
}

// SetCompartment replaces all that has been chosen of a compartment.
func (t *Tenancy) SetCompartment(id string, settings Compartment) error {
	switch parentID := cmp.Or(settings.ParentID, TenancyID); {
	case !isCompartmentID(id) || id == TenancyID:
		return fmt.Errorf("%q is not the OCID of a compartment below the tenancy", id)
	case !isCompartmentID(parentID):
		return fmt.Errorf("parentId must be the OCID of a compartment, not %q", parentID)
	case t.Holds(id, parentID):
		return errors.New("a compartment cannot be inside itself")
	}
	t.compartments[id] = settings
	return nil
}

// Compartment fills in the defaults. Any OCID names one, but for that of another tenancy.
func (t *Tenancy) Compartment(id string) Compartment {
	found := t.compartments[id]
	found.Name = cmp.Or(found.Name, id[strings.LastIndex(id, ".")+1:])
	found.Missing = found.Missing || !isCompartmentID(id)
	if id != TenancyID {
		found.ParentID = cmp.Or(found.ParentID, TenancyID)
	}
	return found
}

// Lineage returns the compartment and those above it, ending with the tenancy.
func (t *Tenancy) Lineage(id string) (ids []string) {
	for ; id != ""; id = t.Compartment(id).ParentID {
		ids = append(ids, id)
	}
	return ids
}

// Holds reports whether inner is outer or is below it.
func (t *Tenancy) Holds(outer, inner string) bool { return slices.Contains(t.Lineage(inner), outer) }

// IsActive reports whether the compartment can hold resources.
func (t *Tenancy) IsActive(id string) bool {
	found := t.Compartment(id)
	return !found.Missing && !found.Deleted
}

func isCompartmentID(id string) bool {
	return id == TenancyID || (strings.HasPrefix(id, "ocid1.") && !strings.HasPrefix(id, "ocid1.tenancy."))
}
