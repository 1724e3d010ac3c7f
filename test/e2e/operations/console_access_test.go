package operations

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	firstToken  = "first-token-of-the-console"
	secondToken = "second-token-of-the-console"
)

// requireToken returns the mount that holds it.
func requireToken(c *Controller, token string) *Mount {
	secret := NewMount(c.Scenario)
	secret.Replace(map[string]string{"token": token + "\n"})
	c.Set("console-token-file", secret.Path("token"))
	c.ConsoleToken, c.Secrets = token, append(c.Secrets, token)
	return secret
}

func TestConsoleChecksHostAndOrigin(t *testing.T) {
	s := Shared(t)
	c := s.ConsoleOf(s.Replicas()[0])
	// A port-forward may change the port.
	for _, host := range []string{"localhost:9999", "127.0.0.1", "[::1]:8090"} {
		c.With("Host", host, "Origin", "http://"+host).Expect(http.StatusOK, http.MethodGet, "/api/overview")
	}
	for _, path := range []string{"/", "/api/overview"} {
		for _, host := range []string{"example.com", "localhost.example.com", "127.0.0.1.example.com:8090"} {
			c.With("Host", host).Expect(http.StatusForbidden, http.MethodGet, path)
		}
		for _, origin := range []string{"http://example.com", "http://127.0.0.1:1", "null"} {
			reply := c.With("Origin", origin).Expect(http.StatusForbidden, http.MethodGet, path)
			s.Must(Equal("allowed origins", reply.Header.Get("Access-Control-Allow-Origin"), ""))
		}
	}
}

func TestConsoleOnEveryAddressNeedsATokenThatCanRotate(t *testing.T) {
	s, own := WithOwnController(t)
	port := strings.TrimPrefix(own.Console, "http://127.0.0.1")
	for _, host := range []string{"", "0.0.0.0", "[::]"} {
		own.Launch("--console-address=" + host + port)
		s.Eventually(func() error { return Expect(own.Process.HasExited(), "it runs on %q without a token", host) })
		s.Must(Equal("exit status", own.Process.Wait(), 2))
	}
	s.Must(Contains(own.Log(), "console-token-file"))

	own.Set("console-address", port)
	own.Set("console-actions", "true")
	secret := requireToken(own, firstToken)
	own.Start()
	c := s.ConsoleOf(own.Replica).With("Host", "troupe.example.com")
	c.WithToken(firstToken).Overview()
	for _, stranger := range []ConsoleClient{c, c.WithToken(""), c.WithToken(secondToken), c.WithToken(firstToken[:20]), c.WithToken(firstToken + "x")} {
		for _, path := range []string{"overview", "actors", "load-balancers", "explain"} {
			stranger.Expect(http.StatusUnauthorized, http.MethodGet, "/api/"+path)
		}
		stranger.Expect(http.StatusUnauthorized, http.MethodPost, "/api/actors/GatewayClass/"+s.Class+"/restart")
	}
	s.Must(Contains(c.FailingCommand("actors"), "--token-file"))
	s.Must(Contains(c.Command("actors", "--token-file", secret.Path("token")), "Watcher/HTTPRoute"))

	secret.Replace(map[string]string{"token": secondToken})
	s.Eventually(func() error {
		return Equal("status for the new token", c.WithToken(secondToken).Send(http.MethodGet, "/api/overview").Status, http.StatusOK)
	})
	c.WithToken(firstToken).Expect(http.StatusUnauthorized, http.MethodGet, "/api/overview")
}

func TestActionsAreOffByDefault(t *testing.T) {
	s := Shared(t)
	s.RouteTo("shop")
	c, route := s.ConsoleOf(s.Replicas()[0]), s.ActorID("HTTPRoute", "shop")
	s.Must(Equal("actionsAllowed", c.Actor(route).ActionsAllowed, false))
	for _, action := range []string{"/reconcile", "/restart"} {
		s.Must(Contains(c.Expect(http.StatusForbidden, http.MethodPost, "/api/actors/"+route+action).Body, "--console-actions"))
	}
	s.Must(Equal("restarts", c.Actor(route).Restarts, 0))
}

func TestReconcileNowIsPostOnlyLoggedAndRepairsDrift(t *testing.T) {
	s, own := WithOwnController(t)
	own.Set("console-actions", "true")
	own.Set("drift-interval", "0")
	own.Start()
	c, g := own.ConsoleClient(), s.ServingGateway("shop")
	actor := g.LoadBalancerActor()
	order := "/api/actors/" + actor + "/reconcile"
	s.Must(Equal("actionsAllowed", c.Actor(actor).ActionsAllowed, true))
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodDelete} {
		c.Expect(http.StatusMethodNotAllowed, method, order)
	}
	c.With("Origin", "http://example.com").Expect(http.StatusForbidden, http.MethodPost, order)
	c.Expect(http.StatusBadRequest, http.MethodPost, "/api/actors/Watcher/Service/reconcile")
	c.Expect(http.StatusNotFound, http.MethodPost, "/api/actors/"+s.ActorID("HTTPRoute", "absent")+"/reconcile")

	s.AtConsole(http.MethodDelete, g.Path("/listeners/"+Names(g.LoadBalancer().Listeners)[0]), "")
	g.AwaitAnswer(GET("/shop"), Closed)
	c.With("Origin", c.URL).Expect(http.StatusAccepted, http.MethodPost, order)
	g.AwaitAnswer(GET("/shop"), "shop")
	s.Must(Contains(fmt.Sprint(c.Actor(actor).Timeline), "asked for in the console"))
	logged := Filter(own.LogLines(), func(line string) bool { return strings.Contains(line, "asked for in the console") })
	s.Must(Equal("orders in the log", len(logged), 1))
	s.Must(Contains(logged[0], g.LoadBalancerID(), "reconcile", "127.0.0.1"))
}
