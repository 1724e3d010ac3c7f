package operations

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func firstWords(text string) []string {
	return Mapped(slices.Collect(strings.Lines(text)), func(line string) string { return strings.Fields(line)[0] })
}

func TestActorsCommandPrintsATableATreeOneActorAndJSON(t *testing.T) {
	s := Shared(t)
	s.ServingGateway("shop", "blog")
	leader, _ := s.LeaderAndStandby()
	c, blog, shop := s.ConsoleOf(leader), s.ActorID("HTTPRoute", "blog"), s.ActorID("HTTPRoute", "shop")

	s.Must(Equal("table", firstWords(c.Command("actors", "httproutes", "-n", s.Namespace)), []string{"ACTOR", blog, shop}))
	s.Must(Equal("with no match", c.Command("actors", "-n", s.Namespace, "--state", "quarantined"), "No actor matches.\n"))
	s.Must(Contains(c.Command("actors", "--tree", "--namespace", s.Namespace), "\nSupervisor/HTTPRoute ", "\n├─ "+blog, "\n└─ "+shop))
	s.Must(Contains(c.Command("actors", "gateway/web", "-n", s.Namespace), s.ActorID("Gateway", "web"), "Programmed=True",
		"Depends on", "GatewayClass/"+s.Class, "Depended on by", shop, "Timeline", "█", "▼"))
	s.ApplyConfig("spare", Location)
	s.Config("spare").Await("Accepted=True")
	s.Eventually(func() error {
		return Contains(c.Command("actors", "gatewayconfig/spare", "-n", s.Namespace), "write status")
	})

	listed := DecodeExactly[[]ActorRow](s, c.Command("actors", "--kind", "httproute", "-n", s.Namespace, "-o", "json"))
	s.Must(Equal("JSON", IDsOf(listed), []string{blog, shop}))
	s.Must(Equal("JSON of one", DecodeExactly[ActorInFull](s, c.Command("actors", strings.ToLower(shop), "-o", "json")).ID, shop))

	s.Must(Contains(c.FailingCommand("actors", s.ActorID("HTTPRoute", "web")), "there is no actor"))
	s.Must(Contains(c.FailingCommand("actors", "--console", leader.Metrics), "Check --console"))
	s.Must(Contains(c.Command("top", "-n", s.Namespace), "leader "+leader.Name, "Load balancers", shop))
}

func TestTopIsLiveAndOutlastsItsConsole(t *testing.T) {
	s, own := WithOwnController(t)
	s.Must(Contains(own.ConsoleClient().FailingCommand("top", "--once"), "port-forward"))
	top := own.ConsoleClient().OnTerminal(30, 160, "top", "--interval", "200ms")
	top.Await("Disconnected", "port-forward")

	own.Start()
	top.Await("leader "+own.Name, "Nothing needs attention")
	g := s.ServingGateway("shop")
	top.Await("a rollout will fail requests", g.Host(), s.ActorID("HTTPRoute", "shop"), "by reconciles")
	top.Press("m")
	top.Await("by mailbox")

	top.Resize(10, 40)
	s.Eventually(func() error {
		rows := top.Screen()
		tooWide := Filter(rows, func(row string) bool { return utf8.RuneCountInString(row) > 40 })
		return errors.Join(Equal("rows", len(rows), 10), Equal("rows that are too wide", tooWide, nil))
	})

	own.Stop()
	top.Await("Disconnected")
	own.Start()
	s.Eventually(func() error {
		return Expect(!strings.Contains(strings.Join(top.Screen(), ""), "Disconnected"), "top has not recovered")
	})
	top.Press("q")
	top.AwaitGivenBack()
}

func TestTopGivesTheTerminalBackAtASignal(t *testing.T) {
	s := Shared(t)
	for _, end := range []func(*Terminal){
		func(top *Terminal) { top.Press("\x03") },
		func(top *Terminal) { s.Must(top.Command.Process.Signal(syscall.SIGTERM)) },
	} {
		top := s.ConsoleOf(s.Replicas()[0]).OnTerminal(24, 80, "top")
		top.Await("Replicas", "q quit")
		s.Must(Expect(top.PresentModes() != top.Modes, "keys are still echoed"))
		end(top)
		top.AwaitGivenBack()
	}
}

func TestOCIsErrorStaysTextInTheTerminal(t *testing.T) {
	s, own := WithOwnController(t)
	own.Start()
	c, gateway := own.ConsoleClient(), s.ActorID("Gateway", "web")
	const message = "red\x1b[31m\a\r\nforged\u009b2J\u202eend"
	s.MarkedGateway(oci.Fault{Status: http.StatusBadRequest, Message: message})
	c.AwaitConcern(gateway, message)

	for _, args := range [][]string{{"actors", gateway}, {"top", "--once"}, {"actors", gateway, "-o", "json"}} {
		output := c.Command(args...)
		s.Must(Contains(output, `forged\u009b2J\u202eend`))
		s.Must(Expect(!strings.Contains(output, "\nforged") && !strings.ContainsFunc(output, func(letter rune) bool {
			return letter != '\n' && unicode.In(letter, unicode.Cc, unicode.Bidi_Control)
		}), "troupe %q printed %q", args, output))
	}
	conditions := DecodeExactly[ActorInFull](s, c.Command("actors", gateway, "-o", "json")).Conditions
	s.Must(Contains(fmt.Sprint(conditions), message))

	top := c.OnTerminal(24, 400, "top")
	top.Await(`red\x1b[31m\x07\x0d\x0aforged`)
	top.Press("q")
	top.AwaitGivenBack()
}
