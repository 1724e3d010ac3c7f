// Package identity stands in for the sources of OCI credentials: users' keys and session tokens, the instance
// metadata service with the x509 federation endpoint, and OKE's workload identity endpoint.
package identity

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"troupe/test/sandbox/oci/iam"
	"troupe/test/sandbox/oci/signature"
)

// Tenancy holds every user, instance and workload.
const Tenancy = iam.TenancyID

// Kind is a way to authenticate to OCI.
type Kind string

// The kinds of credential.
const (
	APIKey            Kind = "api-key"
	SessionToken      Kind = "session-token"
	InstancePrincipal Kind = "instance-principal"
	WorkloadIdentity  Kind = "workload-identity"
)

var principalTypes = map[Kind]iam.PrincipalType{APIKey: iam.User, SessionToken: iam.User, InstancePrincipal: iam.Instance, WorkloadIdentity: iam.Workload}

// Request asks for a credential.
type Request struct {
	// Caller is the holder's name in the emulator's record.
	Caller string `json:"caller"`
	Kind   Kind   `json:"kind"`
	// TokenLifetime applies to each security token that comes of the credential. The default is an hour.
	TokenLifetime string `json:"tokenLifetime,omitempty"`
}

// Endpoints says where the handlers of a Service are served.
type Endpoints struct {
	MetadataURL         string `json:"metadataUrl"`
	AuthURL             string `json:"authUrl"`
	WorkloadIdentityURL string `json:"workloadIdentityUrl"`
	// ClusterAuthority is the PEM that a client of WorkloadIdentityURL must trust.
	ClusterAuthority string `json:"clusterAuthority"`
}

// Credential is what a client needs. Its MetadataURL is that of the caller's own instance.
type Credential struct {
	Endpoints
	Region      string `json:"region"`
	User        string `json:"user,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// PrivateKey is the PEM of a user's, a session's or an instance's key.
	PrivateKey string `json:"privateKey,omitempty"`
	// Token is a session token, or a service account's.
	Token string `json:"token,omitempty"`
}

// Service issues credentials, and registers with a keyring those that sign requests.
type Service struct {
	// Endpoints must be set before the first Issue.
	Endpoints Endpoints
	keyring   *signature.Keyring
	region    string

	mutex     sync.Mutex
	instances map[string]*instance // By caller.
	workloads map[string]workload  // By caller.
	tokens    map[string][]Token   // By caller.
}

// principal is someone who may ask for security tokens.
type principal struct {
	caller        string
	principalType iam.PrincipalType
	tokenLifetime time.Duration
}

func (p principal) id() string { return iam.Principal{Caller: p.caller, Type: p.principalType}.ID() }

// New returns a service that knows no one.
func New(keyring *signature.Keyring, region string) *Service {
	return &Service{
		keyring:   keyring,
		region:    region,
		instances: map[string]*instance{},
		workloads: map[string]workload{},
		tokens:    map[string][]Token{},
	}
}

// Issue makes a credential. An instance's certificate or a service account's token replaces the caller's last one.
func (s *Service) Issue(request Request) (Credential, error) {
	lifetime, err := time.ParseDuration(cmp.Or(request.TokenLifetime, "1h"))
	if err != nil || request.Caller == "" {
		return Credential{}, errors.New(`a credential needs a caller, and tokenLifetime must be a duration such as "10s"`)
	}
	issue, known := map[Kind]func(principal) Credential{
		APIKey:            s.issueAPIKey,
		SessionToken:      s.issueSessionToken,
		InstancePrincipal: s.issueInstance,
		WorkloadIdentity:  s.issueWorkload,
	}[request.Kind]
	if !known {
		return Credential{}, fmt.Errorf("there is no kind of credential %q", request.Kind)
	}
	credential := issue(principal{request.Caller, principalTypes[request.Kind], lifetime})
	credential.Region, credential.Endpoints = s.region, s.Endpoints
	credential.MetadataURL += "/" + request.Caller + metadataBase
	return credential, nil
}
