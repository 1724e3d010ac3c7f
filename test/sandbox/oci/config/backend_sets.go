package config

import (
	"cmp"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// The policies of a backend set.
const (
	RoundRobin       = "ROUND_ROBIN"
	LeastConnections = "LEAST_CONNECTIONS"
	IPHash           = "IP_HASH"
)

// BackendSet returns one backend set.
func (c *Config) BackendSet(name string) (sdk.BackendSet, error) {
	return backendSetKind.get(c.BackendSets, name)
}

// CreateBackendSet adds a backend set.
func (c *Config) CreateBackendSet(details sdk.CreateBackendSetDetails) error {
	return backendSetKind.add(c.BackendSets, *details.Name, newBackendSet(*details.Name, details))
}

// UpdateBackendSet replaces a backend set: a backend that is left out is dropped.
func (c *Config) UpdateBackendSet(name string, details sdk.UpdateBackendSetDetails) error {
	return backendSetKind.replace(c.BackendSets, name, newBackendSet(name, details))
}

// DeleteBackendSet removes a backend set that no listener or routing policy uses.
func (c *Config) DeleteBackendSet(name string) error {
	listeners := listenerKind.describeWhere(c.Listeners, func(listener sdk.Listener) bool {
		return *listener.DefaultBackendSetName == name
	})
	policies := routingPolicyKind.describeWhere(c.RoutingPolicies, func(policy sdk.RoutingPolicy) bool {
		return slices.ContainsFunc(policy.Rules, func(rule sdk.RoutingRule) bool { return TargetOf(rule) == name })
	})
	if len(listeners) == 0 && len(policies) > 0 {
		// Clients go by this status and these words.
		return apierror.Invalid.Errorf("backend set %q is used in %s", name, policies[0])
	}
	return backendSetKind.remove(c.BackendSets, name, listeners)
}

// UpdateHealthChecker replaces the health checker of a backend set.
func (c *Config) UpdateHealthChecker(setName string, details sdk.UpdateHealthCheckerDetails) error {
	set, err := c.BackendSet(setName)
	if err != nil {
		return err
	}
	set.HealthChecker = newHealthChecker(details)
	return backendSetKind.replace(c.BackendSets, setName, set)
}

func newBackendSet(name string, details any) sdk.BackendSet {
	set := convert[sdk.BackendSet](details)
	set.Name = &name
	set.SslConfiguration = withTLSDefaults(set.SslConfiguration, true)
	set.HealthChecker = newHealthChecker(set.HealthChecker)
	set.Backends = storedBackends(set.Backends)
	setPersistenceDefaults(&set)
	return set
}

func newHealthChecker(details any) *sdk.HealthChecker {
	checker := convert[sdk.HealthChecker](details)
	setDefault(&checker.Port, 0)
	setDefault(&checker.ReturnCode, 200)
	setDefault(&checker.ResponseBodyRegex, ".*")
	setDefault(&checker.Retries, 3)
	setDefault(&checker.TimeoutInMillis, 3000)
	setDefault(&checker.IntervalInMillis, 10000)
	setDefault(&checker.IsForcePlainText, false)
	setDefault(&checker.IsDynamicBackendWeightEnabled, false)
	return &checker
}

func (c *Config) checkBackendSet(set sdk.BackendSet) error {
	return cmp.Or(
		requireOneOf("policy", *set.Policy, RoundRobin, LeastConnections, IPHash),
		c.checkBackendTLS(set.SslConfiguration),
		notEmulatedIf(isSet(set.BackendMaxConnections), "connection limits"),
		checkPersistence(set),
		checkHealthChecker(set.HealthChecker),
		checkBackends(set),
	)
}

func checkHealthChecker(checker *sdk.HealthChecker) error {
	hasPath := urlPath.MatchString(valueOf(checker.UrlPath))
	return cmp.Or(
		requireOneOf("healthChecker.protocol", *checker.Protocol, "HTTP", "TCP"),
		require(hasPath || *checker.Protocol != "HTTP", "an HTTP health checker needs a urlPath that starts with /"),
		requireRange("healthChecker.port", *checker.Port, 0, maxPort),
		requireRange("healthChecker.returnCode", *checker.ReturnCode, 100, 599),
		checkSchedule(*checker.IntervalInMillis, minIntervalMillis, *checker.TimeoutInMillis, *checker.Retries),
		checkBodyPattern(checker.ResponseBodyRegex),
		notEmulatedIf(*checker.IsDynamicBackendWeightEnabled || checker.DefaultWeight != nil, "dynamic backend weights"),
	)
}
