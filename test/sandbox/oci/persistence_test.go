package oci_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const routeCookie = "X-Oracle-BMC-LBS-Route"

// visitor keeps the cookies that it is given, whatever their attributes.
type visitor struct {
	address string
	cookies map[string]*http.Cookie
}

func (c *cloud) newVisitor() visitor { return visitor{c.address(), map[string]*http.Cookie{}} }

// visit returns the body of a 200, or else the status.
func (v visitor) visit(target string) string {
	request := must(http.NewRequest("GET", "http://"+v.address+target, nil))
	for _, cookie := range v.cookies {
		request.AddCookie(cookie)
	}
	response := must(newConnectionEachTime.Do(request))
	defer response.Body.Close()
	for _, cookie := range response.Cookies() {
		if v.cookies[cookie.Name] = cookie; cookie.MaxAge < 0 {
			delete(v.cookies, cookie.Name)
		}
	}
	if response.StatusCode != http.StatusOK {
		return strconv.Itoa(response.StatusCode)
	}
	return string(must(io.ReadAll(response.Body)))
}

func (v visitor) tally() map[string]int {
	answers := map[string]int{}
	for range 4 {
		answers[v.visit("/")]++
	}
	return answers
}

func TestLoadBalancerCookieOutlastsADrainButNotItsBackend(t *testing.T) {
	for disableFallback, withoutItsBackend := range map[bool]string{false: "second", true: "502"} {
		c, second := newServingCloud(t, "ROUND_ROBIN"), named(t, "second")
		first, ill := ailing(t, "first")
		details := sdk.UpdateBackendSetDetails{
			HealthChecker: quickCheck("/healthz"),
			LbCookieSessionPersistenceConfiguration: &sdk.LbCookieSessionPersistenceConfigurationDetails{
				CookieName: new("route"), Domain: new("shop.test"), MaxAgeInSeconds: new(60), IsSecure: new(false), DisableFallback: &disableFallback,
			},
		}
		c.putSet(details, first)
		early, other := c.newVisitor(), c.newVisitor()
		early.visit("/")
		other.visit("/")
		_, attributes, _ := strings.Cut(early.cookies["route"].Raw, "; ")
		wantEqual(t, "attributes", attributes, "Path=/; Domain=shop.test; Max-Age=60; HttpOnly")

		first.Drain = new(true)
		c.putSet(details, first, second)
		wantEqual(t, "a session with a drained backend", early.tally(), map[string]int{"first": 4})
		stranger := c.newVisitor()
		stranger.cookies["route"] = &http.Cookie{Name: "route", Value: "invalid"}
		wantEqual(t, "a new session", stranger.tally(), map[string]int{"second": 4})

		ill.Store(true)
		c.awaitHealth(first, "CRITICAL/INVALID_STATUS_CODE")
		wantEqual(t, "a session with an unhealthy backend", early.visit("/"), withoutItsBackend)
		c.putSet(details, second)
		wantEqual(t, "a session with a removed backend", other.visit("/"), withoutItsBackend)
	}
}

func TestApplicationCookieStartsAndEndsASession(t *testing.T) {
	settingCookies := func(name string) sdk.BackendDetails {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Set-Cookie"] = r.URL.Query()["set"]
			fmt.Fprint(w, name)
		})
	}
	for cookieName, backendsAfterAnotherCookie := range map[string]int{"session": 2, "*": 1} {
		c := newServingCloud(t, "ROUND_ROBIN")
		persistence := &sdk.SessionPersistenceConfigurationDetails{CookieName: &cookieName}
		c.putSet(sdk.UpdateBackendSetDetails{SessionPersistenceConfiguration: persistence}, settingCookies("a"), settingCookies("b"))
		v := c.newVisitor()
		wantEqual(t, "before any cookie", len(v.tally()), 2)
		v.visit("/?set=theme%3Ddark")
		wantEqual(t, "after another cookie", len(v.tally()), backendsAfterAnotherCookie)
		chosen := v.visit("/?set=session%3D1")
		wantEqual(t, "in a session", v.tally(), map[string]int{chosen: 4})
		wantEqual(t, "has the load balancer's cookie", v.cookies[routeCookie] != nil, true)
		v.visit("/?set=session%3D%3BMax-Age%3D0")
		wantEqual(t, "after the session", len(v.tally()), 2)
	}
}

func TestCookieDefaultsAndRefusals(t *testing.T) {
	const sets, own, application = "POST ~/backendSets", `,"lbCookieSessionPersistenceConfiguration":`, `,"sessionPersistenceConfiguration":`
	c := newActiveCloud(t)
	c.putSet(sdk.UpdateBackendSetDetails{LbCookieSessionPersistenceConfiguration: &sdk.LbCookieSessionPersistenceConfigurationDetails{}})
	wantEqual(t, "defaults", *c.get().BackendSets["default"].LbCookieSessionPersistenceConfiguration, sdk.LbCookieSessionPersistenceConfigurationDetails{
		CookieName: new(routeCookie), Path: new("/"), DisableFallback: new(false), IsSecure: new(true), IsHttpOnly: new(true),
	})
	c.addSet("plain", "ROUND_ROBIN")
	c.addPolicy("routes", prefixRule("all", "/", "plain"))
	c.addListener(sdk.CreateListenerDetails{DefaultBackendSetName: new("plain"), RoutingPolicyName: new("routes")})
	c.wantRefusals([]refusalCase{
		{"POST ~/listeners", listenerJSON("l", 1, ""), apierror.Invalid, "isSecure"},
		{"POST ~/listeners", strings.Replace(listenerJSON("l", 1, ""), "HTTP", "TCP", 1), apierror.Invalid, "has session persistence"},
		{"PUT ~/routingPolicies/routes", `{"rules":[` + ruleJSON("r", anyPath, forward) + `]}`, apierror.Invalid, "isSecure"},
		{sets, setJSON("s", own+`{}`+application+`{"cookieName":"a"}`), apierror.Invalid, "exclude each other"},
		{sets, setJSON("s", own+`{"maxAgeInSeconds":0}`), apierror.Invalid, "maxAgeInSeconds"},
		{sets, setJSON("s", application+`{"cookieName":"a b"}`), apierror.Invalid, "not valid"},
		{sets, setJSON("s", application+`{}`), apierror.Invalid, "cookieName is required"},
	}...)
}
