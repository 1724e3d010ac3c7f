package signature

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"troupe/test/sandbox/oci/iam"
)

// TokenPrefix starts the key id that holds a security token.
const TokenPrefix = "ST$"

// Keyring holds API keys by "tenancy/user/fingerprint", and session keys by "ST$token".
// The zero value is empty and ready.
type Keyring struct {
	mutex      sync.Mutex
	identities map[string]*Identity
	principals map[string]iam.Principal // By caller.
}

// Add registers a key.
func (k *Keyring) Add(keyID string, identity Identity) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.identities == nil {
		k.identities, k.principals = map[string]*Identity{}, map[string]iam.Principal{}
	}
	k.identities[keyID] = &identity
	k.principals[identity.Caller] = iam.Principal{Caller: identity.Caller, Type: cmp.Or(identity.Type, iam.User)}
}

// PrincipalOf returns a caller as its newest key shows it.
func (k *Keyring) PrincipalOf(caller string) iam.Principal {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return cmp.Or(k.principals[caller], iam.Principal{Caller: caller, Type: iam.User})
}

// Principals returns every caller that has had a key.
func (k *Keyring) Principals() []iam.Principal {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return slices.Collect(maps.Values(k.principals))
}

// Revoke ends every key that the caller has now.
func (k *Keyring) Revoke(caller string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, identity := range k.identities {
		if identity.Caller == caller {
			identity.revoked = true
		}
	}
}

// Identify implements Keys. Its errors never repeat a token.
func (k *Keyring) Identify(keyID string) (Identity, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	switch identity, found := k.identities[keyID]; {
	case found:
		return *identity, nil
	case strings.HasPrefix(keyID, TokenPrefix):
		return Identity{}, errors.New("the security token is not known")
	default:
		return Identity{}, fmt.Errorf("no API key has the id %q", keyID)
	}
}

func (i Identity) checkInForce(now time.Time) error {
	switch {
	case i.revoked:
		return errors.New("the credential has been revoked")
	case !i.Expires.IsZero() && !now.Before(i.Expires):
		return errors.New("the security token has expired")
	}
	return nil
}
