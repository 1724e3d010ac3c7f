package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	. "troupe/test/sandbox/sandboxtest"
)

func (c console) troupe(args ...string) *exec.Cmd {
	command := exec.CommandContext(c.s.Context(), Built(c.s.T, "troupe"), args...)
	command.Env = []string{"TROUPE_CONSOLE=" + c.url}
	return command
}

// command runs one of the terminal's commands against the console, and returns its stdout.
func (c console) command(args ...string) string {
	c.s.Helper()
	command, complaint := c.troupe(args...), &bytes.Buffer{}
	command.Stderr = complaint
	output, err := command.Output()
	c.s.Must(Expect(err == nil && complaint.Len() == 0, "troupe %q: %v: %s", args, err, complaint))
	return string(output)
}

// failingCommand returns its stderr.
func (c console) failingCommand(args ...string) string {
	c.s.Helper()
	command, complaint := c.troupe(args...), &bytes.Buffer{}
	command.Stderr = complaint
	output, _ := command.Output()
	c.s.Must(Expect(command.ProcessState.ExitCode() == 1 && len(output) == 0, "troupe %q: %v: %s", args, command.ProcessState, output))
	return complaint.String()
}

// terminal is a pseudo-terminal with a command on it.
type terminal struct {
	s        *scenario
	keyboard *os.File
	device   *os.File
	command  *exec.Cmd
	modes    unix.Termios

	mutex  sync.Mutex
	output []byte
}

func (c console) onTerminal(rows, columns uint16, args ...string) *terminal {
	c.s.Helper()
	t := &terminal{s: c.s, command: c.troupe(args...)}
	t.open()
	t.resize(rows, columns)
	t.modes = t.presentModes()
	t.command.Stdin, t.command.Stdout, t.command.Stderr = t.device, t.device, t.device
	t.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.s.Must(t.command.Start())
	go t.record()
	return t
}

func (t *terminal) open() {
	var err error
	t.keyboard, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	t.s.Must(err)
	t.s.Must(unix.IoctlSetPointerInt(int(t.keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(t.keyboard.Fd()), unix.TIOCGPTN)
	t.s.Must(err)
	t.device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	t.s.Must(err)
	t.s.Cleanup(func() { t.device.Close(); t.keyboard.Close() })
}

func (t *terminal) record() {
	piece := make([]byte, 4096)
	for count, err := t.keyboard.Read(piece); err == nil; count, err = t.keyboard.Read(piece) {
		t.mutex.Lock()
		t.output = append(t.output, piece[:count]...)
		t.mutex.Unlock()
	}
}

func (t *terminal) written() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.output)
}

func (t *terminal) resize(rows, columns uint16) {
	t.s.Must(unix.IoctlSetWinsize(int(t.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: rows, Col: columns}))
}

func (t *terminal) press(keys string) {
	_, err := t.keyboard.WriteString(keys)
	t.s.Must(err)
}

func (t *terminal) presentModes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(t.keyboard.Fd()), unix.TCGETS)
	t.s.Must(err)
	return *modes
}

var drawnRow = regexp.MustCompile(`\x1b\[\d+;1H\x1b\[2K\x1b\[\d+m(.*?)\x1b\[0m`)

// screen has the rows of the last frame.
func (t *terminal) screen() []string {
	output := t.written()
	frame := output[max(0, strings.LastIndex(output, "\x1b[1;1H")):]
	return mapped(drawnRow.FindAllStringSubmatch(frame, -1), func(row []string) string { return row[1] })
}

func (t *terminal) await(parts ...string) {
	t.s.Helper()
	t.s.Eventually(func() error { return Contains(strings.Join(t.screen(), "\n"), parts...) })
}

// awaitGivenBack waits for the command to end well, with the terminal as it found it.
func (t *terminal) awaitGivenBack() {
	t.s.Helper()
	t.s.Eventually(func() error {
		return Expect(strings.HasSuffix(t.written(), "\x1b[?25h\x1b[?1049l"), "the cursor and the main screen are not back")
	})
	t.s.Must(t.command.Wait())
	t.s.Must(Equal("the terminal's modes", t.presentModes(), t.modes))
}
