package condition

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// spelling matches a string, which must stay as it is, or else something that can be written another way.
var spelling = regexp.MustCompile(`'[^']*'|"[^"]*"|\(i\s+|\s*(?:\b(?:not\s+)?(?:eq|equals?)\b|\bneq\b|!=|==?)\s*|,\s*|\s+`)

// Respell returns a valid condition with the same meaning, in other spacing and other words for equality.
func Respell(text string) string {
	respelt := spelling.ReplaceAllStringFunc(text, otherSpelling)
	if utf8.RuneCountInString(respelt) > maxLength {
		return text
	}
	return respelt
}

func otherSpelling(piece string) string {
	switch word := strings.Join(strings.Fields(piece), " "); {
	case word == "eq" || word == "equal" || word == "equals":
		return " == "
	case word == "=" || word == "==":
		return " eq "
	case word == "neq" || strings.HasPrefix(word, "not "):
		return " != "
	case word == "!=":
		return " not eq "
	case piece == ",":
		return ", "
	case word == ",":
		return ","
	case piece == " ":
		return "  "
	case word == "":
		return " "
	default:
		return piece
	}
}
