package protection

import (
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

// openSamples applies those for HTTPS, and then the named ones, as the docs say. It waits for their policies.
func openSamples(s *Scenario, policy string, files ...string) (*Gateway, Certificate) {
	s.Helper()
	root := s.NewAuthority("root")
	s.ApplySecret("shop-tls", root.Issue(ShopHost))
	s.ApplySamples("app.yaml", "https/gateway.yaml", "https/routes.yaml")
	s.ApplySamples(files...)
	s.TrafficPolicy(policy, "secure").Await("Programmed=True")
	s.Route("shop").Await("Programmed=True")
	return s.AwaitGateway("secure"), root
}

func TestSamplesForHSTSAndTheOffice(t *testing.T) {
	g, root := openSamples(Shared(t), "hsts", "protect/hsts.yaml", "protect/admin.yaml")
	g.Route("admin").Await("Programmed=True")
	expectOfficeOnly(g, root.GET(ShopHost, "/admin"), "echo")
	g.ExpectAnswer(root.GET(ShopHost, "/").By(Outsider), "echo")
	for _, path := range []string{"/", "/admin"} {
		header := g.Send(root.GET(ShopHost, path).By(Insider)).Received.Header
		g.Must(Equal("HSTS of "+path, header.Values("Strict-Transport-Security"), []string{"max-age=31536000"}))
	}
	g.Must(Equal("HSTS on port 80", g.Send(GET("/").At(ShopHost)).Received.Header.Get("Strict-Transport-Security"), ""))
}

// A test beside it could pass a port through, and at that reload the proxy would start counting again.
func TestSampleForALogin(t *testing.T) {
	g, root := openSamples(Exclusive(t), "slow-guesses", "protect/login.yaml")
	g.Route("login").Await("Programmed=True")
	login := root.GET(ShopHost, "/login")
	g.ExpectAnswer(login.By(Insider).Posting(strings.Repeat("x", 8193)), "413")
	g.ExpectAnswer(login.By(Insider).Posting(strings.Repeat("x", 8192)), "echo")

	answers := map[string]int{}
	for range 30 {
		answers[login.By(Outsider).AnswerFrom(g.Host())]++
	}
	// Each of the two pods counts by itself, and a slow machine may pass into the next minute.
	g.Must(Expect(answers["echo"] >= 5 && answers["429"] > answers["echo"] && len(answers) == 2, "the answers are %v", answers))
	g.ExpectAnswer(root.GET(ShopHost, "/").By(Outsider), "echo")
	g.ExpectAnswer(login.By("198.18.9.1"), "echo")
}

func TestSampleSignsInWithTheRealOAuth2Proxy(t *testing.T) {
	s := Shared(t)
	digest := sha1.Sum([]byte("secret"))
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: oauth2-proxy},
  stringData: {htpasswd: "ada:{SHA}%s", cookie-secret: 0123456789abcdef0123456789abcdef}}`, base64.StdEncoding.EncodeToString(digest[:]))
	g, root := openSamples(s, "signed-in", "protect/oauth2-proxy.yaml", "protect/account.yaml")
	const user, page = "X-Auth-Request-User", "/account/orders?id=7&sort=date"
	g.ExpectAnswers([]Conditions{s.Route("account"), s.Route("sign-in")}, nil)

	refused := g.Send(root.GET(ShopHost, page, user, "root")).Received
	signIn, err := refused.Location()
	s.Must(err)
	s.Must(Equal("redirect", []any{refused.StatusCode, signIn.Path}, []any{http.StatusFound, "/oauth2/sign_in"}))
	form := url.Values{"username": {"ada"}, "password": {"secret"}, "rd": {signIn.Query().Get("rd")}}
	signedIn := g.Send(root.GET(ShopHost, signIn.Path, "Content-Type", "application/x-www-form-urlencoded").Posting(form.Encode())).Received
	s.Must(Equal("the way back", signedIn.Header.Get("Location"), page))

	cookie := signedIn.Cookies()[0].Name + "=" + signedIn.Cookies()[0].Value
	for _, request := range []Request{root.GET(ShopHost, page, "Cookie", cookie, user, "root"), root.GET(ShopHost, page, "Cookie", cookie).Posting("order")} {
		s.Must(Equal("the user that the app sees", g.Send(request).SeenHeaders.Values(user), []string{"ada"}))
	}
	s.Must(Equal("the user on an open route to the same app", g.Send(root.GET(ShopHost, "/", user, "root")).SeenHeaders.Values(user), nil))

	signedInRequest := root.GET(ShopHost, page, "Cookie", cookie)
	g.UnderLoad(root.GET(ShopHost, "/"), []string{"echo"}, func() {
		s.Scale("oauth2-proxy", 0)
		s.Route("account").Await("Programmed=False/NoReadyEndpoints", "admits no one")
		g.AwaitAnswer(signedInRequest, "503")
	})
}
