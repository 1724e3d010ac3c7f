package answers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "troupe/test/e2e/support"
)

// The choices are few, so that matches overlap and tie.
var (
	apps      = []string{"cart", "front", "search", "stock"}
	hostnames = []string{"a.shop.test", "b.shop.test", "*.shop.test", "*.test"}
	paths     = []string{"/", "/", "/a", "/a", "/a/", "/a/b", "/ab", "/c", "/A", "/caf%C3%A9", "/a;v=1"}
	patterns  = []string{"/a/[0-9]+", "^/a.*", "/(ab|c)", "b$", "^/c"}
	// No client has this address, so a rule that asks for it can only be met by forgery.
	forgedAddress    = "192.0.2.9"
	forwardedHeaders = [][2]string{
		{"X-Real-IP", forgedAddress},
		{"X-Forwarded-For", forgedAddress},
		{"X-Forwarded-Proto", "https"},
		{"X-Forwarded-Port", "8080"},
		{"X-Forwarded-Host", "a.shop.test:80"},
		{"X-Forwarded-User", "v"},
	}
)

const (
	// idle has no endpoints, and canary is only ever its partner in a weighted rule.
	idle, canary  = "idle", "canary"
	routesPerSite = 6
	securePort    = 443
)

// site makes up listeners and routes, and requests to them.
type site struct {
	*rand.Rand
	// A rule that is closed or redirects takes many others off OCI, so only a third of the sites have any.
	hasClosedRules bool
	// Another third have mostly rules that OCI can serve.
	isPlain   bool
	listeners []listener
}

type listener struct {
	port     int
	hostname string
}

func newSite(seed uint64) *site {
	s := &site{Rand: rand.New(rand.NewPCG(seed, 0)), hasClosedRules: seed%3 == 2, isPlain: seed%3 == 1, listeners: []listener{{port: 80}}}
	for range 3 {
		if more := (listener{pick(s, 80, 8080, securePort), pick(s, "", pick(s, hostnames...))}); !slices.Contains(s.listeners, more) {
			s.listeners = append(s.listeners, more)
		}
	}
	return s
}

func pick[T any](s *site, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *site) oneIn(count int) bool { return s.IntN(count) == 0 }

func several[T any](count int, next func() T) (items []T) {
	for range count {
		items = append(items, next())
	}
	return items
}

// listenersField expects the Secret "public".
func (s *site) listenersField() string {
	var each []string
	for index, l := range s.listeners {
		switch name := fmt.Sprint("l", index); {
		case l.port == securePort:
			each = append(each, HTTPSListener(name, l.hostname, FromSecrets("public")))
		case l.hostname == "":
			each = append(each, HTTPListener(name, l.port))
		default:
			each = append(each, HTTPListener(name, l.port, fmt.Sprintf("hostname: %q", l.hostname)))
		}
	}
	return Listeners(each...)
}

// routes gives the fields of each spec. Most sites have a catch-all, which takes what a guard has missed.
func (s *site) routes() [][]string {
	specs := several(routesPerSite, s.route)
	if !s.oneIn(4) {
		specs = append(specs, []string{Rules(Rule(Prefix("/"), pick(s, apps...)))})
	}
	return specs
}

func (s *site) route() []string {
	fields := []string{Rules(several(1+s.IntN(3), s.rule)...)}
	if s.oneIn(2) {
		fields = append(fields, fmt.Sprintf("hostnames: [%q, %q]", pick(s, hostnames...), pick(s, hostnames...)))
	}
	if s.oneIn(4) {
		fields = append(fields, fmt.Sprintf("parentRefs: [{name: direct, sectionName: l%d}, {name: proxy, sectionName: l%[1]d}]", s.IntN(len(s.listeners))))
	}
	return fields
}

func (s *site) rule() string {
	switch {
	case s.isPlain && !s.oneIn(4):
		return Rule(AllOf(s.plainPath(), pick(s, "", "", Header("X-One", pick(s, "v", "v, w")))), pick(s, apps...))
	case s.hasClosedRules && s.oneIn(4):
		return pick(s, s.redirect(), s.redirect(), "{matches: [{"+s.match()+"}]}", Rule(s.match(), "absent"))
	case s.oneIn(10):
		return Rule(Prefix(pick(s, paths...)), pick(s, apps...), "filters: [{type: URLRewrite, urlRewrite: {"+s.newPrefix()+"}}]")
	case s.oneIn(6):
		return pick(s, Split(pick(s, paths...), idle+": 1", canary+": 1"), Rule(s.match(), idle))
	}
	return Rule(s.match(), pick(s, apps...))
}

func (s *site) newPrefix() string {
	return fmt.Sprintf("path: {type: ReplacePrefixMatch, replacePrefixMatch: %q}", pick(s, "/", "/new", "/new/"))
}

func (s *site) redirect() string {
	change := pick(s, "scheme: https", "scheme: https, port: 443", "hostname: moved.test", "port: 8443", s.newPrefix())
	return fmt.Sprintf("{matches: [{%s}], filters: [{type: RequestRedirect, requestRedirect: {%s, statusCode: %d}}]}",
		Prefix(pick(s, paths...)), change, pick(s, 301, 302))
}

func (s *site) plainPath() string { return pick(s, Prefix, Prefix, Prefix, Exact)(pick(s, paths...)) }

func (s *site) match() string {
	path := s.plainPath()
	if s.oneIn(8) {
		path = fmt.Sprintf("path: {type: RegularExpression, value: %q}", pick(s, patterns...))
	}
	if !s.oneIn(3) {
		return path
	}
	forwarded := pick(s, forwardedHeaders...)
	return AllOf(path, pick(s,
		Header("X-One", "v"), Header("x-one", pick(s, "w", "v, w", "é")), Header(forwarded[0], forwarded[1]), Header(forwarded[0], forwarded[1]),
		Query("p", "v"), Query("p", pick(s, "v w", "é")),
		pick(s, "headers", "queryParams")+": [{name: p, type: RegularExpression, value: '"+pick(s, "^v", "w$", "v|w")+"'}]"))
}

// visit is a request, in its parts.
type visit struct {
	port              int
	host, path, query string
	headers           []string
}

func (s *site) visit() visit {
	port := pick(s, s.listeners...).port
	return visit{port, s.host(port), s.path(), s.query(), slices.Concat(several(s.IntN(4), s.header)...)}
}

func (s *site) host(port int) string {
	name := pick(s, "a.shop.test", "a.shop.test", "b.shop.test", "x.a.shop.test", "shop.test", "elsewhere.invalid", "192.0.2.7")
	if s.oneIn(5) {
		name = strings.ToUpper(name)
	}
	if s.oneIn(6) {
		name += "."
	}
	return name + pick(s, "", "", "", fmt.Sprint(":", port), fmt.Sprint(":", port), ":81")
}

func (s *site) path() string {
	plain := func() string { return pick(s, pick(s, paths...), pick(s, "/a/7", "/a/b/c", "/c/d", "/z")) }
	if s.oneIn(2) {
		return plain()
	}
	return pick(s,
		plain()+pick(s, "/..", "/.", "/../..", "/%2e%2e", "/..;", "/", ";x", `\..`)+plain(),
		plain()+pick(s, "/..", "//", ";x", `\b`, "%2Fb", "/é", "/\xff", "%00", "%20"),
		pick(s, "//a", "/a//b", `/a\b`, "/%61", "/a/%62", "/%61/b", "/café", "/caf%c3%a9"))
}

func (s *site) query() string {
	pair := func() string {
		return pick(s, "p", "p", "p", "P", "%70", "q") + pick(s, "=v", "=v", "=w", "=%76", "=v+w", "=v%20w", "=é", "=%C3%A9", "=v;p=w", "=", "")
	}
	if pairs := several(s.IntN(4), pair); len(pairs) > 0 {
		return "?" + strings.Join(pairs, "&")
	}
	return ""
}

func (s *site) header() []string {
	if forged := pick(s, forwardedHeaders...); s.oneIn(2) {
		return forged[:]
	}
	return []string{pick(s, "X-One", "x-ONE", "P"), pick(s, "v", "v", "w", "V", "v, w", "é", "")}
}
