package config

import (
	"cmp"
	"math"
	"net/http"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// RouteCookie is the name of the load balancer's cookie, unless a set gives it another.
const RouteCookie = "X-Oracle-BMC-LBS-Route"

func setPersistenceDefaults(set *sdk.BackendSet) {
	if application := set.SessionPersistenceConfiguration; application != nil {
		setDefault(&application.DisableFallback, false)
	}
	if own := set.LbCookieSessionPersistenceConfiguration; own != nil {
		setDefault(&own.CookieName, RouteCookie)
		setDefault(&own.Path, "/")
		setDefault(&own.DisableFallback, false)
		setDefault(&own.IsSecure, true)
		setDefault(&own.IsHttpOnly, true)
	}
}

func checkPersistence(set sdk.BackendSet) error {
	switch application, own := set.SessionPersistenceConfiguration, set.LbCookieSessionPersistenceConfiguration; {
	case application != nil && own != nil:
		return apierror.Invalid.Errorf("sessionPersistenceConfiguration and lbCookieSessionPersistenceConfiguration exclude each other")
	case application != nil:
		return checkCookie(http.Cookie{Name: *application.CookieName})
	case own != nil:
		return cmp.Or(
			checkCookie(http.Cookie{Name: *own.CookieName, Domain: valueOf(own.Domain), Path: *own.Path}),
			requireRange("maxAgeInSeconds", *cmp.Or(own.MaxAgeInSeconds, new(1)), 1, math.MaxInt32),
		)
	}
	return nil
}

func checkCookie(cookie http.Cookie) error {
	err := cookie.Valid()
	return require(err == nil, "the cookie for session persistence is not valid: %v", err)
}

// checkListenerCookies wants every set that the listener can reach to have a cookie that it can carry.
func (c *Config) checkListenerCookies(listener sdk.Listener) error {
	for _, name := range c.setsReachedBy(listener) {
		set := c.BackendSets[name]
		own := set.LbCookieSessionPersistenceConfiguration
		if err := cmp.Or(
			require(*listener.Protocol != TCP || own == nil && set.SessionPersistenceConfiguration == nil,
				"a TCP listener cannot use backend set %q, which has session persistence", name),
			require(listener.SslConfiguration != nil || own == nil || !*own.IsSecure,
				"a listener with no sslConfiguration cannot use backend set %q, whose cookie has isSecure", name),
		); err != nil {
			return err
		}
	}
	return nil
}
