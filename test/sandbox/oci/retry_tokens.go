package oci

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"time"

	"troupe/test/sandbox/oci/apierror"
)

const (
	retryTokenLifetime  = 24 * time.Hour
	maxRetryTokenLength = 64
)

// retryRecord is the accepted request that first carried a retry token.
type retryRecord struct {
	fingerprint [sha256.Size]byte
	outcome     *workRequest
}

// runOnce runs an operation, unless the call's retry token shows that it was accepted before.
// A repeat is recognised ahead of if-match, which the first attempt may have made stale.
func (e *Emulator) runOnce(run operation, c *call) (reply, error) {
	token := c.Header.Get("opc-retry-token")
	if token == "" || !takesRetryToken(c) {
		return run(e, c)
	}
	if len(token) > maxRetryTokenLength {
		return reply{}, apierror.Invalid.Errorf("opc-retry-token is at most %d characters long", maxRetryTokenLength)
	}
	if first, found := e.retryTokens[token]; found && time.Since(first.outcome.accepted) < retryTokenLifetime {
		return first.replay(c)
	}
	answer, err := run(e, c)
	if err == nil {
		e.retryTokens[token] = retryRecord{fingerprint(c), answer.workRequest}
	}
	return answer, err
}

// pathsWithNoRetryToken ignore one on a POST or a PUT, so a repeat acts again.
var pathsWithNoRetryToken = []string{
	networkPrefix + nlbPath,
	certificatesPrefix + caBundlePath,
	certificatesPrefix + leafDeletionPath,
	corePrefix + publicIPLookupPath,
	corePrefix + groupPath + "/...",
	firewallPrefix + firewallPath,
	loggingPrefix + logPath,
}

func takesRetryToken(c *call) bool {
	return (c.Method == http.MethodPost || c.Method == http.MethodPut) && !slices.ContainsFunc(pathsWithNoRetryToken, func(pattern string) bool {
		_, matches := matchPath(pattern, c.URL.Path)
		return matches
	})
}

func (r retryRecord) replay(c *call) (reply, error) {
	if r.fingerprint != fingerprint(c) {
		return reply{}, apierror.VoidRetryToken.Errorf("the retry token was first used for a different request")
	}
	if r.outcome.owner.state == stateDeleted {
		return reply{}, apierror.VoidRetryToken.Errorf("the retry token was used for a resource that is now deleted")
	}
	return accepted(r.outcome), nil
}

func fingerprint(c *call) [sha256.Size]byte {
	return sha256.Sum256(append([]byte(c.Method+" "+c.URL.Path+"\n"), c.body...))
}
