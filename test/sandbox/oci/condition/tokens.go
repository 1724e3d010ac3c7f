package condition

import (
	"fmt"
	"regexp"
	"strings"
)

// nextToken matches a quoted string, a word, an operator or a bracket. A string holds no backslash
// and no single quote, because no way to escape either is documented.
var nextToken = regexp.MustCompile(`^(?:'[^'\\]*'|"[^"'\\]*"|[A-Za-z0-9_.]+|==|!=|[=()\[\],])`)

const whitespace = " \t\r\n"

// tokens is the part of a condition that is still to be parsed. Strings keep their quotes.
type tokens []string

func tokenize(text string) (tokens, error) {
	var found tokens
	for rest := strings.TrimLeft(text, whitespace); rest != ""; {
		token := nextToken.FindString(rest)
		if token == "" {
			return nil, fmt.Errorf("unexpected character or malformed string at offset %d", len(text)-len(rest))
		}
		found = append(found, token)
		rest = strings.TrimLeft(rest[len(token):], whitespace)
	}
	return found, nil
}

// peek returns the next token, or "" at the end.
func (t tokens) peek() string {
	if len(t) == 0 {
		return ""
	}
	return t[0]
}

// accept consumes the next token if it is one of those given.
func (t *tokens) accept(wanted ...string) bool {
	for _, token := range wanted {
		if t.peek() == token {
			*t = (*t)[1:]
			return true
		}
	}
	return false
}

// expect consumes the given tokens, in order.
func (t *tokens) expect(sequence ...string) error {
	for _, token := range sequence {
		if !t.accept(token) {
			return t.unexpected(fmt.Sprintf("%q", token))
		}
	}
	return nil
}

func (t tokens) unexpected(wanted string) error {
	if len(t) == 0 {
		return fmt.Errorf("expected %s, found the end", wanted)
	}
	return fmt.Errorf("expected %s, found %s", wanted, t.peek())
}

func isQuoted(token string) bool {
	return strings.HasPrefix(token, "'") || strings.HasPrefix(token, `"`)
}
