package config

import (
	"cmp"
	"fmt"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/condition"
	"troupe/test/sandbox/oci/opposite"
)

const (
	languageVersion   = sdk.RoutingPolicyConditionLanguageVersionV1
	maxRulesPerPolicy = 100
)

// RoutingPolicy returns one routing policy.
func (c *Config) RoutingPolicy(name string) (sdk.RoutingPolicy, error) {
	return routingPolicyKind.get(c.RoutingPolicies, name)
}

// CreateRoutingPolicy adds a routing policy.
func (c *Config) CreateRoutingPolicy(details sdk.CreateRoutingPolicyDetails) error {
	policy := convert[sdk.RoutingPolicy](details)
	return cmp.Or(routingPolicyKind.add(c.RoutingPolicies, *details.Name, policy), c.checkWrittenPolicy(policy))
}

// UpdateRoutingPolicy replaces all the rules of a routing policy.
func (c *Config) UpdateRoutingPolicy(name string, details sdk.UpdateRoutingPolicyDetails) error {
	policy := convert[sdk.RoutingPolicy](details)
	policy.Name = &name
	policy.ConditionLanguageVersion = cmp.Or(policy.ConditionLanguageVersion, languageVersion)
	return cmp.Or(routingPolicyKind.replace(c.RoutingPolicies, name, policy), c.checkWrittenPolicy(policy))
}

// DeleteRoutingPolicy removes a routing policy that no listener uses.
func (c *Config) DeleteRoutingPolicy(name string) error {
	users := listenerKind.describeWhere(c.Listeners, func(listener sdk.Listener) bool {
		return listener.RoutingPolicyName != nil && *listener.RoutingPolicyName == name
	})
	return routingPolicyKind.remove(c.RoutingPolicies, name, users)
}

// TargetOf names the backend set of a stored rule. Forwarding is the only action that OCI has.
func TargetOf(rule sdk.RoutingRule) string {
	return *rule.Actions[0].(sdk.ForwardToBackendSet).BackendSetName
}

func (c *Config) checkRoutingPolicy(policy sdk.RoutingPolicy) error {
	var names []string
	total := 0
	for _, rule := range policy.Rules {
		predicates, err := c.checkRule(rule)
		if err != nil {
			return fmt.Errorf("rule %q: %w", *rule.Name, err)
		}
		names = append(names, *rule.Name)
		total += predicates
	}
	return cmp.Or(
		c.checkConditionCount(total),
		requireOneOf("conditionLanguageVersion", string(policy.ConditionLanguageVersion), string(languageVersion)),
		require(len(policy.Rules) > 0, "a policy needs at least one rule"),
		require(len(policy.Rules) <= maxRulesPerPolicy, "a policy holds at most %d rules, not %d", maxRulesPerPolicy, len(policy.Rules)),
		requireDistinct("rule", names),
	)
}

func (c *Config) checkConditionCount(count int) error {
	if limit := c.limits.ConditionsPerPolicy; count > limit {
		return apierror.LimitExceeded.Errorf("a policy holds at most %d conditions, not %d", limit, count)
	}
	return nil
}

// checkWrittenPolicy applies the switches, which leave alone a policy that is already stored.
func (c *Config) checkWrittenPolicy(policy sdk.RoutingPolicy) error {
	refusesNegatedIndex, countsGroups := c.Opposites.On(opposite.NegatedIndexRefused), c.Opposites.On(opposite.GroupsCountAsConditions)
	if !refusesNegatedIndex && !countsGroups {
		return nil
	}
	total := 0
	for _, rule := range policy.Rules {
		parsed, err := condition.Parse(*rule.Condition)
		if err != nil {
			return nil // checkRule reports it.
		}
		if refusesNegatedIndex && condition.NegatesIndex(parsed) {
			return apierror.Invalid.Errorf("routing policy %q: rule %q: condition: [0] cannot go with a negated matcher", *policy.Name, *rule.Name)
		}
		total += parsed.Predicates() + condition.Groups(parsed)
	}
	if err := c.checkConditionCount(total); err != nil && countsGroups {
		return fmt.Errorf("routing policy %q: %w", *policy.Name, err)
	}
	return nil
}

func (c *Config) checkRule(rule sdk.RoutingRule) (predicates int, err error) {
	parsed, syntaxError := condition.Parse(*rule.Condition)
	if err := cmp.Or(
		require(identifier.MatchString(*rule.Name), "the name must match %s", identifier),
		require(syntaxError == nil, "condition: %v", syntaxError),
		require(len(rule.Actions) == 1, "a rule needs exactly one action"),
	); err != nil {
		return 0, err
	}
	return parsed.Predicates(), backendSetKind.checkReference(c.BackendSets, TargetOf(rule))
}
