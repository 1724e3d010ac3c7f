package oci_test

import (
	"fmt"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/identity"

	"troupe/test/sandbox/oci/iam"
)

const callerID = "ocid1.user.oc1.." + caller

func (c *cloud) identity() identity.IdentityClient {
	client := must(identity.NewIdentityClientWithConfigurationProvider(*c.client.ConfigurationProvider()))
	aim(&client.BaseClient, c.serveAPI(c.SignedIdentityAPI()))
	return client
}

func (c *cloud) getCompartment(id string) (identity.GetCompartmentResponse, error) {
	return c.identity().GetCompartment(c.t.Context(), identity.GetCompartmentRequest{CompartmentId: &id})
}

func (c *cloud) statementsIn(compartmentID string) (statements []string) {
	policies, _ := pagesOf(func(page *string) ([]identity.Policy, *string) {
		got := must(c.identity().ListPolicies(c.t.Context(), identity.ListPoliciesRequest{CompartmentId: &compartmentID, Page: page}))
		return got.Items, got.OpcNextPage
	})
	for _, policy := range policies {
		statements = append(statements, policy.Statements...)
	}
	return statements
}

func (c *cloud) ownGroups() (names []string) {
	client := c.identity()
	memberships, _ := pagesOf(func(page *string) ([]identity.UserGroupMembership, *string) {
		request := identity.ListUserGroupMembershipsRequest{CompartmentId: new(iam.TenancyID), UserId: new(callerID), Page: page}
		got := must(client.ListUserGroupMemberships(c.t.Context(), request))
		return got.Items, got.OpcNextPage
	})
	for _, membership := range memberships {
		names = append(names, *must(client.GetGroup(c.t.Context(), identity.GetGroupRequest{GroupId: membership.GroupId})).Name)
	}
	return names
}

func TestCompartments(t *testing.T) {
	const parent = "ocid1.compartment.oc1..prod"
	c := newCloud(t)
	describe := func(id string) string {
		got := must(c.getCompartment(id))
		return fmt.Sprint(*got.Name, " ", got.LifecycleState, " ", *got.CompartmentId)
	}
	wantEqual(t, "by default", describe(compartment), "test ACTIVE "+iam.TenancyID)
	wantEqual(t, "above the tenancy", must(c.getCompartment(iam.TenancyID)).CompartmentId, nil)
	succeed(t, c.SetCompartment(compartment, iam.Compartment{Name: "web", ParentID: parent, Deleted: true}))
	wantEqual(t, "once set", describe(compartment), "web DELETED "+parent)
	succeed(t, c.SetCompartment(compartment, iam.Compartment{Missing: true}))
	wantNotFound(t, errorOf(c.getCompartment(compartment)))
	wantNotFound(t, errorOf(c.getCompartment("ocid1.tenancy.oc1..another")))
}

func TestCallerFindsItsGroupsAndStatements(t *testing.T) {
	const admin, inspect, theirs = "Allow group Administrators to manage all-resources in tenancy",
		"Allow group ops to inspect all-resources in tenancy", "Allow any-user to manage all-resources in compartment test"
	c := newCloud(t)
	succeed(t, c.SetAccess("another", iam.Access{Statements: []string{theirs}, AttachedTo: compartment}))
	wantEqual(t, "user", *must(c.identity().GetUser(t.Context(), identity.GetUserRequest{UserId: new(callerID)})).Name, caller)
	wantEqual(t, "an administrator's groups", c.ownGroups(), []string{"Administrators"})
	wantEqual(t, "its policies", [][]string{c.statementsIn(iam.TenancyID), c.statementsIn(compartment)}, [][]string{{admin}, {theirs}})

	succeed(t, c.SetAccess(caller, iam.Access{Statements: []string{inspect}}))
	wantEqual(t, "groups", c.ownGroups(), []string{"ops"})
	wantEqual(t, "policies", [][]string{c.statementsIn(iam.TenancyID), c.statementsIn(compartment)}, [][]string{{admin, inspect}, nil})
	wantNotFound(t, errorOf(c.tryCreate(basicLoadBalancer())))
}
