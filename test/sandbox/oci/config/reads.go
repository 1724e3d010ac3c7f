package config

import (
	"slices"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/condition"
	"troupe/test/sandbox/oci/opposite"
)

// AsRead returns the configuration as the API shows it. With opposite.ReadsDiffer that is another
// spelling of what is stored, with the same meaning.
func (c *Config) AsRead() *Config {
	if !c.Opposites.On(opposite.ReadsDiffer) {
		return c
	}
	read := c.clone()
	for name, listener := range c.Listeners {
		listener.HostnameNames, listener.SslConfiguration = reversed(listener.HostnameNames), respellTLS(listener.SslConfiguration)
		read.Listeners[name] = listener
	}
	for name, set := range c.BackendSets {
		set.SslConfiguration = respellTLS(set.SslConfiguration)
		read.BackendSets[name] = set
	}
	for name, policy := range c.RoutingPolicies {
		policy.Rules = mapped(policy.Rules, respellCondition)
		read.RoutingPolicies[name] = policy
	}
	for name, set := range c.RuleSets {
		set.Items = mapped(set.Items, respellHeader)
		read.RuleSets[name] = set
	}
	return read
}

func respellTLS(stored *sdk.SslConfiguration) *sdk.SslConfiguration {
	if stored == nil {
		return nil
	}
	ssl := *stored
	ssl.Protocols = reversed(ssl.Protocols)
	return &ssl
}

func respellCondition(rule sdk.RoutingRule) sdk.RoutingRule {
	rule.Condition = new(condition.Respell(*rule.Condition))
	return rule
}

func respellHeader(item sdk.Rule) sdk.Rule {
	switch rule := item.(type) {
	case sdk.AddHttpRequestHeaderRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	case sdk.AddHttpResponseHeaderRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	case sdk.RemoveHttpRequestHeaderRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	case sdk.RemoveHttpResponseHeaderRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	case sdk.ExtendHttpRequestHeaderValueRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	case sdk.ExtendHttpResponseHeaderValueRule:
		rule.Header = inAnotherCase(rule.Header)
		return rule
	default:
		return item
	}
}

func inAnotherCase(name *string) *string {
	if upper := strings.ToUpper(*name); upper != *name {
		return &upper
	}
	return new(strings.ToLower(*name))
}

func reversed(stored []string) []string {
	list := slices.Clone(stored)
	slices.Reverse(list)
	return list
}

func mapped[T any](stored []T, change func(T) T) []T {
	list := make([]T, len(stored))
	for i, item := range stored {
		list[i] = change(item)
	}
	return list
}
