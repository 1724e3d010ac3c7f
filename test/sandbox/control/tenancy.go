package control

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/certificates"
)

// This file is what a tenancy's administrator does outside the Load Balancer API.

type certificateRequest struct {
	CertificatePEM string `json:"certificatePem"`
	PrivateKeyPEM  string `json:"privateKeyPem"`
}

type caBundleRequest struct {
	CABundlePEM string `json:"caBundlePem"`
}

type limitsRequest struct {
	CompartmentID string `json:"compartmentId"`
	oci.Limits
}

type identified struct {
	ID string `json:"id"`
}

// AddCertificate imports a certificate into the Certificates service, and returns its OCID.
func (c Client) AddCertificate(certificatePEM, privateKeyPEM string) (string, error) {
	added, err := exchange[identified](c, http.MethodPost, "/oci/certificates", certificateRequest{certificatePEM, privateKeyPEM})
	return added.ID, err
}

// RotateCertificate replaces a certificate of the Certificates service, which keeps its OCID.
func (c Client) RotateCertificate(id, certificatePEM, privateKeyPEM string) error {
	return c.send(http.MethodPut, "/oci/certificates/"+id, certificateRequest{certificatePEM, privateKeyPEM})
}

// AddCABundle imports authorities into the Certificates service, and returns the bundle's OCID.
// The bundle is in the compartment CompartmentID.
func (c Client) AddCABundle(caBundlePEM string) (string, error) {
	added, err := exchange[identified](c, http.MethodPost, "/oci/ca-bundles", caBundleRequest{caBundlePEM})
	return added.ID, err
}

// SetLimits replaces the service limits of a compartment's load balancers.
func (c Client) SetLimits(compartmentID string, limits oci.Limits) error {
	return c.send(http.MethodPut, "/oci/limits", limitsRequest{compartmentID, limits})
}

// SetServiceLimits replaces the limits of the tenancy, or the quotas of a compartment, by names such as oci.BandwidthSum.
func (c Client) SetServiceLimits(compartmentID string, values map[string]int) error {
	return c.send(http.MethodPut, "/oci/service-limits/"+compartmentID, values)
}

// SetRateLimit makes OCI answer 429 past a rate. The zero value lifts the limit.
func (c Client) SetRateLimit(limit oci.RateLimit) error {
	return c.send(http.MethodPut, "/oci/rate-limit", limit)
}

func (s *Server) routeTenancy(routes *http.ServeMux) {
	service := s.Cloud.Certificates()
	routes.Handle("POST /oci/certificates", answerWithID(func(_ string, sent certificateRequest) (string, error) {
		return s.Cloud.AddCertificate(CompartmentID, sent.CertificatePEM, sent.PrivateKeyPEM)
	}))
	routes.Handle("PUT /oci/certificates/{id}", answerWithID(func(id string, sent certificateRequest) (string, error) {
		return id, service.RotateCertificate(id, sent.CertificatePEM, sent.PrivateKeyPEM)
	}))
	routes.Handle("POST /oci/ca-bundles", answerWithID(func(_ string, sent caBundleRequest) (string, error) {
		return s.Cloud.AddCABundle(CompartmentID, sent.CABundlePEM)
	}))
	routes.Handle("PUT /oci/limits", action(s.setLimits))
	routes.Handle("PUT /oci/service-limits/{id}", setting(s.Cloud.SetServiceLimits))
	routes.Handle("PUT /oci/rate-limit", action(s.setRateLimit))
}

func (s *Server) setRateLimit(body []byte) error {
	limit, err := decodeStrictly[oci.RateLimit](body)
	if err != nil {
		return err
	}
	return s.Cloud.SetRateLimit(limit)
}

func (s *Server) setLimits(body []byte) error {
	request, err := decodeStrictly[limitsRequest](body)
	if err != nil {
		return err
	}
	return s.Cloud.SetLimits(request.CompartmentID, request.Limits)
}

// setting serves a PUT of all that can be chosen of what the path names.
func setting[Settings any](set func(id string, settings Settings) error) http.HandlerFunc {
	return answerWithID(func(id string, sent Settings) (string, error) { return id, set(id, sent) })
}

// answerWithID answers with the OCID of what was stored.
func answerWithID[Request any](store func(idInPath string, sent Request) (string, error)) http.HandlerFunc {
	return answerWith(func(idInPath string, sent Request) (identified, error) {
		id, err := store(idInPath, sent)
		return identified{id}, err
	})
}

// answerWith answers with what store returns, or 400 or 404 with the reason.
func answerWith[Request, Answer any](store func(idInPath string, sent Request) (Answer, error)) http.HandlerFunc {
	handle := func(r *http.Request) (none Answer, err error) {
		body, readErr := io.ReadAll(r.Body)
		sent, decodeErr := decodeStrictly[Request](body)
		if err := errors.Join(readErr, decodeErr); err != nil {
			return none, err
		}
		return store(r.PathValue("id"), sent)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		switch stored, err := handle(r); {
		case errors.Is(err, certificates.ErrUnknownID):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(stored)
		}
	}
}
