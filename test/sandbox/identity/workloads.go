package identity

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common/auth"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/signature"
	"troupe/test/sandbox/oci/strictjson"
)

// workload is a Pod's service account.
type workload struct {
	principal
	token string
}

func (s *Service) issueWorkload(holder principal) Credential {
	token := newJWT(holder.caller, time.Now(), time.Now().Add(24*time.Hour))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.workloads[holder.caller] = workload{holder, token}
	return Credential{Token: token}
}

// Workloads exchanges a service account's token for a security token.
func (s *Service) Workloads() http.Handler {
	return tokenEndpoint("/resourcePrincipalSessionTokens", s.admitWorkload)
}

type podKeyRequest struct {
	PodKey string `mandatory:"true" json:"podKey"`
}

func (s *Service) admitWorkload(r *http.Request, body []byte) (any, error) {
	asking, err := s.workloadWith(r.Header.Get("Authorization"))
	if err != nil {
		return nil, err
	}
	request, err := strictjson.Decode[podKeyRequest](body)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode([]byte(request.PodKey))
	if block == nil {
		return nil, apierror.Invalid.Errorf("podKey must be PEM")
	}
	sessionKey, err := parseSessionKey(block.Bytes)
	if err != nil {
		return nil, apierror.Invalid.Errorf("podKey: %v", err)
	}
	// The reply is JSON inside base64 inside a JSON string.
	token := auth.Token{Token: signature.TokenPrefix + s.grant(asking, sessionKey)}
	return base64.StdEncoding.EncodeToString(must(json.Marshal(token))), nil
}

func (s *Service) workloadWith(authorization string) (principal, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, known := range s.workloads {
		if authorization == "Bearer "+known.token {
			return known.principal, nil
		}
	}
	return principal{}, apierror.NotAuthenticated.Errorf("no service account has this token")
}
