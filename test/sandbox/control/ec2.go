package control

import (
	"errors"
	"net/http"

	"troupe/test/sandbox/ec2"
)

var errNoEC2 = errors.New("this sandbox has no EC2: start it with --ec2")

type ec2Fault struct {
	Target string `json:"target"`
	ec2.Fault
}

func (s *Server) routeEC2(routes *http.ServeMux) {
	if s.EC2 == nil {
		routes.HandleFunc("/ec2/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, errNoEC2.Error(), http.StatusNotFound) })
		return
	}
	routes.Handle("GET /ec2/calls", list(s.EC2.Calls))
	routes.Handle("PUT /ec2/behaviour", action(s.configureEC2))
	routes.HandleFunc("DELETE /ec2/faults/{region}", func(w http.ResponseWriter, r *http.Request) {
		s.EC2.ClearFaults(r.PathValue("region"))
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) configureEC2(body []byte) error {
	change, err := decodeStrictly[ec2.Behaviour](body)
	if err != nil {
		return err
	}
	return s.EC2.Configure(change)
}

func (s *Server) injectEC2Fault(body []byte) error {
	if s.EC2 == nil {
		return errNoEC2
	}
	request, err := decodeStrictly[ec2Fault](body)
	if err != nil {
		return err
	}
	return s.EC2.Inject(request.Fault)
}

// EC2Calls lists every call that EC2 has been sent.
func (c Client) EC2Calls() ([]ec2.Call, error) { return get[[]ec2.Call](c, "/ec2/calls") }

// ConfigureEC2 changes how long things take in EC2, and its launch limit.
func (c Client) ConfigureEC2(change ec2.Behaviour) error {
	return c.send(http.MethodPut, "/ec2/behaviour", change)
}

// BreakEC2 injects a fault between the replicas and EC2.
func (c Client) BreakEC2(fault ec2.Fault) error {
	return c.send(http.MethodPost, "/faults", ec2Fault{"ec2", fault})
}

// MendEC2 ends the faults that name a region.
func (c Client) MendEC2(region string) error {
	return c.send(http.MethodDelete, "/ec2/faults/"+region, nil)
}
