package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

// console is a client of one replica's console.
type console struct {
	s   *scenario
	url string
	// headers go with every request, as name, value, name, value.
	headers []string
}

type consoleReply struct {
	status int
	header http.Header
	body   string
}

func (s *scenario) consoleOf(replica control.Replica) console {
	return console{s: s, url: replica.Console}
}

// console bears the controller's token, if it has one.
func (c *controller) console() console {
	if c.consoleToken == "" {
		return c.s.consoleOf(c.Replica)
	}
	return c.s.consoleOf(c.Replica).withToken(c.consoleToken)
}

func (c console) with(headers ...string) console {
	c.headers = slices.Concat(c.headers, headers)
	return c
}

func (c console) withToken(token string) console { return c.with("Authorization", "Bearer "+token) }

func (c console) send(method, path string) consoleReply {
	c.s.Helper()
	request, err := http.NewRequest(method, c.url+path, nil)
	c.s.Must(err)
	for pair := range slices.Chunk(c.headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	c.s.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	c.s.Must(err)
	return consoleReply{response.StatusCode, response.Header, string(body)}
}

// expect also requires an error to say why, and nothing else.
func (c console) expect(status int, method, path string) consoleReply {
	c.s.Helper()
	reply := c.send(method, path)
	c.s.Must(Expect(reply.status == status, "%s %s with %q: got %d, want %d: %s", method, path, c.headers, reply.status, status, reply.body))
	if status >= http.StatusBadRequest {
		c.s.Must(Expect(decodeExactly[struct{ Error string }](c.s, reply.body).Error != "", "%s gives no reason", path))
	}
	return reply
}

func readConsole[T any](c console, path string) T {
	c.s.Helper()
	return decodeExactly[T](c.s, c.expect(http.StatusOK, http.MethodGet, path).body)
}

// decodeExactly fails if the text has a field that T lacks, or lacks one that T has.
func decodeExactly[T any](s *scenario, text string) (decoded T) {
	s.Helper()
	err := json.Unmarshal([]byte(text), &decoded)
	s.Must(Expect(err == nil, "%v in %s", err, text))
	again, err := json.Marshal(decoded)
	s.Must(err)
	s.Must(Equal("fields", s.fieldsOf([]byte(text)), s.fieldsOf(again)))
	return decoded
}

func (s *scenario) fieldsOf(text []byte) []string {
	var root any
	s.Must(json.Unmarshal(text, &root))
	paths := map[string]bool{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		paths[path] = true
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit(path, item)
			}
		case map[string]any:
			for name, member := range value {
				visit(path+"."+strings.ToLower(name[:1])+name[1:], member)
			}
		}
	}
	visit("", root)
	return slices.Sorted(maps.Keys(paths))
}

func (c console) overview() overview {
	c.s.Helper()
	return readConsole[overview](c, "/api/overview")
}

func (c console) actors(query string) []actorRow {
	c.s.Helper()
	return readConsole[[]actorRow](c, "/api/actors?"+query)
}

// actor waits for it to exist.
func (c console) actor(id string) actorInFull {
	c.s.Helper()
	c.s.Eventually(func() error {
		return Equal("status of "+id, c.send(http.MethodGet, "/api/actors/"+id).status, http.StatusOK)
	})
	return readConsole[actorInFull](c, "/api/actors/"+id)
}

func (c console) loadBalancer(g *gateway) loadBalancerInFull {
	c.s.Helper()
	return readConsole[loadBalancerInFull](c, "/api/load-balancers/"+g.loadBalancerID())
}

// readEverything returns every answer that the API has, one after another.
func (c console) readEverything() string {
	c.s.Helper()
	paths := []string{"overview", "actors", "load-balancers", "explain?url=http://example.com/shop"}
	for _, lb := range readConsole[[]loadBalancerRow](c, "/api/load-balancers") {
		paths = append(paths, "load-balancers/"+lb.ID)
	}
	answers := mapped(paths, func(path string) string { return c.expect(http.StatusOK, http.MethodGet, "/api/"+path).body })
	return strings.Join(slices.Concat(answers, mapped(c.actors(""), c.readUnlessGone)), "\n")
}

// readUnlessGone allows for other tests' GatewayClasses, which have an actor in every controller.
func (c console) readUnlessGone(actor actorRow) string {
	c.s.Helper()
	reply := c.send(http.MethodGet, "/api/actors/"+actor.ID)
	isGone := reply.status == http.StatusNotFound && !strings.Contains(actor.ID, c.s.Namespace) && !slices.Contains(idsOf(c.actors("")), actor.ID)
	c.s.Must(Expect(reply.status == http.StatusOK || isGone, "GET of %s: status %d: %s", actor.ID, reply.status, reply.body))
	return reply.body
}

// concernsOf gives each as "severity: text".
func (c console) concernsOf(actor string) []string {
	c.s.Helper()
	own := filter(c.overview().Attention, func(each concern) bool { return each.Actor == actor })
	return mapped(own, func(each concern) string { return each.Severity + ": " + each.Text })
}

func (c console) awaitConcern(actor string, parts ...string) {
	c.s.Helper()
	c.s.Eventually(func() error { return Contains(strings.Join(c.concernsOf(actor), "\n"), parts...) })
}

// actorID is that of an object in the test's namespace.
func (s *scenario) actorID(kind, name string) string { return kind + "/" + s.Namespace + "/" + name }

func (g *gateway) loadBalancerActor() string { return "LoadBalancer/" + g.loadBalancerID() }

func idsOf(actors []actorRow) []string {
	return mapped(actors, func(actor actorRow) string { return actor.ID })
}

func mapped[T, U any](items []T, change func(T) U) (changed []U) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
