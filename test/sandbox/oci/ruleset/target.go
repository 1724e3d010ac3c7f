package ruleset

import (
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

// URI is what the tokens of a redirect take from a request. Path and Query are as they were sent.
type URI struct{ Protocol, Host, Port, Path, Query string }

// target is a redirectUri, each part a template.
type target URI

const (
	token     = `\{(protocol|host|port|path|query)\}`
	escape    = `\\[\\{}]`
	plainText = `[!-\[\]-z|~]` // Printable ASCII without the space, the backslash and braces.
	pieces    = `(` + token + `|` + escape + `|` + plainText + `)*`
)

var (
	urlText        = regexp.MustCompile(`^[!-~]+$`)
	protocolSyntax = regexp.MustCompile(`^(HTTP|HTTPS|\{protocol\})$`)
	hostSyntax     = regexp.MustCompile(`^(` + token + `|[A-Za-z0-9.-])+$`)
	pathSyntax     = regexp.MustCompile(`^((/|\{path\})` + pieces + `)?$`)
	querySyntax    = regexp.MustCompile(`^((\?|\{query\})` + pieces + `)?$`)
)

func newTarget(uri sdk.RedirectUri) (target, error) {
	t := target{
		Protocol: valueOr(uri.Protocol, "{protocol}"),
		Host:     valueOr(uri.Host, "{host}"),
		Port:     "{port}",
		Path:     valueOr(uri.Path, "{path}"),
		Query:    valueOr(uri.Query, "{query}"),
	}
	if uri.Port != nil {
		t.Port = strconv.Itoa(*uri.Port)
	}
	switch {
	case !protocolSyntax.MatchString(t.Protocol):
		return t, invalid("redirectUri.protocol must be HTTP, HTTPS or {protocol}, not %q", t.Protocol)
	case !hostSyntax.MatchString(t.Host):
		return t, invalid("redirectUri.host must be made of a domain name and tokens, not %q", t.Host)
	case uri.Port != nil && (*uri.Port < 1 || *uri.Port > 65535):
		return t, invalid("redirectUri.port must be between 1 and 65535, not %d", *uri.Port)
	case !pathSyntax.MatchString(t.Path):
		return t, invalid("redirectUri.path must start with / or {path}, and hold only URL text, tokens and escapes, not %q", t.Path)
	case !querySyntax.MatchString(t.Query):
		return t, invalid("redirectUri.query must start with ? or {query}, and hold only URL text, tokens and escapes, not %q", t.Query)
	}
	return t, nil
}

// location prints the port even when it is the scheme's usual one.
func (t target) location(incoming URI) string {
	template := strings.ToLower(t.Protocol) + "://" + t.Host + ":" + t.Port + t.Path
	location := incoming.expand(template) + incoming.expand(t.queryFor(incoming))
	if strings.HasSuffix(location, "?") || strings.HasSuffix(location, "&") {
		return location[:len(location)-1]
	}
	return location
}

// queryFor returns the template of the query with its "?". An empty {query} takes its "&" with it.
func (t target) queryFor(incoming URI) string {
	query := "?" + strings.TrimPrefix(t.Query, "?")
	if incoming.Query == "" {
		return strings.NewReplacer("?{query}&", "?", "&{query}&", "&").Replace(query)
	}
	return query
}

func (u URI) expand(template string) string {
	return strings.NewReplacer(
		`\\`, `\`, `\{`, "{", `\}`, "}",
		"{protocol}", u.Protocol, "{host}", u.Host, "{port}", u.Port, "{path}", u.Path, "{query}", u.Query,
	).Replace(template)
}
