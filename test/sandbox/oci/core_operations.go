package oci

const (
	// publicIPLookupPath is a POST that only reads.
	publicIPLookupPath = "/publicIps/actions/getByIpAddress"
	groupPath          = "/networkSecurityGroups/{id}"
)

// coreRoutes is as much of the Core Services API as is served.
var coreRoutes = []route{
	{"POST", publicIPLookupPath, (*Emulator).getPublicIPByAddress},
	{"GET", "/publicIps/{id}", (*Emulator).getPublicIP},
	{"GET", "/privateIps", (*Emulator).listPrivateIPs},
	{"GET", "/privateIps/{id}", (*Emulator).getPrivateIP},
	{"GET", "/vnics/{id}", (*Emulator).getVNIC},
	{"GET", "/vcns/{id}", (*Emulator).getVCN},
	{"GET", "/subnets", (*Emulator).listSubnets},
	{"GET", "/subnets/{id}", (*Emulator).getSubnet},
	{"GET", "/securityLists/{id}", (*Emulator).getSecurityList},

	{"POST", "/networkSecurityGroups", (*Emulator).createSecurityGroup},
	{"GET", "/networkSecurityGroups", (*Emulator).listSecurityGroups},
	{"GET", groupPath, (*Emulator).getSecurityGroup},
	{"PUT", groupPath, (*Emulator).updateSecurityGroup},
	{"DELETE", groupPath, (*Emulator).deleteSecurityGroup},

	{"GET", groupPath + "/securityRules", (*Emulator).listSecurityRules},
	{"POST", groupPath + "/actions/addSecurityRules", (*Emulator).addSecurityRules},
	{"POST", groupPath + "/actions/removeSecurityRules", (*Emulator).removeSecurityRules},

	notEmulated(groupPath+"/actions/updateSecurityRules", "editing security rules"),
	notEmulated(groupPath+"/actions/changeCompartment", "moving between compartments"),
	notEmulated(groupPath+"/vnics", "the list of a group's VNICs"),
	notEmulated("/securityLists/...", "listing or changing security lists"),
	notEmulated("/vcns/...", "listing or changing VCNs"),
}
