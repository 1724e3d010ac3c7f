package config

import (
	"cmp"
	"fmt"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/ruleset"
)

// RuleSet returns one rule set.
func (c *Config) RuleSet(name string) (sdk.RuleSet, error) {
	return ruleSetKind.get(c.RuleSets, name)
}

// CreateRuleSet adds a rule set.
func (c *Config) CreateRuleSet(details sdk.CreateRuleSetDetails) error {
	return ruleSetKind.add(c.RuleSets, *details.Name, newRuleSet(*details.Name, details.Items))
}

// UpdateRuleSet replaces all the rules of a rule set.
func (c *Config) UpdateRuleSet(name string, details sdk.UpdateRuleSetDetails) error {
	return ruleSetKind.replace(c.RuleSets, name, newRuleSet(name, details.Items))
}

// DeleteRuleSet removes a rule set that no listener uses.
func (c *Config) DeleteRuleSet(name string) error {
	users := listenerKind.describeWhere(c.Listeners, func(listener sdk.Listener) bool {
		return slices.Contains(listener.RuleSetNames, name)
	})
	return ruleSetKind.remove(c.RuleSets, name, users)
}

// RulesOf compiles all the rule sets of a listener together.
func (c *Config) RulesOf(listener sdk.Listener) (*ruleset.Rules, error) {
	var items []sdk.Rule
	for _, name := range listener.RuleSetNames {
		items = append(items, c.RuleSets[name].Items...)
	}
	return ruleset.Compile(items)
}

func newRuleSet(name string, sent []sdk.Rule) sdk.RuleSet {
	items := slices.Clone(sent)
	for i, item := range items {
		switch rule := item.(type) {
		case sdk.RedirectRule:
			setDefault(&rule.ResponseCode, 302)
			items[i] = rule
		case sdk.HttpHeaderRule:
			setDefault(&rule.HttpLargeHeaderSizeInKB, ruleset.DefaultHeaderSizeInKB)
			setDefault(&rule.AreInvalidCharactersAllowed, false)
			items[i] = rule
		}
	}
	return sdk.RuleSet{Name: &name, Items: items}
}

func (c *Config) checkRuleSet(set sdk.RuleSet) error {
	if limit := c.limits.RulesPerRuleSet; len(set.Items) > limit {
		return apierror.LimitExceeded.Errorf("a rule set holds at most %d rules, not %d", limit, len(set.Items))
	}
	_, err := ruleset.Compile(set.Items)
	return cmp.Or(err, require(len(set.Items) > 0, "a rule set needs at least one rule"))
}

func (c *Config) checkRuleCount() error {
	count := 0
	for _, set := range c.RuleSets {
		count += len(set.Items)
	}
	if limit := c.limits.RuleSetRules; count > limit {
		return apierror.LimitExceeded.Errorf("the rule sets of a load balancer hold at most %d rules, not %d", limit, count)
	}
	return nil
}

func (c *Config) checkListenerRuleSets(listener sdk.Listener) error {
	if err := requireDistinct("rule set", listener.RuleSetNames); err != nil {
		return err
	}
	for _, name := range listener.RuleSetNames {
		if err := ruleSetKind.checkReference(c.RuleSets, name); err != nil {
			return err
		}
	}
	if _, err := c.RulesOf(listener); err != nil {
		return fmt.Errorf("its rule sets together: %w", err)
	}
	return nil
}
