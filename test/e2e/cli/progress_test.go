package cli

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

const eraseLine = "\r\x1b[K"

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	dir := folderWith(t, map[string]string{"site/a.yaml": site, "site/b.yaml": ""})
	for _, line := range []string{"plan -f site", "plan -f site -o json", "explain http://a.test -f site"} {
		piped := troupe(t, dir, line)
		Must(t, Expect(piped.status == 0 && piped.stderr == "", "troupe %s: %v", line, piped))

		screen := onTerminal(t, dir, Built(t, "troupe")+" "+line+" >out").finish(t)
		Must(t, Contains(screen, "Reading site/b.yaml, file 2 of 2", "Planning for 4 objects"))
		Must(t, Expect(strings.HasSuffix(screen, eraseLine) && !strings.Contains(screen, "\n"), "the line is left on the screen: %q", screen))
		Must(t, Equal("stdout", readFile(t, filepath.Join(dir, "out")), piped.stdout))
		Must(t, Equal("a dumb terminal", onTerminal(t, dir, Built(t, "troupe")+" "+line+" >out", "TERM=dumb").finish(t), ""))
	}
}

// The step lasts until the test has seen it counted, and feeds the pipe.
func TestLongStepCountsItsSeconds(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "slow.yaml")
	Must(t, syscall.Mkfifo(pipe, 0o600))
	on := onTerminal(t, dir, Built(t, "troupe")+" plan -f slow.yaml")
	screen := bufio.NewReader(on.screen)
	counted, err := screen.ReadString(')')
	Must(t, err)
	Must(t, Contains(counted, "Reading slow.yaml (", " s)"))

	Must(t, os.WriteFile(pipe, []byte(site), 0o600))
	on.screen = screen
	rest := on.finish(t)
	printed := strings.ReplaceAll(rest[strings.LastIndex(rest, eraseLine)+len(eraseLine):], "\r\n", "\n")
	Must(t, os.Remove(pipe))
	Must(t, os.WriteFile(pipe, []byte(site), 0o600))
	Must(t, Equal("what follows the erased line", printed, troupe(t, dir, "plan -f slow.yaml").stdout))
}
