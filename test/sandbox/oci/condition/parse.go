package condition

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	maxLength    = 4096
	maxGroupSize = 5
	maxNesting   = 1 // Groups inside the outermost one hold predicates only.
)

// Parse parses the condition of one routing rule and checks the limits that apply to a rule.
func Parse(text string) (Condition, error) {
	if utf8.RuneCountInString(text) > maxLength {
		return nil, fmt.Errorf("a condition is at most %d characters long", maxLength)
	}
	input, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	parsed, err := parseCondition(&input, 0)
	if err != nil {
		return nil, err
	}
	if len(input) > 0 {
		return nil, input.unexpected("the end")
	}
	return parsed, nil
}

func parseCondition(input *tokens, nesting int) (Condition, error) {
	switch next := input.peek(); {
	case next == "not" || next == "any" || next == "all":
		return parseGroup(input, nesting)
	case next == "(" || isQuoted(next):
		return parsePresence(input)
	default:
		return parseComparison(input)
	}
}

func parseGroup(input *tokens, nesting int) (Condition, error) {
	if nesting > maxNesting {
		return nil, fmt.Errorf("groups nest at most %d level deep", maxNesting)
	}
	negated := input.accept("not")
	parsed := group{needsAll: input.peek() == "all"}
	if !input.accept("any", "all") {
		return nil, input.unexpected("any or all")
	}
	if err := input.expect("("); err != nil {
		return nil, err
	}
	for more := true; more; more = input.accept(",") {
		member, err := parseCondition(input, nesting+1)
		if err != nil {
			return nil, err
		}
		parsed.members = append(parsed.members, member)
	}
	if len(parsed.members) > maxGroupSize {
		return nil, fmt.Errorf("a group holds at most %d conditions, not %d", maxGroupSize, len(parsed.members))
	}
	return negateIf(negated, parsed), input.expect(")")
}

func parsePresence(input *tokens) (Condition, error) {
	key, err := parseLiteral(input)
	if err != nil {
		return nil, err
	}
	negated := input.accept("not")
	if err := input.expect("in", "("); err != nil {
		return nil, err
	}
	variable := input.peek()
	if !input.accept(headersVariable, queryVariable, cookiesVariable) {
		return nil, input.unexpected("a map")
	}
	if err := checkKey(variable, key); err != nil {
		return nil, err
	}
	return negateIf(negated, presence{operand{variable: variable, key: key}}), input.expect(")")
}

func parseComparison(input *tokens) (Condition, error) {
	subject, err := parseOperand(input)
	if err != nil {
		return nil, err
	}
	parsed := comparison{operand: subject}
	negated, err := parseMatcher(input, &parsed)
	if err != nil {
		return nil, err
	}
	parsed.literal, err = parseLiteral(input)
	return negateIf(negated, parsed), err
}

func parseOperand(input *tokens) (parsed operand, err error) {
	parsed.variable = input.peek()
	if input.accept(pathVariable) {
		return parsed, nil
	}
	if !input.accept(headersVariable, queryVariable, cookiesVariable) {
		return parsed, input.unexpected("a variable")
	}
	if parsed.key, err = parseKey(input); err != nil {
		return parsed, err
	}
	if err = checkKey(parsed.variable, parsed.key); err != nil {
		return parsed, err
	}
	if parsed.variable == headersVariable && input.accept("[") {
		parsed.firstOnly = true
		err = input.expect("0", "]")
	}
	return parsed, err
}

func parseKey(input *tokens) (literal, error) {
	if err := input.expect("["); err != nil {
		return literal{}, err
	}
	key, err := parseLiteral(input)
	if err != nil {
		return literal{}, err
	}
	return key, input.expect("]")
}

func checkKey(variable string, key literal) error {
	if variable == headersVariable && !key.ignoresCase {
		return fmt.Errorf("a header name must be written (i '%s')", key.text)
	}
	return nil
}

func parseMatcher(input *tokens, into *comparison) (negated bool, err error) {
	into.test = equal
	if input.accept("!=", "neq") {
		return true, nil
	}
	if input.accept("=", "==") {
		return false, nil
	}
	negated = input.accept("not")
	switch {
	case input.accept("eq", "equal", "equals"):
		return negated, nil
	case input.accept("sw"):
		into.test = strings.HasPrefix
	case input.accept("ew"):
		into.test = strings.HasSuffix
	default:
		return false, input.unexpected("a matcher")
	}
	if into.operand.variable == headersVariable && !into.operand.firstOnly {
		return false, errors.New("sw and ew apply to one value of a header: add [0]")
	}
	into.testsAffix = true
	return negated, nil
}

func parseLiteral(input *tokens) (literal, error) {
	if !input.accept("(") {
		text, err := parseQuoted(input)
		return literal{text: text}, err
	}
	if err := input.expect("i"); err != nil {
		return literal{}, err
	}
	text, err := parseQuoted(input)
	if err != nil {
		return literal{}, err
	}
	return literal{text: text, ignoresCase: true}, input.expect(")")
}

func parseQuoted(input *tokens) (string, error) {
	token := input.peek()
	if !isQuoted(token) {
		return "", input.unexpected("a string")
	}
	input.accept(token)
	return token[1 : len(token)-1], nil
}

func negateIf(negated bool, c Condition) Condition {
	if negated {
		return negation{c}
	}
	return c
}
