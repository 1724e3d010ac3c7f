package signature

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

const securityTokenPrefix = "ST$"

// APIKeys holds users' keys by "tenancy/user/fingerprint". The zero value is empty and ready.
type APIKeys struct {
	identities sync.Map
}

// Add registers a key.
func (k *APIKeys) Add(keyID string, identity Identity) {
	k.identities.Store(keyID, identity)
}

// Identify implements Keys.
func (k *APIKeys) Identify(keyID string) (Identity, error) {
	if strings.HasPrefix(keyID, securityTokenPrefix) {
		return Identity{}, errors.New("the emulator does not implement security tokens")
	}
	identity, found := k.identities.Load(keyID)
	if !found {
		return Identity{}, fmt.Errorf("no API key has the id %q", keyID)
	}
	return identity.(Identity), nil
}
