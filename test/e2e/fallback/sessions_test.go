package fallback

import (
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestSessionStaysWithItsPodThroughEveryPodOfTheProxy(t *testing.T) {
	s := exclusive(t)
	s.AdmitAnyRelease()
	defer s.InstallRelease(Checkout(t).GatewayAPICRDs)
	s.InstallRelease(Checkout(t).ExperimentalHTTPRouteCRD)

	g := s.web("shop")
	s.Scale("shop", 3)
	g.routeTo("shop", "sessionPersistence: {type: Cookie, cookie: {name: cart}}").awaitOnProxy()
	g.awaitPodCount(get("/shop"), 3)

	first := g.send(get("/shop"))
	cookies := first.Received.Cookies()
	s.Must(Expect(len(cookies) == 1 && cookies[0].Name == "cart", "the cookies are %v", cookies))
	for range 20 {
		s.Must(Equal("pod", g.send(get("/shop", "Cookie", "cart="+cookies[0].Value)).Pod, first.Pod))
	}
}
