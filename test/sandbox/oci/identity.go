package oci

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/oracle/oci-go-sdk/v65/identity"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/iam"
)

const groupIDPrefix = "ocid1.group.oc1.."

// identityRoutes is as much of the Identity API as is served.
var identityRoutes = []route{
	{"GET", "/compartments/{id}", (*Emulator).getCompartment},
	{"GET", "/policies", (*Emulator).listPolicies},
	{"GET", "/userGroupMemberships", (*Emulator).listMemberships},
	{"GET", "/groups/{id}", (*Emulator).getGroup},
	{"GET", "/users/{id}", (*Emulator).getUser},

	notEmulated("/compartments/...", "listing or changing compartments"),
	notEmulated("/policies/...", "reading or changing one policy"),
	notEmulated("/groups/...", "listing or changing groups"),
	notEmulated("/users/...", "listing or changing users"),
	notEmulated("/dynamicGroups/...", "the API for dynamic groups"),
}

var (
	policyQuery = queryRules{
		"limit": nil, "page": nil, "compartmentId": nil, "name": nil,
		"lifecycleState": identity.GetPolicyLifecycleStateEnumStringValues(),
	}
	membershipQuery = queryRules{"limit": nil, "page": nil, "compartmentId": {iam.TenancyID}, "userId": nil, "groupId": nil}
)

func (e *Emulator) getCompartment(c *call) (reply, error) {
	id := c.PathValue("id")
	found := e.tenancy.Compartment(id)
	if found.Missing {
		return reply{}, errNotAuthorized
	}
	view := identity.Compartment{Id: &id, Name: &found.Name, Description: &found.Name, TimeCreated: sdkTime(e.created), LifecycleState: stateActive}
	if found.ParentID != "" {
		view.CompartmentId = &found.ParentID
	}
	if found.Deleted {
		view.LifecycleState = stateDeleted
	}
	return reply{status: http.StatusOK, body: view}, nil
}

func (e *Emulator) listPolicies(c *call) (reply, error) {
	query := c.URL.Query()
	if err := policyQuery.checkInCompartment(query); err != nil {
		return reply{}, err
	}
	list := listing[identity.Policy]{pageSize: resourcesPerPage}
	for _, policy := range e.tenancy.PoliciesSeenBy(c.caller) {
		if passesFilters(query, filters{"compartmentId": policy.AttachedTo, "name": policy.Name, "lifecycleState": stateActive}) {
			list.add(policy.Name, identity.Policy{
				Id: new("ocid1.policy.oc1.." + policy.Name), CompartmentId: &policy.AttachedTo, Name: &policy.Name, Description: &policy.Name,
				Statements: policy.Statements, TimeCreated: sdkTime(e.created), LifecycleState: stateActive,
			})
		}
	}
	return list.page(c)
}

func (e *Emulator) users() []iam.Principal {
	return slices.DeleteFunc(e.keys.Principals(), func(who iam.Principal) bool { return who.Type != iam.User })
}

func (e *Emulator) listMemberships(c *call) (reply, error) {
	query := c.URL.Query()
	if err := membershipQuery.checkInCompartment(query); err != nil {
		return reply{}, err
	}
	if cmp.Or(query.Get("userId"), query.Get("groupId")) == "" {
		return reply{}, apierror.Invalid.Errorf("userId or groupId is required")
	}
	list := listing[identity.UserGroupMembership]{pageSize: resourcesPerPage}
	for _, user := range e.users() {
		for _, group := range e.tenancy.GroupsOf(user) {
			if id := "ocid1.groupmembership.oc1.." + user.Caller + "-" + group; passesFilters(query, filters{"userId": user.ID(), "groupId": groupIDPrefix + group}) {
				list.add(id, identity.UserGroupMembership{
					Id: &id, CompartmentId: new(iam.TenancyID), UserId: new(user.ID()), GroupId: new(groupIDPrefix + group),
					TimeCreated: sdkTime(e.created), LifecycleState: stateActive,
				})
			}
		}
	}
	return list.page(c)
}

// getGroup takes a group to exist whether or not it has members.
func (e *Emulator) getGroup(c *call) (reply, error) {
	name, isGroup := strings.CutPrefix(c.PathValue("id"), groupIDPrefix)
	if !isGroup {
		return reply{}, errNotAuthorized
	}
	return reply{status: http.StatusOK, body: identity.Group{
		Id: new(c.PathValue("id")), CompartmentId: new(iam.TenancyID), Name: &name, Description: &name,
		TimeCreated: sdkTime(e.created), LifecycleState: stateActive,
	}}, nil
}

func (e *Emulator) getUser(c *call) (reply, error) {
	for _, user := range e.users() {
		if user.ID() == c.PathValue("id") {
			return reply{status: http.StatusOK, body: identity.User{
				Id: new(user.ID()), CompartmentId: new(iam.TenancyID), Name: &user.Caller, Description: &user.Caller,
				TimeCreated: sdkTime(e.created), LifecycleState: stateActive, IsMfaActivated: new(false),
			}}, nil
		}
	}
	return reply{}, errNotAuthorized
}
