package passthrough

import (
	"errors"
	"fmt"
	"net"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/network"
	. "troupe/test/sandbox/sandboxtest"
)

func TestNewGatewayServesHTTPAndTwoHTTPSHosts(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	shop, blog := root.Issue(ShopHost), root.Intermediate().IssueRSA(BlogHost)
	s.ApplySecret("shop", shop)
	s.ApplySecret("blog", blog)
	s.Deploy("shop", "blog")
	s.ApplyConfig("web", AtProxy)
	g := site{s.ProgrammedGateway(WithConfig("web"), Listeners(HTTPListener("http", 80),
		HTTPSListener("shop", ShopHost, FromSecrets("shop")), HTTPSListener("blog", BlogHost, FromSecrets("blog")))), root, shop}
	g.awaitProxied(s.RouteTo("shop", "hostnames: ["+ShopHost+"]"), s.RouteTo("blog", OnListener("blog")))

	s.Must(errors.Join(g.PassesThrough(80), g.PassesThrough(443), g.ociLacks(shop), g.ociLacks(blog)))
	s.Must(errors.Join(g.Presents(root.GET(ShopHost, "/shop"), shop), g.Presents(root.GET(BlogHost, "/blog"), blog)))
	s.Must(Equal("protocol", g.Send(root.GET(ShopHost, "/shop")).Received.Proto, "HTTP/2.0"))
	g.expectEveryWay("/shop", "shop")
	g.expectEveryWay("/blog", "404")
	g.ExpectAnswer(root.GET(BlogHost, "/blog"), "blog")
	g.ExpectAnswer(GET("/blog").At(BlogHost), "404")
	g.ExpectNoWriteWasRefused()
}

func TestAppSeesTheClientWhateverItClaims(t *testing.T) {
	g := openShop(Shared(t))
	const claimed = "192.0.2.7"
	client := network.BridgeAddress.String()
	claims := []string{"X-Real-IP", claimed, "X-Forwarded-For", claimed,
		"X-Forwarded-Host", "example.org", "X-Forwarded-Port", "1", "X-Forwarded-Proto", "gopher"}
	for scheme, request := range map[string]Request{"http": GET("/shop", claims...).At(ShopHost), "https": g.root.GET(ShopHost, "/shop", claims...)} {
		request.From = &net.TCPAddr{IP: net.ParseIP(client)}
		saw := g.Send(request).SeenHeaders
		for name, want := range map[string]string{
			"X-Real-IP":         client,
			"X-Forwarded-For":   claimed + ", " + client,
			"X-Forwarded-Host":  fmt.Sprint(ShopHost, ":", request.Port),
			"X-Forwarded-Port":  fmt.Sprint(request.Port),
			"X-Forwarded-Proto": scheme,
		} {
			g.Must(Equal(name+" over "+scheme, saw.Values(name), []string{want}))
		}
	}
}

// The proxy's own port, and the load balancer's inner address, must not show.
func TestRedirectsNameTheListenersSchemeAndPort(t *testing.T) {
	g := openShop(Shared(t))
	g.ApplyGateway("web", WithConfig("web"),
		Listeners(HTTPListener("http", 80), HTTPListener("other", 8080), HTTPSListener("https", "", FromSecrets("shop"))))
	redirect := func(path, to string) string {
		return fmt.Sprintf("{matches: [{%s}], filters: [{type: RequestRedirect, requestRedirect: {%s}}]}", Prefix(path), to)
	}
	g.AwaitPassedThrough(8080)
	g.awaitProxied(g.ApplyRoute("moved", Rules(redirect("/secure", "scheme: https"), redirect("/moved", "hostname: "+BlogHost))))

	g.ExpectAnswer(GET("/secure?a=1").At(ShopHost), "302 https://"+ShopHost+"/secure?a=1")
	g.ExpectAnswer(GET("/moved").At(ShopHost), "302 http://"+BlogHost+"/moved")
	g.ExpectAnswer(GET("/moved").At(ShopHost+":8080").OnPort(8080), "302 http://"+BlogHost+":8080/moved")
	g.ExpectAnswer(g.root.GET(ShopHost, "/moved"), "302 https://"+BlogHost+"/moved")
}

func TestOnePortCarriesHTTPWebSocketsAndGRPC(t *testing.T) {
	g := openShop(Shared(t))
	g.DeploySecure(GrpcServer, g.root, "api") // The route names its port with no TLS.
	g.awaitProxied(g.RouteCallsTo("api", OnListener("https")), g.ApplyRoute("chat", Rules(Rule(Exact(SocketPath), "shop"))))

	g.ExpectAnswer(g.root.Call(ShopHost, "Echo"), "api")
	g.ExpectAnswer(g.root.Call(ShopHost, "EchoTwo"), "Unimplemented")
	g.ExpectAnswer(WebSocket{Request: GET(SocketPath).At(ShopHost)}, Echoed)
	g.ExpectAnswer(WebSocket{Request: g.root.GET(ShopHost, SocketPath)}, Echoed)
	g.expectEveryWay("/shop", "shop")
}
