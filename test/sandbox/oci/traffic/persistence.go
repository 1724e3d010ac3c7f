package traffic

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/config"
)

const anyCookie = "*"

// persistence ties a client to a backend with a cookie, whose value names the set and then the backend.
type persistence struct {
	cookie    http.Cookie // Its Value is the set's part alone.
	fallsBack bool
	// applicationCookie, if not empty, is the backend's own cookie that starts and ends a session.
	applicationCookie string
}

// persistenceOf returns nil for a set that has none.
func persistenceOf(set sdk.BackendSet) *persistence {
	cookie := http.Cookie{Name: config.RouteCookie, Value: digest(*set.Name), Path: "/"}
	if stored := set.SessionPersistenceConfiguration; stored != nil {
		return &persistence{cookie: cookie, fallsBack: !*stored.DisableFallback, applicationCookie: *stored.CookieName}
	}
	stored := set.LbCookieSessionPersistenceConfiguration
	if stored == nil {
		return nil
	}
	cookie.Name, cookie.Path, cookie.Secure, cookie.HttpOnly = *stored.CookieName, *stored.Path, *stored.IsSecure, *stored.IsHttpOnly
	if stored.Domain != nil {
		cookie.Domain = *stored.Domain
	}
	if stored.MaxAgeInSeconds != nil {
		cookie.MaxAge = *stored.MaxAgeInSeconds
	}
	return &persistence{cookie: cookie, fallsBack: !*stored.DisableFallback}
}

func digest(text string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(text))) }

// chooseFor is choose for an HTTP request. A session stays with its backend even while that one drains.
func (p *pool) chooseFor(r *http.Request) *backend {
	if wanted, inSession := p.persistence.backendDigestIn(r); inSession {
		for _, b := range p.backends {
			if digest(b.address) == wanted && b.probe.IsHealthy() {
				return b
			}
		}
		if !p.persistence.fallsBack {
			return nil
		}
	}
	return p.choose(withoutPort(r.RemoteAddr))
}

// backendDigestIn ignores a cookie that is another set's.
func (p *persistence) backendDigestIn(r *http.Request) (string, bool) {
	if p == nil {
		return "", false
	}
	for _, sent := range r.CookiesNamed(p.cookie.Name) {
		if backendDigest, isOurs := strings.CutPrefix(sent.Value, p.cookie.Value); isOurs {
			return backendDigest, true
		}
	}
	return "", false
}

// mark adds the cookie to a backend's response, if that starts, moves or ends a session.
func (p *persistence) mark(response *http.Response, r *http.Request, from *backend) {
	if p == nil {
		return
	}
	cookie := p.cookie
	cookie.Value += digest(from.address)
	if p.applicationCookie == "" {
		if current, _ := p.backendDigestIn(r); current == digest(from.address) {
			return
		}
	} else if sets, deletes := p.applicationCookieIn(response); !sets && !deletes {
		return
	} else if !sets {
		cookie.Value, cookie.MaxAge = "", -1
	}
	response.Header.Add("Set-Cookie", cookie.String())
}

func (p *persistence) applicationCookieIn(response *http.Response) (sets, deletes bool) {
	for _, cookie := range response.Cookies() {
		if p.applicationCookie == anyCookie || p.applicationCookie == cookie.Name {
			expired := cookie.MaxAge < 0 || !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now())
			sets, deletes = sets || !expired, deletes || expired
		}
	}
	return sets, deletes
}
