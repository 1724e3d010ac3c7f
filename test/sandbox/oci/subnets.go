package oci

import (
	"net/http"
	"strings"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/vcn"
)

const subnetsPath = "/20160918/subnets/"

// subnet has fields of the SDK's core.Subnet.
type subnet struct {
	ID             string `json:"id"`
	CIDRBlock      string `json:"cidrBlock"`
	LifecycleState string `json:"lifecycleState"`
}

// ClosePort stands for a missing security rule, until ClearFaults.
func (e *Emulator) ClosePort(port vcn.ClosedPort) { e.network.Close(port) }

func (e *Emulator) getSubnet(c *call) (reply, error) {
	id := strings.TrimPrefix(c.URL.Path, subnetsPath)
	if !strings.HasPrefix(id, "ocid1.") || strings.Contains(id, "/") {
		return reply{}, apierror.NotFound.Errorf("subnet %s does not exist", id)
	}
	return reply{status: http.StatusOK, body: subnet{id, e.network.BlockOf(id).String(), "AVAILABLE"}}, nil
}
