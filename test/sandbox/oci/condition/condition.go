// Package condition parses and evaluates version 1 of OCI's routing policy language.
//
//	condition = predicate | ["not"] ("any" | "all") "(" condition {"," condition} ")"
//	predicate = operand matcher string | string ["not"] "in" "(" map ")"
//	operand   = "http.request.url.path" | map "[" string "]" ["[0]"]
//	map       = "http.request.headers" | "http.request.url.query" | "http.request.cookies"
//	matcher   = ["not"] ("eq" | "sw" | "ew")
//	string    = "'" text "'" | "(i '" text "')"
package condition

import (
	"slices"
)

// Condition is a parsed condition.
type Condition interface {
	// Matches reports whether the request meets the condition.
	Matches(*Request) bool
	// Predicates counts the leaves, which is what a policy's limit applies to.
	Predicates() int
}

// Groups counts the any(...) and all(...) in a condition.
func Groups(c Condition) (count int) {
	switch c := c.(type) {
	case negation:
		return Groups(c.Condition)
	case group:
		for _, member := range c.members {
			count += Groups(member)
		}
		return count + 1
	}
	return 0
}

// NegatesIndex reports whether some predicate has both [0] and a negated matcher.
func NegatesIndex(c Condition) bool {
	switch c := c.(type) {
	case negation:
		negated, isComparison := c.Condition.(comparison)
		return (isComparison && negated.operand.firstOnly) || NegatesIndex(c.Condition)
	case group:
		return slices.ContainsFunc(c.members, NegatesIndex)
	}
	return false
}

// group is any(...) or all(...).
type group struct {
	needsAll bool
	members  []Condition
}

func (g group) Matches(request *Request) bool {
	if g.needsAll {
		return !slices.ContainsFunc(g.members, func(c Condition) bool { return !c.Matches(request) })
	}
	return slices.ContainsFunc(g.members, func(c Condition) bool { return c.Matches(request) })
}

func (g group) Predicates() int {
	total := 0
	for _, member := range g.members {
		total += member.Predicates()
	}
	return total
}

type negation struct{ Condition }

func (n negation) Matches(request *Request) bool { return !n.Condition.Matches(request) }

// comparison holds if any value of its operand passes the test.
type comparison struct {
	operand    operand
	test       stringTest
	literal    literal
	testsAffix bool // The matcher is sw or ew.
}

func (c comparison) Matches(request *Request) bool {
	values, wanted := c.operand.values(request), c.literal
	if len(values) == 0 && c.operand.firstOnly && c.testsAffix {
		return request.absentHeaderMatches
	}
	if c.operand.variable == pathVariable && request.pathIgnoresCase {
		wanted.ignoresCase = true
	}
	return slices.ContainsFunc(values, func(value string) bool { return wanted.passes(c.test, value) })
}

func (comparison) Predicates() int { return 1 }

// presence holds if its operand has a value.
type presence struct{ operand operand }

func (p presence) Matches(request *Request) bool { return len(p.operand.values(request)) > 0 }

func (presence) Predicates() int { return 1 }

// operand selects the path, or the values under one key of a map.
type operand struct {
	variable  string
	key       literal
	firstOnly bool
}

func (o operand) values(request *Request) []string {
	if o.variable == pathVariable {
		return []string{request.path}
	}
	var values []string
	for _, entry := range request.entries(o.variable) {
		if o.key.passes(equal, entry.key) {
			values = append(values, entry.value)
		}
	}
	if o.firstOnly && len(values) > 1 {
		return values[:1]
	}
	return values
}

type stringTest func(value, literal string) bool

func equal(value, literal string) bool { return value == literal }

type literal struct {
	text        string
	ignoresCase bool
}

func (l literal) passes(test stringTest, value string) bool {
	if l.ignoresCase {
		return test(LowerASCII(value), LowerASCII(l.text))
	}
	return test(value, l.text)
}

// LowerASCII leaves every other byte as it is, which strings.ToLower does not.
func LowerASCII(text string) string {
	lower := []byte(text)
	for i, letter := range lower {
		if 'A' <= letter && letter <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
