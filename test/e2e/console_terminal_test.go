package e2e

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

	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func firstWords(text string) []string {
	return mapped(slices.Collect(strings.Lines(text)), func(line string) string { return strings.Fields(line)[0] })
}

func TestActorsCommandPrintsATableATreeOneActorAndJSON(t *testing.T) {
	s := shared(t)
	s.servingGateway("shop", "blog")
	leader, _ := s.leaderAndStandby()
	c, blog, shop := s.consoleOf(leader), s.actorID("HTTPRoute", "blog"), s.actorID("HTTPRoute", "shop")

	s.Must(Equal("table", firstWords(c.command("actors", "httproutes", "-n", s.Namespace)), []string{"ACTOR", blog, shop}))
	s.Must(Equal("with no match", c.command("actors", "-n", s.Namespace, "--state", "quarantined"), "No actor matches.\n"))
	s.Must(Contains(c.command("actors", "--tree", "--namespace", s.Namespace), "\nSupervisor/HTTPRoute ", "\n├─ "+blog, "\n└─ "+shop))
	s.Must(Contains(c.command("actors", "gateway/web", "-n", s.Namespace), s.actorID("Gateway", "web"), "Programmed=True",
		"Depends on", "GatewayClass/"+s.class, "Depended on by", shop, "Timeline", "█", "▼"))
	s.applyConfig("spare", location)
	s.config("spare").await("Accepted=True")
	s.Eventually(func() error {
		return Contains(c.command("actors", "gatewayconfig/spare", "-n", s.Namespace), "write status")
	})

	listed := decodeExactly[[]actorRow](s, c.command("actors", "--kind", "httproute", "-n", s.Namespace, "-o", "json"))
	s.Must(Equal("JSON", idsOf(listed), []string{blog, shop}))
	s.Must(Equal("JSON of one", decodeExactly[actorInFull](s, c.command("actors", strings.ToLower(shop), "-o", "json")).ID, shop))

	s.Must(Contains(c.failingCommand("actors", s.actorID("HTTPRoute", "web")), "there is no actor"))
	s.Must(Contains(c.failingCommand("actors", "--console", leader.Metrics), "Check --console"))
	s.Must(Contains(c.command("top", "-n", s.Namespace), "leader "+leader.Name, "Load balancers", shop))
}

func TestTopIsLiveAndOutlastsItsConsole(t *testing.T) {
	s, own := withOwnController(t)
	s.Must(Contains(own.console().failingCommand("top", "--once"), "port-forward"))
	top := own.console().onTerminal(30, 160, "top", "--interval", "200ms")
	top.await("Disconnected", "port-forward")

	own.start()
	top.await("leader "+own.Name, "Nothing needs attention")
	g := s.servingGateway("shop")
	top.await("a rollout will fail requests", g.host(), s.actorID("HTTPRoute", "shop"), "by reconciles")
	top.press("m")
	top.await("by mailbox")

	top.resize(10, 40)
	s.Eventually(func() error {
		rows := top.screen()
		tooWide := filter(rows, func(row string) bool { return utf8.RuneCountInString(row) > 40 })
		return errors.Join(Equal("rows", len(rows), 10), Equal("rows that are too wide", tooWide, nil))
	})

	own.stop()
	top.await("Disconnected")
	own.start()
	s.Eventually(func() error {
		return Expect(!strings.Contains(strings.Join(top.screen(), ""), "Disconnected"), "top has not recovered")
	})
	top.press("q")
	top.awaitGivenBack()
}

func TestTopGivesTheTerminalBackAtASignal(t *testing.T) {
	s := shared(t)
	for _, end := range []func(*terminal){
		func(top *terminal) { top.press("\x03") },
		func(top *terminal) { s.Must(top.command.Process.Signal(syscall.SIGTERM)) },
	} {
		top := s.consoleOf(s.replicas()[0]).onTerminal(24, 80, "top")
		top.await("Replicas", "q quit")
		s.Must(Expect(top.presentModes() != top.modes, "keys are still echoed"))
		end(top)
		top.awaitGivenBack()
	}
}

func TestOCIsErrorStaysTextInTheTerminal(t *testing.T) {
	s, own := withOwnController(t)
	own.start()
	c, gateway := own.console(), s.actorID("Gateway", "web")
	const message = "red\x1b[31m\a\r\nforged\u009b2J\u202eend"
	s.markedGateway(oci.Fault{Status: http.StatusBadRequest, Message: message})
	c.awaitConcern(gateway, message)

	for _, args := range [][]string{{"actors", gateway}, {"top", "--once"}, {"actors", gateway, "-o", "json"}} {
		output := c.command(args...)
		s.Must(Contains(output, `forged\u009b2J\u202eend`))
		s.Must(Expect(!strings.Contains(output, "\nforged") && !strings.ContainsFunc(output, func(letter rune) bool {
			return letter != '\n' && unicode.In(letter, unicode.Cc, unicode.Bidi_Control)
		}), "troupe %q printed %q", args, output))
	}
	conditions := decodeExactly[actorInFull](s, c.command("actors", gateway, "-o", "json")).Conditions
	s.Must(Contains(fmt.Sprint(conditions), message))

	top := c.onTerminal(24, 400, "top")
	top.await(`red\x1b[31m\x07\x0d\x0aforged`)
	top.press("q")
	top.awaitGivenBack()
}
