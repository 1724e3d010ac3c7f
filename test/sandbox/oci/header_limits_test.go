package oci_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/apierror"
)

// valueFilling makes the line of the header Big this long, with its CRLF.
func valueFilling(lineBytes int) string { return strings.Repeat("x", lineBytes-len("Big: \r\n")) }

func TestHeaderLinesAreLimited(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if size, err := strconv.Atoi(r.URL.RawQuery); err == nil {
			w.Header().Set("Big", valueFilling(size))
		}
		fmt.Fprint(w, "ok")
	}))
	address := c.address()
	wantLimit := func(limit int) {
		t.Helper()
		full := "Big: " + valueFilling(limit)
		wantEqual(t, "a full line", rawGET(address, "/", "Host: a", full), "ok")
		wantEqual(t, "a longer line", rawGET(address, "/", "Host: a", full+"x"), "400")
		wantEqual(t, "three full lines", rawGET(address, "/", "Host: a", full, full, full), "ok")
		wantEqual(t, "over four buffers", rawGET(address, "/", "Host: a", full, full, full, full), "400")
		wantEqual(t, "a long request line", rawGET(address, "/"+strings.Repeat("x", limit), "Host: a"), "414")
		wantEqual(t, "a full line in the response", rawGET(address, fmt.Sprint("/?", limit), "Host: a"), "ok")
		wantEqual(t, "a longer line in the response", rawGET(address, fmt.Sprint("/?", limit+1), "Host: a"), "502")
	}
	wantLimit(8 << 10)
	c.addRuleSet("large", sdk.HttpHeaderRule{HttpLargeHeaderSizeInKB: new(64)})
	wantLimit(8 << 10)
	c.setListener("HTTP", nil, "large")
	for _, size := range []int{8, 16, 32, 64} {
		c.replaceRuleSet("large", sdk.HttpHeaderRule{HttpLargeHeaderSizeInKB: &size})
		wantLimit(size << 10)
	}
}

func TestHeaderWithAnInvalidNameIsDroppedUnlessAllowed(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN", serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("a_b-1"), r.Header.Get("a.b"))
	}))
	passed := func() string { return rawGET(c.address(), "/", "Host: a", "a_b-1: valid", "a.b: +invalid") }
	wantEqual(t, "with no rule", passed(), "valid")
	c.addRuleSet("lax", sdk.HttpHeaderRule{AreInvalidCharactersAllowed: new(true)})
	c.setListener("HTTP", nil, "lax")
	wantEqual(t, "when allowed", passed(), "valid+invalid")
}

func TestHTTPHeaderRuleIsCheckedAndCounted(t *testing.T) {
	c, rule := newActiveCloud(t), sdk.HttpHeaderRule{}
	c.addRuleSet("a", rule)
	c.addRuleSet("b", rule)
	wantEqual(t, "as read", c.get().RuleSets["a"].Items,
		[]sdk.Rule{sdk.HttpHeaderRule{AreInvalidCharactersAllowed: new(false), HttpLargeHeaderSizeInKB: new(8)}})
	c.wantRefusals([]refusalCase{
		{"POST ~/ruleSets", ruleSetJSON("c", sdk.HttpHeaderRule{HttpLargeHeaderSizeInKB: new(24)}), apierror.Invalid, "one of [8 16 32 64]"},
		{"POST ~/ruleSets", ruleSetJSON("c", rule, rule), apierror.Invalid, "at most one HTTP_HEADER rule"},
		{"POST ~/listeners", listenerJSON("l", 1, `,"ruleSetNames":["a","b"]`), apierror.Invalid, "at most one HTTP_HEADER rule"},
	}...)
	succeed(t, c.SetLimits(compartment, oci.Limits{RuleSetRules: 3}))
	c.wantRefusals(refusalCase{"POST ~/ruleSets", ruleSetJSON("c", rule, setHeader("A", "1")), apierror.LimitExceeded, "at most 3 rules, not 4"})
}
