package operations

import (
	"slices"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// shortLife is renewed at half time, which leaves a busy machine some seconds for a new key.
const shortLife = "14s"

// forEachKind gives each test a controller that has programmed a Gateway with that kind of credential.
func forEachKind(t *testing.T, kinds []identity.Kind, tokenLifetime string, test func(*Controller, *Gateway, identity.Request)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			s, c := WithOwnController(t)
			request := identity.Request{Caller: c.Name, Kind: kind, TokenLifetime: tokenLifetime}
			c.Use(request)
			c.Set("log-level", "debug")
			c.Start()
			test(c, s.ServingGateway("shop"), request)
			c.ExpectSecretsKept()
		})
	}
}

var (
	kindsInFiles   = []identity.Kind{identity.APIKey, identity.SessionToken}
	kindsExchanged = []identity.Kind{identity.InstancePrincipal, identity.WorkloadIdentity}
)

func TestEncryptedKeyInANamedProfile(t *testing.T) {
	const passPhrase = "correct horse battery staple"
	s, c := WithOwnController(t)
	other := c.Issue(identity.Request{Caller: c.Name + "-default", Kind: identity.APIKey})
	named := c.Issue(identity.Request{Caller: c.Name, Kind: identity.APIKey})
	encrypted := s.Encrypted(named.PrivateKey, passPhrase)
	c.MountConfig(map[string]string{
		"config": other.Profile("DEFAULT", c.Mount.Path("other.pem")) +
			named.Profile("SHOP", c.Mount.Path("shop.pem"), "pass_phrase="+passPhrase),
		"other.pem": other.PrivateKey,
		"shop.pem":  encrypted,
	})
	c.Secrets = append(c.Secrets, passPhrase, encrypted)
	c.Set("oci-profile", "SHOP")
	c.Set("log-level", "debug")
	c.Start()

	s.ServingGateway("shop")
	s.Must(Equal("calls with the default profile", Summary(s.OCICalls(c.Name+"-default")), nil))
	c.ExpectSecretsKept()
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	forEachKind(t, kindsExchanged, shortLife, func(c *Controller, g *Gateway, _ identity.Request) {
		s, first := c.Scenario, c.Scenario.TokensOf(c.Name)[0]
		s.Eventually(func() error {
			return Expect(slices.ContainsFunc(s.OCICalls(c.Name), func(call oci.Write) bool { return call.Time.After(first.Expires) }),
				"no call has outlived the first token")
		})
		g.MoveRoute("shop", "/later")
		s.Must(Equal("calls answered with 401", Summary(s.Unauthenticated(c.Name)), nil))

		tokens, calls := s.TokensOf(c.Name), s.OCICalls(c.Name)
		s.Must(Expect(tokens[1].SessionKey != first.SessionKey, "the second token has the first one's session key"))
		s.Must(Expect(len(tokens) < len(calls)/2, "%d tokens for %d calls", len(tokens), len(calls)))
	})
}

func TestRevokedTokenIsRenewedFromItsRotatedSource(t *testing.T) {
	forEachKind(t, kindsExchanged, "1h", func(c *Controller, g *Gateway, request identity.Request) {
		s := c.Scenario
		s.Must(Equal("tokens before the revocation", len(s.TokensOf(c.Name)), 1))
		c.Use(request) // The old certificate, or service account token, now gets nothing.
		s.Must(s.Sandbox.Revoke(c.Name))
		g.MoveRoute("shop", "/later")
		// The load balancer's actor and the one that reads its health may each have a call under way.
		refused := len(s.Unauthenticated(c.Name))
		s.Must(Expect(refused == 1 || refused == 2, "%d calls were answered with 401", refused))
		s.Must(Equal("tokens", len(s.TokensOf(c.Name)), 2))
	})
}

func TestRotatedFileIsReadWithoutA401(t *testing.T) {
	rotate := func(c *Controller, g *Gateway, request identity.Request) {
		s := c.Scenario
		request.Caller += "-rotated"
		c.Use(request)
		s.Eventually(func() error { return Expect(len(s.OCICalls(request.Caller)) > 0, "the new credential is not in use") })
		s.Must(s.Sandbox.Revoke(c.Name))
		g.MoveRoute("shop", "/later")
		s.Must(Equal("calls answered with 401", Summary(slices.Concat(s.Unauthenticated(c.Name), s.Unauthenticated(request.Caller))), nil))
	}
	t.Parallel()
	t.Run("config", func(t *testing.T) { forEachKind(t, kindsInFiles, "1h", rotate) })
	t.Run("service account", func(t *testing.T) { forEachKind(t, []identity.Kind{identity.WorkloadIdentity}, shortLife, rotate) })
}

func TestRevokedFileShowsInStatusAndIsReadAgainAfterA401(t *testing.T) {
	forEachKind(t, kindsInFiles, "1h", func(c *Controller, g *Gateway, request identity.Request) {
		s := c.Scenario
		s.Must(s.Sandbox.Revoke(c.Name))
		route := s.ApplyRoute("shop", Rules(Rule(Prefix("/later"), "shop")))
		g.Await("Programmed=False", "NotAuthenticated")
		g.ExpectAnswer(GET("/shop"), "shop")
		c.ExpectSecretsKept()

		c.Use(request)
		refused := len(s.Unauthenticated(c.Name))
		route.Await("Programmed=True")
		g.Await("Programmed=True")
		// One request may have been under way as the files changed, and one more sends the controller to them.
		s.Must(Expect(len(s.Unauthenticated(c.Name)) <= refused+2, "the revoked credential stayed in use"))
	})
}
