package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mixedPort has listeners of both protocols.
const mixedPort = 8443

// mall makes up two Gateways and a ListenerSet on one load balancer, and routes with filters and weights.
type mall struct {
	*shop
	// usualEdits are those of most rules, since OCI serves edits only where the rules agree on them.
	usualEdits string
}

func (m *mall) manifests() string {
	m.usualEdits = m.edits()
	documents := []string{
		named("shared", config("loadBalancerId: ocid1.loadbalancer.shared")),
		m.gateway("old"),
		m.gateway("young"),
		named("extra", listenerSet("parentRef: {name: "+pick(m.shop, "old", "old", "young")+"}, listeners: "+m.listeners("extra"))),
	}
	for index := range 4 + m.IntN(6) {
		documents = append(documents, m.route(fmt.Sprint("r", index)))
	}
	return m.withClassAndServices(documents)
}

func (m *mall) gateway(name string) string {
	return named(name, object(gatewayAPI, "Gateway", `spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: shared}}
  allowedListeners: {namespaces: {from: Same}}
  listeners: `+m.listeners(name)))
}

func (m *mall) listeners(owner string) string {
	var bindings, all []string
	for range 1 + m.IntN(3) {
		port, protocol, tls := pick(m.shop, 80, 80, 443, 443, mixedPort), "HTTP", "null"
		if port == 443 || port == mixedPort && m.oneIn(2) {
			protocol, tls = "HTTPS", "{certificateRefs: [{name: "+pick(m.shop, "one", "other")+"}]}"
		}
		hostname := "'" + pick(m.shop, hostnames...) + "'"
		binding := fmt.Sprintf("port: %d, protocol: %s, hostname: %s", port, protocol, pick(m.shop, "null", hostname, hostname))
		if !slices.Contains(bindings, binding) {
			all = append(all, fmt.Sprintf("{name: %s%d, %s, tls: %s}", owner, len(all), binding, tls))
			bindings, m.ports = append(bindings, binding), append(m.ports, port)
		}
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func (m *mall) route(name string) string {
	parents := []string{"{name: old}", "{name: young}", "{kind: ListenerSet, name: extra}"}
	parents = slices.DeleteFunc(parents, func(string) bool { return m.oneIn(3) })
	return named(name, route(fmt.Sprintf("parentRefs: [%s], hostnames: %s, rules: %s",
		strings.Join(parents, ", "),
		m.list(m.IntN(2), func() string { return "'" + pick(m.shop, hostnames...) + "'" }),
		m.list(1+m.IntN(2), func() string { return m.rule(name) }))))
}

func (m *mall) rule(route string) string {
	if m.oneIn(4) {
		return fmt.Sprintf("{matches: [{path: %s}], filters: [{type: RequestRedirect, requestRedirect: {%s}}]}", m.path(), m.redirect(route))
	}
	backends := m.list(pick(m.shop, 1, 1, 2, 3), func() string {
		return fmt.Sprintf("{name: s%d, port: 80, weight: %d}", m.IntN(m.services), pick(m.shop, 0, 1, 1, 10, 33, 90))
	})
	header := fmt.Sprintf("[{type: RegularExpression, name: x-one, value: '%s'}]", pick(m.shop, "^v", "w$", "v.*", "V"))
	edits := m.usualEdits
	if m.oneIn(8) {
		edits = m.edits()
	}
	return fmt.Sprintf("{matches: [{path: %s, headers: %s}], filters: %s, backendRefs: %s}", m.path(), pick(m.shop, "[]", "[]", "[]", header), edits, backends)
}

func (m *mall) path() string {
	if m.oneIn(4) {
		return fmt.Sprintf("{type: RegularExpression, value: '%s'}", pick(m.shop, "/a.*", "^/a/", ".*c", "b$", "^/ab$", "/a+"))
	}
	return fmt.Sprintf("{type: %s, value: '%s'}", pick(m.shop, "PathPrefix", "PathPrefix", "Exact"), pick(m.shop, "/", pick(m.shop, paths...)))
}

func (m *mall) redirect(route string) string {
	return fmt.Sprintf("scheme: %s, hostname: %s, port: %s, statusCode: %d, path: %s",
		pick(m.shop, "null", "http", "https"), pick(m.shop, "null", route+".moved.test"), pick(m.shop, "null", "null", "8000"),
		pick(m.shop, 301, 302, 308), pick(m.shop, "null", "{type: ReplaceFullPath, replaceFullPath: /new}"))
}

var movedHost = regexp.MustCompile(`//(\w+)\.moved\.test`)

// moverIn finds the route that has put its name in a redirect's location.
func moverIn(location string) (route string, isNamed bool) {
	if found := movedHost.FindStringSubmatch(location); found != nil {
		return found[1], true
	}
	return "", false
}

func (m *mall) edits() string {
	changes := pick(m.shop, "{set: [{name: X-Tag, value: "+pick(m.shop, values...)+"}]}", "{remove: [x-debug]}")
	return pick(m.shop, "[]",
		"[{type: RequestHeaderModifier, requestHeaderModifier: "+changes+"}]",
		"[{type: ResponseHeaderModifier, responseHeaderModifier: "+changes+"}]")
}
