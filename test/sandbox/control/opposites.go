package control

import (
	"net/http"

	"troupe/test/sandbox/oci/opposite"
)

type oppositesRequest struct {
	CompartmentID string   `json:"compartmentId,omitempty"`
	Names         []string `json:"names"`
}

// SetOpposites turns exactly these switches of package opposite on for a compartment's load balancers,
// present and future. An empty compartmentID stands for every compartment.
func (c Client) SetOpposites(compartmentID string, names ...string) error {
	return c.send(http.MethodPut, "/oci/opposites", oppositesRequest{compartmentID, names})
}

// Opposites lists the switches that exist, whether on or off.
func (c Client) Opposites() ([]opposite.Switch, error) {
	return get[[]opposite.Switch](c, "/oci/opposites")
}

func (s *Server) setOpposites(body []byte) error {
	request, err := decodeStrictly[oppositesRequest](body)
	if err != nil {
		return err
	}
	return s.Cloud.SetOpposites(request.CompartmentID, request.Names...)
}
