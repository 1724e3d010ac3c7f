package config

import (
	"cmp"
	"maps"
	"regexp"
	"time"
	"unicode/utf8"
)

const (
	maxFreeformTags   = 10
	maxDefinedTags    = 64
	maxTagValueLength = 256
	// DefaultTagSpace holds the tags that the tenancy adds.
	DefaultTagSpace = "Oracle-Tags"
)

// tagKeySyntax is printable ASCII without the space and the period.
var tagKeySyntax = regexp.MustCompile(`^[!-\-/-~]{1,100}$`)

// WithDefaultTags adds the defined tags that a tenancy puts on every new resource.
func (c *Config) WithDefaultTags(creator string, created time.Time) *Config {
	tagged := c.clone()
	tagged.DefinedTags = withDefaultTags(c.DefinedTags, creator, created)
	return tagged
}

func withDefaultTags(sent map[string]map[string]any, creator string, created time.Time) map[string]map[string]any {
	tags := map[string]map[string]any{
		DefaultTagSpace: {"CreatedBy": creator, "CreatedOn": created.Format(time.RFC3339)},
	}
	maps.Copy(tags, sent)
	return tags
}

// replaceTags replaces each map that is present as a whole.
func (c *Config) replaceTags(freeform map[string]string, defined, security map[string]map[string]any) {
	c.FreeformTags, c.DefinedTags = sentOr(freeform, c.FreeformTags), sentOr(defined, c.DefinedTags)
	c.SecurityAttributes = sentOr(security, c.SecurityAttributes)
}

// sentOr keeps the old tags only if the map was left out. An empty one removes them.
func sentOr[Value any](sent, old map[string]Value) map[string]Value {
	if sent == nil {
		return old
	}
	return sent
}

func checkFreeformTags(tags map[string]string) error {
	for _, key := range sortedKeys(tags) {
		if err := checkTag(key, tags[key]); err != nil {
			return err
		}
	}
	return requireRange("the number of freeformTags", len(tags), 0, maxFreeformTags)
}

func checkDefinedTags(namespaces map[string]map[string]any) error {
	count := 0
	for _, namespace := range sortedKeys(namespaces) {
		for _, key := range sortedKeys(namespaces[namespace]) {
			if err := cmp.Or(checkTagKey(namespace), checkTag(key, namespaces[namespace][key])); err != nil {
				return err
			}
			if namespace != DefaultTagSpace {
				count++
			}
		}
	}
	return requireRange("the number of definedTags", count, 0, maxDefinedTags)
}

func checkTag(key string, value any) error {
	text, isText := value.(string)
	return cmp.Or(
		checkTagKey(key),
		require(isText && utf8.RuneCountInString(text) <= maxTagValueLength,
			"the value of tag %q must be a string of at most %d characters", key, maxTagValueLength),
	)
}

func checkTagKey(key string) error {
	return require(tagKeySyntax.MatchString(key),
		"tag key %q must be 1 to 100 printable ASCII characters, with no space or period", key)
}
