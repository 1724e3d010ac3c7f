package ruleset

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	headerName     = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	barredInValues = regexp.MustCompile(`[\x00-\x08\x0a-\x1f\x7f$]|\{.*\}`)

	ownHeaders = []string{"Host", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Port", "X-Forwarded-Proto", "X-Real-IP"}
)

// headerEdit is given the keys under which its header is present.
type headerEdit struct {
	name string
	run  func(headers http.Header, keys []string)
}

type headerEdits []headerEdit

func (edits *headerEdits) set(name, value string) error {
	if err := checkValue(value); err != nil {
		return err
	}
	return edits.add(name, func(headers http.Header, keys []string) {
		deleteKeys(headers, keys)
		headers.Set(name, value)
	})
}

func (edits *headerEdits) remove(name string) error { return edits.add(name, deleteKeys) }

// extend leaves alone a header that is missing or has several values.
func (edits *headerEdits) extend(name, prefix, suffix string) error {
	if prefix+suffix == "" {
		return invalid("extending a header needs a prefix or a suffix")
	}
	if err := checkValue(prefix + suffix); err != nil {
		return err
	}
	return edits.add(name, func(headers http.Header, keys []string) {
		if len(keys) > 0 && len(headers[keys[0]]) == 1 {
			headers[keys[0]] = []string{prefix + headers[keys[0]][0] + suffix}
		}
	})
}

func (edits *headerEdits) add(name string, run func(http.Header, []string)) error {
	if !headerName.MatchString(name) {
		return invalid("%q is not a header name", name)
	}
	*edits = append(*edits, headerEdit{name, run})
	return nil
}

func (edits headerEdits) apply(headers http.Header) {
	for _, edit := range edits {
		keys := slices.Sorted(maps.Keys(headers))
		edit.run(headers, slices.DeleteFunc(keys, func(key string) bool { return !isSameHeader(key, edit.name) }))
	}
}

func (edits headerEdits) checkSparesOwnHeaders() error {
	for _, edit := range edits {
		if slices.ContainsFunc(ownHeaders, func(own string) bool { return isSameHeader(own, edit.name) }) {
			return invalid("no rule can change the request header %q", edit.name)
		}
	}
	return nil
}

func checkValue(value string) error {
	if value == "" || barredInValues.MatchString(value) {
		return invalid("the header value %q must not be empty, or hold $, {name} or a control character", value)
	}
	return nil
}

func isSameHeader(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", "-"), strings.ReplaceAll(b, "_", "-"))
}

func deleteKeys(headers http.Header, keys []string) {
	for _, key := range keys {
		delete(headers, key)
	}
}
