package signature

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// TokenPrefix starts the key id that holds a security token.
const TokenPrefix = "ST$"

// Keyring holds API keys by "tenancy/user/fingerprint", and session keys by "ST$token".
// The zero value is empty and ready.
type Keyring struct {
	mutex      sync.Mutex
	identities map[string]*Identity
}

// Add registers a key.
func (k *Keyring) Add(keyID string, identity Identity) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.identities == nil {
		k.identities = map[string]*Identity{}
	}
	k.identities[keyID] = &identity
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
