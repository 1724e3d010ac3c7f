package iam_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"troupe/test/sandbox/oci/iam"
)

const (
	prod = "ocid1.compartment.oc1..prod"
	web  = "ocid1.compartment.oc1..web"
)

// allows asks whether the principal may use a subnet of the compartment web, which is in prod.
func allows(t *testing.T, who iam.PrincipalType, access iam.Access) bool {
	tenancy := iam.NewTenancy()
	require.NoError(t, tenancy.SetCompartment(web, iam.Compartment{ParentID: prod}))
	require.NoError(t, tenancy.SetAccess("me", access))
	return tenancy.Allows(iam.Principal{Caller: "me", Type: who}, iam.SubnetAttach, web)
}

func TestStatements(t *testing.T) {
	const anyone = "Allow any-user to use subnets in tenancy where "
	for _, test := range []struct {
		who       iam.PrincipalType
		statement string
		want      bool
	}{
		{iam.User, "Allow group ops to use subnets in tenancy", true},
		{iam.User, "ALLOW GROUP dev, 'Default'/'Ops'\n  TO MANAGE all-resources IN TENANCY", true},
		{iam.User, "Allow group id ocid1.group.oc1..ops to use virtual-network-family in tenancy", true},
		{iam.User, "Allow group dev to use subnets in tenancy", false},
		{iam.User, "Allow group ops to read subnets in tenancy", false},
		{iam.User, "Allow group ops to manage vcns in tenancy", false},
		{iam.User, "Allow dynamic-group ops to use subnets in tenancy", false},
		{iam.Instance, "Allow dynamic-group ops to use subnets in tenancy", true},
		{iam.Instance, "Allow group ops to use subnets in tenancy", false},
		{iam.Workload, "Allow dynamic-group ops to use subnets in tenancy", false},

		{iam.User, "Allow group ops to use subnets in compartment prod", true},
		{iam.User, "Allow group ops to use subnets in compartment prod:web", true},
		{iam.User, "Allow group ops to use subnets in compartment web", false},
		{iam.User, "Allow group ops to use subnets in compartment prod:web:inner", false},
		{iam.User, "Allow group ops to use subnets in compartment id " + web, true},
		{iam.User, "Allow group ops to use subnets in compartment id ocid1.compartment.oc1..other", false},

		{iam.Workload, anyone + "all {request.principal.type = 'workload', request.principal.cluster_id = '" + iam.ClusterID +
			"', request.principal.namespace = 'troupe-system', request.principal.service_account = 'troupe'}", true},
		{iam.Workload, anyone + "all {request.principal.type = 'workload', request.principal.namespace = 'other'}", false},
		{iam.Workload, anyone + "all {any {request.principal.namespace='a,b', request.principal.namespace=/troupe-*/}, target.compartment.name='web'}", true},
		{iam.User, anyone + "request.principal.type = 'workload'", false},
		{iam.User, anyone + "request.permission != 'SUBNET_ATTACH'", false},
		{iam.User, anyone + "request.permission != 'SUBNET_DETACH'", true},
		{iam.User, anyone + "request.principal.namespace != 'other'", false},
	} {
		got := allows(t, test.who, iam.Access{Groups: []string{"ops"}, Statements: []string{test.statement}})
		assert.Equal(t, test.want, got, "%s: %s", test.who, test.statement)
	}
}

func TestPolicyReachesOnlyBelowWhereItIsAttached(t *testing.T) {
	for location, want := range map[string]bool{"compartment web": true, "compartment prod": true, "compartment id " + web: true, "tenancy": false} {
		access := iam.Access{AttachedTo: prod, Statements: []string{"Allow group ops to use subnets in " + location}}
		assert.Equal(t, want, allows(t, iam.User, access), location)
		access.AttachedTo = "ocid1.compartment.oc1..other"
		assert.False(t, allows(t, iam.User, access), location)
	}
}

func TestMalformedSettingsAreRefused(t *testing.T) {
	tenancy := iam.NewTenancy()
	for _, statement := range []string{
		"", "Allow SUBJECT to use subnets in tenancy", "Allow group ops to own subnets in tenancy", "Allow group ops to use subnets",
		"Allow group a b to use subnets in tenancy", "Allow any-user to use subnets in tenancy where all {}",
		"Allow any-user to use subnets in tenancy where all {request.principal.type = workload}",
	} {
		assert.Error(t, tenancy.SetAccess("me", iam.Access{Statements: []string{statement}}), statement)
	}
	require.NoError(t, tenancy.SetCompartment(web, iam.Compartment{ParentID: prod}))
	assert.ErrorContains(t, tenancy.SetCompartment(prod, iam.Compartment{ParentID: web}), "inside itself")
	assert.Error(t, tenancy.SetCompartment(iam.TenancyID, iam.Compartment{Missing: true}))
}
