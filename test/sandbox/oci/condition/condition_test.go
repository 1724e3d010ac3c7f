package condition_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"troupe/test/sandbox/oci/condition"
)

// expand spells out the variables, to keep the tables narrow.
var expand = strings.NewReplacer(
	"PATH", "http.request.url.path", "HEADERS", "http.request.headers",
	"QUERY", "http.request.url.query", "COOKIES", "http.request.cookies",
	"YES", "http.request.url.path sw '/'", "NO", "http.request.url.path eq ''",
).Replace

func repeated(member string, times int) string {
	return strings.Repeat(member+",", times-1) + member
}

func TestMatches(t *testing.T) {
	r := httptest.NewRequest("GET", "/Shop/%61/../b?k=1&k=2&empty=&bare&=x&a%20b=c%3Dd+e&semi=x;y", nil)
	r.Host = "www.example.com:8080"
	r.Header = http.Header{"Color": {"Red", "blue"}, "List": {"a, b"}, "Cookie": {"id=7; theme=dark"}}
	request := condition.NewRequest(r)

	for text, want := range map[string]bool{
		"PATH eq '/Shop/%61/../b'":    true,
		"PATH eq '/Shop/b'":           false,
		"PATH sw '/Shop/a'":           false,
		"PATH sw '/shop'":             false,
		"PATH sw (i '/shop')":         true,
		`PATH sw "/Sh"`:               true,
		"PATH ew '/b'":                true,
		"PATH not ew '/b'":            false,
		"PATH not sw '/x'":            true,
		"HEADERS[(i 'color')]='blue'": true,

		"HEADERS[(i 'color')] == 'red'":                  false,
		"HEADERS[(i 'color')] equals (i 'red')":          true,
		"HEADERS[(i 'color')] != 'blue'":                 false,
		"HEADERS[(i 'color')] neq 'green'":               true,
		"HEADERS[(i 'color')][0] sw 'bl'":                false,
		"HEADERS[(i 'list')] eq 'a'":                     false,
		"HEADERS[(i 'list')] equal 'a, b'":               true,
		"HEADERS[(i 'absent')] eq ''":                    false,
		"HEADERS[(i 'absent')] not eq ''":                true,
		"HEADERS[(i 'absent')][0] sw ''":                 false,
		"HEADERS[(i 'host')] eq 'www.example.com'":       false,
		"HEADERS[(i 'host')][0] ew '.example.com:8080'":  true,
		"(i 'COLOR') in (HEADERS)":                       true,
		"all(QUERY['k'] eq '1', QUERY['k'] eq '2')":      true,
		"any(QUERY['K'] eq '1', QUERY['bare'] eq '')":    false,
		"all(QUERY[(i 'K')] eq '1', QUERY['empty']='')":  true,
		"all('bare' not in (QUERY), '' not in (QUERY))":  true,
		"all(QUERY['a b']='c=d e', QUERY['semi']='x;y')": true,
		"all(COOKIES['id'] eq '7', 'theme' in(COOKIES))": true,

		"all(YES, NO)":                      false,
		"any(NO, YES)":                      true,
		"not any(NO, NO)":                   true,
		"any(all(YES, NO), all(YES, YES))":  true,
		"all(YES, not all(YES), any(YES))":  false,
		"all(YES, any(NO, NO, NO, NO, NO))": false,
	} {
		parsed, err := condition.Parse(expand(text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := parsed.Matches(request); got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
		respelt := condition.Respell(expand(text))
		if parsed, err := condition.Parse(respelt); err != nil || respelt == expand(text) || parsed.Matches(request) != want {
			t.Errorf("%s is not another spelling of %s: %v", respelt, text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, reason := range map[string]string{
		"":                                    "expected a variable",
		"http.request.method eq 'GET'":        "expected a variable",
		"PATH cw 'x'":                         "expected a matcher",
		"PATH EQ '/'":                         "expected a matcher",
		"PATH not != '/'":                     "expected a matcher",
		"PATH eq":                             "expected a string",
		"PATH eq '/":                          "malformed string",
		`PATH eq '/a\b'`:                      "malformed string",
		`PATH eq "it's"`:                      "malformed string",
		"PATH eq 'it''s'":                     "expected the end",
		"not YES":                             "expected any or all",
		"any()":                               "expected a variable",
		"any(YES,)":                           "expected a variable",
		"any(YES":                             `expected ")"`,
		"HEADERS['host'] eq 'a'":              "must be written (i",
		"'host' in (HEADERS)":                 "must be written (i",
		"'a' in (PATH)":                       "expected a map",
		"HEADERS[(i 'host')] ew 'a'":          "add [0]",
		"HEADERS[(i 'host')][1] ew 'a'":       `expected "0"`,
		"QUERY['k'][0] eq 'a'":                "expected a matcher",
		"any(all(any(YES)))":                  "nest at most 1",
		"any(" + repeated("YES", 6) + ")":     "at most 5",
		"all(any(" + repeated("NO", 6) + "))": "at most 5",
		"PATH eq '" + strings.Repeat("x", 4096) + "'": "at most 4096",
	} {
		if _, err := condition.Parse(expand(text)); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%.60s: got %v, want %q", text, err, reason)
		}
	}
}

func TestPredicatesAreTheLeaves(t *testing.T) {
	for text, want := range map[string]int{
		"YES":                                   1,
		"all('k' in (QUERY), not any(YES, NO))": 3,
		"any(" + repeated("all("+repeated("YES", 5)+")", 5) + ")": 25,
	} {
		if parsed, err := condition.Parse(expand(text)); err != nil || parsed.Predicates() != want {
			t.Errorf("%s: got %v, %v; want %d predicates", text, parsed, err, want)
		}
	}
}
