package ruleset

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/condition"
)

const (
	exactMatch         = sdk.PathMatchConditionOperatorExactMatch
	suffixMatch        = sdk.PathMatchConditionOperatorSuffixMatch
	longestPrefixMatch = sdk.PathMatchConditionOperatorForceLongestPrefixMatch
)

var redirectCodes = []int{301, 302, 303, 307, 308}

type redirect struct {
	path     string
	operator sdk.PathMatchConditionOperatorEnum
	status   int
	target   target
}

func (r *Rules) addRedirect(rule sdk.RedirectRule) error {
	condition, err := pathConditionOf(rule)
	if err != nil {
		return err
	}
	path := *condition.AttributeValue
	if slices.ContainsFunc(r.redirects, func(other redirect) bool { return other.path == path }) {
		return invalid("the path %q has a redirect already", path)
	}
	if !slices.Contains(redirectCodes, *rule.ResponseCode) {
		return invalid("responseCode must be one of %v, not %d", redirectCodes, *rule.ResponseCode)
	}
	to, err := newTarget(*rule.RedirectUri)
	r.redirects = append(r.redirects, redirect{path, condition.Operator, *rule.ResponseCode, to})
	return err
}

func pathConditionOf(rule sdk.RedirectRule) (condition sdk.PathMatchCondition, err error) {
	isPath := false
	if len(rule.Conditions) == 1 {
		condition, isPath = rule.Conditions[0].(sdk.PathMatchCondition)
	}
	switch operators := sdk.GetPathMatchConditionOperatorEnumStringValues(); {
	case !isPath:
		err = invalid("a redirect needs exactly one condition, on PATH")
	case !slices.Contains(operators, string(condition.Operator)):
		err = invalid("operator must be one of %v, not %q", operators, condition.Operator)
	case !urlText.MatchString(*condition.AttributeValue):
		err = invalid("attributeValue must be printable ASCII with no space, not %q", *condition.AttributeValue)
	case condition.Operator != suffixMatch && !strings.HasPrefix(*condition.AttributeValue, "/"):
		err = invalid("attributeValue must start with /, not %q", *condition.AttributeValue)
	}
	return condition, err
}

// Redirect returns the status and the Location for a request, or zero if no rule matches.
func (r *Rules) Redirect(incoming URI) (status int, location string) {
	return r.redirectWhere(incoming, func(rule redirect) bool { return rule.matches(incoming.Path) })
}

// RedirectNormalised matches the normalised path, whatever its case. The token {path} is still as it was sent.
func (r *Rules) RedirectNormalised(incoming URI) (status int, location string) {
	path := condition.LowerASCII(condition.Normalise(incoming.Path))
	return r.redirectWhere(incoming, func(rule redirect) bool {
		rule.path = condition.LowerASCII(rule.path)
		return rule.matches(path)
	})
}

// redirectWhere picks among the rules that match.
//
// OCI promises an order only among FORCE_LONGEST_PREFIX_MATCH rules. Otherwise the shortest path
// wins here, which exposes a client that counts on the most specific rule.
func (r *Rules) redirectWhere(incoming URI, matches func(redirect) bool) (status int, location string) {
	var matching, longestPrefix []redirect
	for _, rule := range r.redirects {
		switch {
		case !matches(rule):
		case rule.operator == longestPrefixMatch:
			longestPrefix = append(longestPrefix, rule)
		default:
			matching = append(matching, rule)
		}
	}
	if len(longestPrefix) > 0 {
		matching = append(matching, slices.MaxFunc(longestPrefix, byPathLength))
	}
	if len(matching) == 0 {
		return 0, ""
	}
	winner := slices.MinFunc(matching, byPathLength)
	return winner.status, winner.target.location(incoming)
}

func byPathLength(a, b redirect) int { return cmp.Compare(len(a.path), len(b.path)) }

func (r redirect) matches(path string) bool {
	switch r.operator {
	case exactMatch:
		return path == r.path
	case suffixMatch:
		return strings.HasSuffix(path, r.path)
	default:
		return strings.HasPrefix(path, r.path)
	}
}
