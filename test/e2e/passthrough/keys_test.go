package passthrough

import (
	"errors"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestRenewalTakesNoWriteAndLeavesNoKeyBehind(t *testing.T) {
	s := Shared(t)
	g := openShop(s)
	awaitCopies(s, g.leaf, 1)
	renewed := g.root.Issue(ShopHost)
	writes := g.WritesDuring(func() {
		g.whileShopServes(func() {
			s.ApplySecret("shop", renewed)
			g.AwaitPresents(g.root.GET(ShopHost, "/shop"), renewed)
			awaitCopies(s, g.leaf, 0)
		})
	})
	s.Must(Equal("writes", Summary(writes), nil))
	awaitCopies(s, renewed, 1)

	Remove(s.Fixture, kube.Gateways, "web")
	awaitCopies(s, renewed, 0)
}

// After both restarts, no process remembers the user's Secret.
func TestCertificateOutlivesItsSecretAndRestarts(t *testing.T) {
	s := Exclusive(t)
	g := openShop(s)
	g.whileShopServes(func() {
		Delete(s.Fixture, kube.Secrets, "shop")
		g.Listener("https").Await("ResolvedRefs=False")
		s.Must(errors.Join(s.Sandbox.StopReplica(replica), s.Sandbox.StartReplica(replica)))
		g.AwaitIdle()
		rollTheProxy(s)
	})
	s.Must(g.Presents(g.root.GET(ShopHost, "/shop"), g.leaf))
}
