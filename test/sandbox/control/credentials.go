package control

import (
	"encoding/json"
	"io"
	"net/http"

	"troupe/test/sandbox/identity"
)

func (s *Server) issueCredential(w http.ResponseWriter, r *http.Request) {
	credential, err := s.credentialFor(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(credential)
}

func (s *Server) credentialFor(content io.Reader) (identity.Credential, error) {
	body, err := io.ReadAll(content)
	if err != nil {
		return identity.Credential{}, err
	}
	request, err := decodeStrictly[identity.Request](body)
	if err != nil {
		return identity.Credential{}, err
	}
	return s.Identity.Issue(request)
}

func (s *Server) listTokens(w http.ResponseWriter, r *http.Request) {
	list(func() []identity.Token { return s.Identity.Tokens(r.PathValue("caller")) })(w, r)
}

func (s *Server) revokeCredentials(w http.ResponseWriter, r *http.Request) {
	s.Cloud.Keyring().Revoke(r.PathValue("caller"))
	w.WriteHeader(http.StatusNoContent)
}
