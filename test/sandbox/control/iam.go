package control

import (
	"net/http"

	"troupe/test/sandbox/oci/iam"
)

// This file is what a tenancy's administrator does to policies and compartments.

// SetAccess lets a caller do only what the statements allow.
func (c Client) SetAccess(caller string, access iam.Access) error {
	return c.send(http.MethodPut, "/oci/access/"+caller, access)
}

// ClearAccess makes a caller an administrator again.
func (c Client) ClearAccess(caller string) error {
	return c.send(http.MethodDelete, "/oci/access/"+caller, nil)
}

// SetCompartment replaces all that has been chosen of a compartment.
func (c Client) SetCompartment(id string, settings iam.Compartment) error {
	return c.send(http.MethodPut, "/oci/compartments/"+id, settings)
}

func (s *Server) routeIAM(routes *http.ServeMux) {
	routes.Handle("PUT /oci/access/{id}", setting(s.Cloud.SetAccess))
	routes.HandleFunc("DELETE /oci/access/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.Cloud.ClearAccess(r.PathValue("id"))
		w.WriteHeader(http.StatusNoContent)
	})
	routes.Handle("PUT /oci/compartments/{id}", setting(s.Cloud.SetCompartment))
}
