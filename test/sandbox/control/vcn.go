package control

import (
	"net/http"

	"troupe/test/sandbox/oci"
)

// This file is what a tenancy's administrator does to the VCN.

type privateIPRequest struct {
	SubnetID string `json:"subnetId"`
}

// SetSubnet replaces all that has been chosen of a subnet. Once it has a SecurityList, even an empty
// one, its load balancers are held to security rules.
func (c Client) SetSubnet(id string, settings oci.Subnet) error {
	return c.send(http.MethodPut, "/oci/subnets/"+id, settings)
}

// AddSecurityGroup makes a network security group for backends, and returns its OCID.
func (c Client) AddSecurityGroup(group oci.UserGroup) (string, error) {
	added, err := exchange[identified](c, http.MethodPost, "/oci/security-groups", group)
	return added.ID, err
}

// SecurityGroups lists the network security groups, each with its rules.
func (c Client) SecurityGroups() ([]oci.SecurityGroup, error) {
	return get[[]oci.SecurityGroup](c, "/oci/security-groups")
}

// ReservePrivateIP sets aside an address of the subnet, for reservedIps.
func (c Client) ReservePrivateIP(subnetID string) (oci.ReservedIP, error) {
	return exchange[oci.ReservedIP](c, http.MethodPost, "/oci/reserved-private-ips", privateIPRequest{subnetID})
}

// SetReservedIP replaces what has been done with a reserved IP, public or private.
func (c Client) SetReservedIP(id string, settings oci.ReservedIPSettings) error {
	return c.send(http.MethodPut, "/oci/reserved-ips/"+id, settings)
}

// CallCoreAPI is CallNetworkAPI for the Core Services API, with a path such as /networkSecurityGroups.
func (c Client) CallCoreAPI(method, path string, body any) (http.Header, []byte, error) {
	return c.Call(method, "/oci/api/20160918"+path, body)
}

func (s *Server) routeVCN(routes *http.ServeMux) {
	routes.Handle("PUT /oci/subnets/{id}", setting(s.Cloud.SetSubnet))
	routes.Handle("PUT /oci/reserved-ips/{id}", setting(s.Cloud.SetReservedIP))
	routes.Handle("POST /oci/security-groups", answerWithID(func(_ string, sent oci.UserGroup) (string, error) {
		return s.Cloud.AddSecurityGroup(sent)
	}))
	routes.Handle("GET /oci/security-groups", list(s.Cloud.SecurityGroups))
	routes.Handle("POST /oci/reserved-private-ips", answerWith(func(_ string, sent privateIPRequest) (oci.ReservedIP, error) {
		return s.Cloud.ReservePrivateIP(sent.SubnetID)
	}))
}
