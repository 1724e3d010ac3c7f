package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/opposite"
)

// The protocols of a listener.
const (
	HTTP  = "HTTP"
	HTTP2 = "HTTP2"
	GRPC  = "GRPC"
	TCP   = "TCP"
)

const (
	defaultIdleSeconds    = 60
	defaultTCPIdleSeconds = 300
	maxIdleSeconds        = 7200
)

// CreateListener adds a listener.
func (c *Config) CreateListener(details sdk.CreateListenerDetails) error {
	c.ListenerOrder = append(c.ListenerOrder, *details.Name)
	return listenerKind.add(c.Listeners, *details.Name, newListener(*details.Name, details))
}

// UpdateListener replaces a listener: a field that is left out is reset.
func (c *Config) UpdateListener(name string, details sdk.UpdateListenerDetails) error {
	return listenerKind.replace(c.Listeners, name, newListener(name, details))
}

// DeleteListener removes a listener.
func (c *Config) DeleteListener(name string) error {
	c.ListenerOrder = slices.DeleteFunc(c.ListenerOrder, func(other string) bool { return other == name })
	return listenerKind.remove(c.Listeners, name, nil)
}

// HostnamesOf returns the virtual hostnames of a listener, in lower case.
func (c *Config) HostnamesOf(listener sdk.Listener) []string {
	var hostnames []string
	for _, name := range listener.HostnameNames {
		if hostname, found := c.Hostnames[name]; found {
			hostnames = append(hostnames, strings.ToLower(*hostname.Hostname))
		}
	}
	return hostnames
}

// HasListener reports whether a listener can reach the set, by default or through its routing policy.
func (c *Config) HasListener(setName string) bool {
	for _, listener := range c.Listeners {
		if slices.Contains(c.setsReachedBy(listener), setName) {
			return true
		}
	}
	return false
}

func (c *Config) setsReachedBy(listener sdk.Listener) []string {
	reached := []string{*listener.DefaultBackendSetName}
	for _, rule := range c.RoutingPolicies[valueOf(listener.RoutingPolicyName)].Rules {
		if len(rule.Actions) > 0 { // The policy's own check refuses a rule with none.
			reached = append(reached, TargetOf(rule))
		}
	}
	return reached
}

func newListener(name string, details any) sdk.Listener {
	listener := convert[sdk.Listener](details)
	listener.Name = &name
	listener.SslConfiguration = withTLSDefaults(listener.SslConfiguration, false)
	listener.RuleSetNames = append([]string{}, listener.RuleSetNames...)
	idleSeconds := int64(defaultIdleSeconds)
	if *listener.Protocol == TCP {
		idleSeconds = defaultTCPIdleSeconds
	}
	setDefault(&listener.ConnectionConfiguration, sdk.ConnectionConfiguration{IdleTimeout: &idleSeconds})
	return listener
}

func (c *Config) checkListener(listener sdk.Listener) error {
	connection := listener.ConnectionConfiguration
	return cmp.Or(
		requireRange("port", *listener.Port, 1, maxPort),
		requireOneOf("protocol", *listener.Protocol, HTTP, HTTP2, GRPC, TCP),
		requireRange("idleTimeout", int(*connection.IdleTimeout), 1, maxIdleSeconds),
		require(*listener.Protocol != TCP || !readsHTTP(listener),
			"a TCP listener takes no hostnameNames, ruleSetNames or routingPolicyName"),
		notEmulatedIf(listener.PathRouteSetName != nil, "path route sets"),
		notEmulatedIf(len(connection.BackendTcpProxyProtocolOptions) > 0, "PROXY protocol options"),
		checkProxyProtocol(*listener.Protocol, connection.BackendTcpProxyProtocolVersion),
		c.checkListenerReferences(listener),
		c.checkListenerTLS(listener),
		c.checkListenerRuleSets(listener),
		c.checkListenerCookies(listener),
	)
}

func checkProxyProtocol(protocol string, version *int) error {
	if version == nil {
		return nil
	}
	return cmp.Or(
		require(protocol == TCP, "only a TCP listener takes a backendTcpProxyProtocolVersion"),
		requireRange("backendTcpProxyProtocolVersion", *version, 1, 2),
	)
}

func readsHTTP(listener sdk.Listener) bool {
	return len(listener.HostnameNames)+len(listener.RuleSetNames) > 0 || listener.RoutingPolicyName != nil
}

func (c *Config) checkListenerReferences(listener sdk.Listener) error {
	refusals := []error{backendSetKind.checkReference(c.BackendSets, *listener.DefaultBackendSetName)}
	for _, name := range listener.HostnameNames {
		refusals = append(refusals, hostnameKind.checkReference(c.Hostnames, name))
	}
	if listener.RoutingPolicyName != nil {
		refusals = append(refusals, routingPolicyKind.checkReference(c.RoutingPolicies, *listener.RoutingPolicyName))
	}
	return cmp.Or(refusals...)
}

// objectToSetsReached holds the TLS of each set against every listener that can reach it.
func (c *Config) objectToSetsReached() (objections []string) {
	for _, listener := range SortedByName(c.Listeners) {
		for _, name := range c.setsReachedBy(listener) {
			if set, exists := c.BackendSets[name]; exists {
				if err := c.checkReach(listener, set); err != nil {
					objections = append(objections, fmt.Sprintf("listener %q: %v", *listener.Name, err))
				}
			}
		}
	}
	return objections
}

func (c *Config) checkReach(listener sdk.Listener, set sdk.BackendSet) error {
	if set.SslConfiguration == nil {
		return require(*listener.Protocol != GRPC || c.Opposites.On(opposite.GRPCAllowsPlainBackends),
			"the protocol GRPC needs an sslConfiguration on backend set %q", *set.Name)
	}
	mixesKinds := len(valueOf(listener.SslConfiguration).CertificateIds) > 0 && set.SslConfiguration.CertificateName != nil
	return require(!mixesKinds || !c.Opposites.On(opposite.ServiceCertificateNeedsCABundle),
		"certificateIds cannot go with the certificateName of backend set %q", *set.Name)
}

// checkSharedPorts makes sure that the listeners on a port are alike, and that a Host picks one of them.
func (c *Config) checkSharedPorts() error {
	var claims []string
	oldest := map[int]sdk.Listener{}
	for _, name := range c.ListenerOrder {
		listener := c.Listeners[name]
		if first, shared := oldest[*listener.Port]; !shared {
			oldest[*listener.Port] = listener
		} else if err := checkAlike(first, listener); err != nil {
			return fmt.Errorf("listeners %q and %q share port %d: %w", *first.Name, name, *listener.Port, err)
		}
		if len(listener.HostnameNames) == 0 {
			claims = append(claims, fmt.Sprintf("port %d with no hostname", *listener.Port))
		}
		for _, hostname := range c.HostnamesOf(listener) {
			claims = append(claims, fmt.Sprintf("port %d with hostname %s", *listener.Port, hostname))
		}
	}
	return requireDistinct("among the listeners,", claims)
}

func checkAlike(a, b sdk.Listener) error {
	if *a.Protocol == TCP || *b.Protocol == TCP {
		return apierror.Invalid.Errorf("a TCP listener must be alone on its port")
	}
	if a.SslConfiguration == nil || b.SslConfiguration == nil {
		return require(a.SslConfiguration == b.SslConfiguration, "both or neither must have an sslConfiguration")
	}
	return cmp.Or(
		require(*a.Protocol == *b.Protocol, "they must have the same protocol"),
		require(slices.Equal(versionsOf(a.SslConfiguration), versionsOf(b.SslConfiguration)),
			"they must have the same sslConfiguration.protocols"),
	)
}
