package identity

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common/auth"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/signature"
	"troupe/test/sandbox/oci/strictjson"
)

// Federation exchanges an instance's certificate for a security token.
func (s *Service) Federation() http.Handler { return tokenEndpoint("/v1/x509", s.federate) }

func (s *Service) federate(r *http.Request, body []byte) (any, error) {
	details, err := strictjson.Decode[auth.X509FederationDetails](body)
	if err != nil {
		return nil, err
	}
	asking, err := s.instanceWith(details)
	if err == nil {
		_, err = signature.VerifyWithoutHost(r, body, asking, time.Now())
	}
	if err != nil {
		return nil, apierror.NotAuthenticated.Errorf("%v", err)
	}
	der, notBase64 := base64.StdEncoding.DecodeString(details.PublicKey)
	sessionKey, err := parseSessionKey(der)
	if err := errors.Join(notBase64, err); err != nil {
		return nil, apierror.Invalid.Errorf("publicKey: %v", err)
	}
	return auth.Token{Token: s.grant(asking.principal, sessionKey)}, nil
}

// instanceWith finds the instance whose present chain the request holds, with no armour or line breaks.
func (s *Service) instanceWith(details auth.X509FederationDetails) (*instance, error) {
	if details.FingerprintAlgorithm != "SHA256" {
		return nil, errors.New("fingerprintAlgorithm must be SHA256")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	bare := base64.StdEncoding.EncodeToString
	for _, known := range s.instances {
		if details.Certificate == bare(known.leaf) && slices.Equal(details.IntermediateCertificates, []string{bare(known.intermediate)}) {
			return known, nil
		}
	}
	return nil, errors.New("no instance has this certificate and intermediate")
}

// Identify implements signature.Keys for the instance's one key.
func (i *instance) Identify(keyID string) (signature.Identity, error) {
	digest := sha256.Sum256(i.leaf)
	if keyID != Tenancy+"/fed-x509-sha256/"+withColons(digest[:]) {
		return signature.Identity{}, errors.New("the keyId does not name the certificate")
	}
	return signature.Identity{Key: &i.key.PublicKey, Caller: i.caller}, nil
}
