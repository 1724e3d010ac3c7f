package e2e

import (
	"slices"
	"testing"

	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// shortLife is renewed at half time, which leaves a busy machine some seconds for a new key.
const shortLife = "14s"

// forEachKind gives each test a controller that has programmed a Gateway with that kind of credential.
func forEachKind(t *testing.T, kinds []identity.Kind, tokenLifetime string, test func(*controller, *gateway, identity.Request)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			s, c := withOwnController(t)
			request := identity.Request{Caller: c.Name, Kind: kind, TokenLifetime: tokenLifetime}
			c.use(request)
			c.set("log-level", "debug")
			c.start()
			test(c, s.servingGateway("shop"), request)
			c.expectSecretsKept()
		})
	}
}

var (
	kindsInFiles   = []identity.Kind{identity.APIKey, identity.SessionToken}
	kindsExchanged = []identity.Kind{identity.InstancePrincipal, identity.WorkloadIdentity}
)

func TestEncryptedKeyInANamedProfile(t *testing.T) {
	const passPhrase = "correct horse battery staple"
	s, c := withOwnController(t)
	other := c.issue(identity.Request{Caller: c.Name + "-default", Kind: identity.APIKey})
	named := c.issue(identity.Request{Caller: c.Name, Kind: identity.APIKey})
	encrypted := s.encrypted(named.PrivateKey, passPhrase)
	c.mountConfig(map[string]string{
		"config": other.Profile("DEFAULT", c.mount.path("other.pem")) +
			named.Profile("SHOP", c.mount.path("shop.pem"), "pass_phrase="+passPhrase),
		"other.pem": other.PrivateKey,
		"shop.pem":  encrypted,
	})
	c.secrets = append(c.secrets, passPhrase, encrypted)
	c.set("oci-profile", "SHOP")
	c.set("log-level", "debug")
	c.start()

	s.servingGateway("shop")
	s.Must(Equal("calls with the default profile", summary(s.ociCalls(c.Name+"-default")), nil))
	c.expectSecretsKept()
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	forEachKind(t, kindsExchanged, shortLife, func(c *controller, g *gateway, _ identity.Request) {
		s, first := c.s, c.s.tokensOf(c.Name)[0]
		s.Eventually(func() error {
			return Expect(slices.ContainsFunc(s.ociCalls(c.Name), func(call oci.Write) bool { return call.Time.After(first.Expires) }),
				"no call has outlived the first token")
		})
		g.moveRoute("shop", "/later")
		s.Must(Equal("calls answered with 401", summary(s.unauthenticated(c.Name)), nil))

		tokens, calls := s.tokensOf(c.Name), s.ociCalls(c.Name)
		s.Must(Expect(tokens[1].SessionKey != first.SessionKey, "the second token has the first one's session key"))
		s.Must(Expect(len(tokens) < len(calls)/2, "%d tokens for %d calls", len(tokens), len(calls)))
	})
}

func TestRevokedTokenIsRenewedFromItsRotatedSource(t *testing.T) {
	forEachKind(t, kindsExchanged, "1h", func(c *controller, g *gateway, request identity.Request) {
		s := c.s
		s.Must(Equal("tokens before the revocation", len(s.tokensOf(c.Name)), 1))
		c.use(request) // The old certificate, or service account token, now gets nothing.
		s.Must(s.Sandbox.Revoke(c.Name))
		g.moveRoute("shop", "/later")
		// The load balancer's actor and the one that reads its health may each have a call under way.
		refused := len(s.unauthenticated(c.Name))
		s.Must(Expect(refused == 1 || refused == 2, "%d calls were answered with 401", refused))
		s.Must(Equal("tokens", len(s.tokensOf(c.Name)), 2))
	})
}

func TestRotatedFileIsReadWithoutA401(t *testing.T) {
	rotate := func(c *controller, g *gateway, request identity.Request) {
		s := c.s
		request.Caller += "-rotated"
		c.use(request)
		s.Eventually(func() error { return Expect(len(s.ociCalls(request.Caller)) > 0, "the new credential is not in use") })
		s.Must(s.Sandbox.Revoke(c.Name))
		g.moveRoute("shop", "/later")
		s.Must(Equal("calls answered with 401", summary(slices.Concat(s.unauthenticated(c.Name), s.unauthenticated(request.Caller))), nil))
	}
	t.Parallel()
	t.Run("config", func(t *testing.T) { forEachKind(t, kindsInFiles, "1h", rotate) })
	t.Run("service account", func(t *testing.T) { forEachKind(t, []identity.Kind{identity.WorkloadIdentity}, shortLife, rotate) })
}

func TestRevokedFileShowsInStatusAndIsReadAgainAfterA401(t *testing.T) {
	forEachKind(t, kindsInFiles, "1h", func(c *controller, g *gateway, request identity.Request) {
		s := c.s
		s.Must(s.Sandbox.Revoke(c.Name))
		route := s.applyRoute("shop", rules(rule(prefix("/later"), "shop")))
		g.await("Programmed=False", "NotAuthenticated")
		g.expectAnswer(get("/shop"), "shop")
		c.expectSecretsKept()

		c.use(request)
		refused := len(s.unauthenticated(c.Name))
		route.await("Programmed=True")
		g.await("Programmed=True")
		// One request may have been under way as the files changed, and one more sends the controller to them.
		s.Must(Expect(len(s.unauthenticated(c.Name)) <= refused+2, "the revoked credential stayed in use"))
	})
}
