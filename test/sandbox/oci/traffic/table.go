package traffic

import (
	"net"
	"net/http"
	"strings"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/condition"
	"troupe/test/sandbox/oci/config"
)

// table is a configuration made ready to serve: the listeners on each port.
type table map[uint16]portListeners

// portListeners share a port. The oldest comes first.
type portListeners []*listener

type listener struct {
	port        int
	hostnames   []string
	rules       []rule
	defaultPool *pool
	transport   http.RoundTripper
}

type rule struct {
	condition condition.Condition
	pool      *pool
}

func compile(c *config.Config, backends *upstream) (table, error) {
	pools := map[string]*pool{}
	for name, set := range c.BackendSets {
		pools[name] = newPool(set, backends)
	}
	compiled := table{}
	for _, name := range c.ListenerOrder {
		stored := c.Listeners[name]
		rules, err := compileRules(c, stored, pools)
		if err != nil {
			return nil, err
		}
		number := uint16(*stored.Port)
		compiled[number] = append(compiled[number], &listener{
			port:        *stored.Port,
			hostnames:   c.HostnamesOf(stored),
			rules:       rules,
			defaultPool: pools[*stored.DefaultBackendSetName],
			transport:   backends.transport(time.Duration(*stored.ConnectionConfiguration.IdleTimeout) * time.Second),
		})
	}
	return compiled, nil
}

func compileRules(c *config.Config, stored sdk.Listener, pools map[string]*pool) ([]rule, error) {
	if stored.RoutingPolicyName == nil {
		return nil, nil
	}
	var rules []rule
	for _, storedRule := range c.RoutingPolicies[*stored.RoutingPolicyName].Rules {
		parsed, err := condition.Parse(*storedRule.Condition)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule{parsed, pools[config.TargetOf(storedRule)]})
	}
	return rules, nil
}

// poolFor returns the backends of the first rule that matches.
func (l *listener) poolFor(r *http.Request) *pool {
	request := condition.NewRequest(r)
	for _, rule := range l.rules {
		if rule.condition.Matches(request) {
			return rule.pool
		}
	}
	return l.defaultPool
}

// forHost picks a listener by virtual hostname, in OCI's order of preference.
func (listeners portListeners) forHost(hostHeader string) *listener {
	host := strings.ToLower(withoutPort(hostHeader))
	for _, matches := range []hostnameTest{isExactly, hasLeadingWildcardFor, hasTrailingWildcardFor} {
		if found := listeners.longestMatch(host, matches); found != nil {
			return found
		}
	}
	for _, l := range listeners {
		if len(l.hostnames) == 0 {
			return l
		}
	}
	return listeners[0]
}

func (listeners portListeners) longestMatch(host string, matches hostnameTest) *listener {
	var best *listener
	longest := 0
	for _, l := range listeners {
		for _, hostname := range l.hostnames {
			if matches(hostname, host) && len(hostname) > longest {
				best, longest = l, len(hostname)
			}
		}
	}
	return best
}

type hostnameTest func(hostname, host string) bool

func isExactly(hostname, host string) bool { return hostname == host }

func hasLeadingWildcardFor(hostname, host string) bool {
	suffix, found := strings.CutPrefix(hostname, "*")
	return found && strings.HasSuffix(host, suffix)
}

func hasTrailingWildcardFor(hostname, host string) bool {
	prefix, found := strings.CutSuffix(hostname, "*")
	return found && strings.HasPrefix(host, prefix)
}

func withoutPort(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}
