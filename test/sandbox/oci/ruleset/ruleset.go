// Package ruleset checks and runs the rules of rule sets: redirects, allow lists, and edits and limits of headers.
package ruleset

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// Rules are the rules of one listener, ready to run.
type Rules struct {
	redirects         []redirect
	request, response headerEdits
	allowed           []netip.Prefix
	limits            headerLimits
}

// Compile returns the rules, or the reason that OCI refuses them.
func Compile(items []sdk.Rule) (*Rules, error) {
	rules := &Rules{}
	for i, item := range items {
		if err := rules.add(item); err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return rules, rules.request.checkSparesOwnHeaders()
}

func (r *Rules) add(item sdk.Rule) error {
	switch rule := item.(type) {
	case sdk.RedirectRule:
		return r.addRedirect(rule)
	case sdk.AddHttpRequestHeaderRule:
		return r.request.set(*rule.Header, *rule.Value)
	case sdk.AddHttpResponseHeaderRule:
		return r.response.set(*rule.Header, *rule.Value)
	case sdk.RemoveHttpRequestHeaderRule:
		return r.request.remove(*rule.Header)
	case sdk.RemoveHttpResponseHeaderRule:
		return r.response.remove(*rule.Header)
	case sdk.ExtendHttpRequestHeaderValueRule:
		return r.request.extend(*rule.Header, valueOr(rule.Prefix, ""), valueOr(rule.Suffix, ""))
	case sdk.ExtendHttpResponseHeaderValueRule:
		return r.response.extend(*rule.Header, valueOr(rule.Prefix, ""), valueOr(rule.Suffix, ""))
	case sdk.AllowRule:
		return r.addAllowed(rule)
	case sdk.HttpHeaderRule:
		return r.setHeaderLimits(rule)
	case sdk.ControlAccessUsingHttpMethodsRule:
		return apierror.NotEmulated("access control by method")
	default: // IP_BASED_MAX_CONNECTIONS is the one action left.
		return apierror.NotEmulated("connection limits")
	}
}

func (r *Rules) addAllowed(rule sdk.AllowRule) error {
	if len(rule.Conditions) != 1 {
		return apierror.NotEmulated("access control by anything but one range of addresses")
	}
	source, isAddress := rule.Conditions[0].(sdk.SourceIpAddressCondition)
	if !isAddress {
		return apierror.NotEmulated("access control by VCN")
	}
	block, err := netip.ParsePrefix(*source.AttributeValue)
	if err != nil {
		return invalid("%q is not a CIDR block", *source.AttributeValue)
	}
	r.allowed = append(r.allowed, block)
	return nil
}

// Allows reports whether a client may use the listener. With no ALLOW rule, all may.
func (r *Rules) Allows(client netip.Addr) bool {
	return len(r.allowed) == 0 || slices.ContainsFunc(r.allowed, func(block netip.Prefix) bool { return block.Contains(client) })
}

// EditRequest changes the headers on their way to a backend.
func (r *Rules) EditRequest(headers http.Header) { r.request.apply(headers) }

// EditResponse changes the headers on their way from a backend.
func (r *Rules) EditResponse(headers http.Header) { r.response.apply(headers) }

func valueOr[T any](field *T, fallback T) T {
	if field == nil {
		return fallback
	}
	return *field
}

func invalid(format string, args ...any) error { return apierror.Invalid.Errorf(format, args...) }
