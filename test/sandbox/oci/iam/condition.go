package iam

import (
	"fmt"
	"regexp"
	"strings"
)

// condition is what follows "where". Its variables are those that apply to a request.
type condition func(variables map[string]string) bool

var (
	comparisonSyntax = regexp.MustCompile(`^([\w.-]+) ?(!?=) ?(?:'([^']*)'|/([^/]*)/)$`)
	listSyntax       = regexp.MustCompile(`(?i)^(all|any) ?\{(.*)\}$`)
)

func parseCondition(text string) (condition, error) {
	if text == "" {
		return func(map[string]string) bool { return true }, nil
	}
	return parseTerm(text)
}

func parseTerm(text string) (condition, error) {
	if parts := listSyntax.FindStringSubmatch(text); parts != nil {
		return parseList(strings.EqualFold(parts[1], "all"), parts[2])
	}
	parts := comparisonSyntax.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%q is not VARIABLE = 'VALUE', VARIABLE = /PATTERN/, all {...} or any {...}", text)
	}
	name, wantsMatch := strings.ToLower(parts[1]), parts[2] == "="
	pattern := regexp.MustCompile("(?i)^" + regexp.QuoteMeta(parts[3]) + strings.ReplaceAll(regexp.QuoteMeta(parts[4]), `\*`, ".*") + "$")
	// A comparison with a variable that does not apply is false, even with !=.
	return func(variables map[string]string) bool {
		return variables[name] != "" && pattern.MatchString(variables[name]) == wantsMatch
	}, nil
}

func parseList(needsAll bool, text string) (condition, error) {
	var terms []condition
	for _, entry := range splitAtOuterCommas(text) {
		term, err := parseTerm(strings.TrimSpace(entry))
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
	}
	return func(variables map[string]string) bool {
		for _, term := range terms {
			if term(variables) != needsAll {
				return !needsAll
			}
		}
		return needsAll
	}, nil
}

func splitAtOuterCommas(text string) (entries []string) {
	start, depth, isQuoted := 0, 0, false
	for at, character := range text {
		switch {
		case character == '\'':
			isQuoted = !isQuoted
		case isQuoted:
		case character == '{':
			depth++
		case character == '}':
			depth--
		case character == ',' && depth == 0:
			entries, start = append(entries, text[start:at]), at+1
		}
	}
	return append(entries, text[start:])
}
