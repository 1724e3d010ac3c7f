package config

import (
	"cmp"
	"fmt"
)

// Limits are the service limits of a load balancer that Oracle can raise. Zero means the usual one.
type Limits struct {
	Listeners           int `json:"listeners,omitempty"`
	BackendSets         int `json:"backendSets,omitempty"`
	Backends            int `json:"backends,omitempty"` // In all the sets together.
	Hostnames           int `json:"hostnames,omitempty"`
	ConditionsPerPolicy int `json:"conditionsPerPolicy,omitempty"`
	RuleSetRules        int `json:"ruleSetRules,omitempty"` // In all the rule sets together.
	RulesPerRuleSet     int `json:"rulesPerRuleSet,omitempty"`
}

func (l Limits) orUsual() Limits {
	return Limits{
		Listeners:           cmp.Or(l.Listeners, 16),
		BackendSets:         cmp.Or(l.BackendSets, 16),
		Backends:            cmp.Or(l.Backends, 512),
		Hostnames:           cmp.Or(l.Hostnames, 16),
		ConditionsPerPolicy: cmp.Or(l.ConditionsPerPolicy, 200),
		RuleSetRules:        cmp.Or(l.RuleSetRules, 50),
		RulesPerRuleSet:     cmp.Or(l.RulesPerRuleSet, 20),
	}
}

// Check refuses a negative limit.
func (l Limits) Check() error {
	least := min(l.Listeners, l.BackendSets, l.Backends, l.Hostnames, l.ConditionsPerPolicy, l.RuleSetRules, l.RulesPerRuleSet)
	if least < 0 {
		return fmt.Errorf("a limit cannot be %d", least)
	}
	return nil
}

// certificates has no known limit. This one lets every user of a bundle rotate at once, and no more.
func (l Limits) certificates() int { return 2 * (l.Listeners + l.BackendSets) }

// WithLimits returns the configuration under other limits, or says which of them it exceeds.
func (c *Config) WithLimits(limits Limits) (*Config, error) {
	return c.Apply(func(draft *Config) error {
		draft.limits = limits.orUsual()
		return nil
	})
}
