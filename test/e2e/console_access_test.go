package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	firstToken  = "first-token-of-the-console"
	secondToken = "second-token-of-the-console"
)

// requireToken returns the mount that holds it.
func (c *controller) requireToken(token string) *mount {
	secret := newMount(c.s)
	secret.replace(map[string]string{"token": token + "\n"})
	c.set("console-token-file", secret.path("token"))
	c.consoleToken, c.secrets = token, append(c.secrets, token)
	return secret
}

func TestConsoleChecksHostAndOrigin(t *testing.T) {
	s := shared(t)
	c := s.consoleOf(s.replicas()[0])
	// A port-forward may change the port.
	for _, host := range []string{"localhost:9999", "127.0.0.1", "[::1]:8090"} {
		c.with("Host", host, "Origin", "http://"+host).expect(http.StatusOK, http.MethodGet, "/api/overview")
	}
	for _, path := range []string{"/", "/api/overview"} {
		for _, host := range []string{"example.com", "localhost.example.com", "127.0.0.1.example.com:8090"} {
			c.with("Host", host).expect(http.StatusForbidden, http.MethodGet, path)
		}
		for _, origin := range []string{"http://example.com", "http://127.0.0.1:1", "null"} {
			reply := c.with("Origin", origin).expect(http.StatusForbidden, http.MethodGet, path)
			s.Must(Equal("allowed origins", reply.header.Get("Access-Control-Allow-Origin"), ""))
		}
	}
}

func TestConsoleOnEveryAddressNeedsATokenThatCanRotate(t *testing.T) {
	s, own := withOwnController(t)
	port := strings.TrimPrefix(own.Console, "http://127.0.0.1")
	for _, host := range []string{"", "0.0.0.0", "[::]"} {
		own.launch("--console-address=" + host + port)
		s.Eventually(func() error { return Expect(own.process.HasExited(), "it runs on %q without a token", host) })
		s.Must(Equal("exit status", own.process.Wait(), 2))
	}
	s.Must(Contains(own.log(), "console-token-file"))

	own.set("console-address", port)
	own.set("console-actions", "true")
	secret := own.requireToken(firstToken)
	own.start()
	c := s.consoleOf(own.Replica).with("Host", "troupe.example.com")
	c.withToken(firstToken).overview()
	for _, stranger := range []console{c, c.withToken(""), c.withToken(secondToken), c.withToken(firstToken[:20]), c.withToken(firstToken + "x")} {
		for _, path := range []string{"overview", "actors", "load-balancers", "explain"} {
			stranger.expect(http.StatusUnauthorized, http.MethodGet, "/api/"+path)
		}
		stranger.expect(http.StatusUnauthorized, http.MethodPost, "/api/actors/GatewayClass/"+s.class+"/restart")
	}
	s.Must(Contains(c.failingCommand("actors"), "--token-file"))
	s.Must(Contains(c.command("actors", "--token-file", secret.path("token")), "Watcher/HTTPRoute"))

	secret.replace(map[string]string{"token": secondToken})
	s.Eventually(func() error {
		return Equal("status for the new token", c.withToken(secondToken).send(http.MethodGet, "/api/overview").status, http.StatusOK)
	})
	c.withToken(firstToken).expect(http.StatusUnauthorized, http.MethodGet, "/api/overview")
}

func TestActionsAreOffByDefault(t *testing.T) {
	s := shared(t)
	s.routeTo("shop")
	c, route := s.consoleOf(s.replicas()[0]), s.actorID("HTTPRoute", "shop")
	s.Must(Equal("actionsAllowed", c.actor(route).ActionsAllowed, false))
	for _, action := range []string{"/reconcile", "/restart"} {
		s.Must(Contains(c.expect(http.StatusForbidden, http.MethodPost, "/api/actors/"+route+action).body, "--console-actions"))
	}
	s.Must(Equal("restarts", c.actor(route).Restarts, 0))
}

func TestReconcileNowIsPostOnlyLoggedAndRepairsDrift(t *testing.T) {
	s, own := withOwnController(t)
	own.set("console-actions", "true")
	own.set("drift-interval", "0")
	own.start()
	c, g := own.console(), s.servingGateway("shop")
	actor := g.loadBalancerActor()
	order := "/api/actors/" + actor + "/reconcile"
	s.Must(Equal("actionsAllowed", c.actor(actor).ActionsAllowed, true))
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodDelete} {
		c.expect(http.StatusMethodNotAllowed, method, order)
	}
	c.with("Origin", "http://example.com").expect(http.StatusForbidden, http.MethodPost, order)
	c.expect(http.StatusBadRequest, http.MethodPost, "/api/actors/Watcher/Service/reconcile")
	c.expect(http.StatusNotFound, http.MethodPost, "/api/actors/"+s.actorID("HTTPRoute", "absent")+"/reconcile")

	s.AtConsole(http.MethodDelete, g.path("/listeners/"+names(g.loadBalancer().Listeners)[0]), "")
	g.awaitAnswer(get("/shop"), closed)
	c.with("Origin", c.url).expect(http.StatusAccepted, http.MethodPost, order)
	g.awaitAnswer(get("/shop"), "shop")
	s.Must(Contains(fmt.Sprint(c.actor(actor).Timeline), "asked for in the console"))
	logged := filter(own.logLines(), func(line string) bool { return strings.Contains(line, "asked for in the console") })
	s.Must(Equal("orders in the log", len(logged), 1))
	s.Must(Contains(logged[0], g.loadBalancerID(), "reconcile", "127.0.0.1"))
}
