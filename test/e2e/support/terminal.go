package support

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

func (c ConsoleClient) troupe(args ...string) *exec.Cmd {
	command := exec.CommandContext(c.Context(), Built(c.T, "troupe"), args...)
	command.Env = []string{"TROUPE_CONSOLE=" + c.URL}
	return command
}

// Command runs one of the terminal's commands against the console, and returns its stdout.
func (c ConsoleClient) Command(args ...string) string {
	c.Helper()
	command, complaint := c.troupe(args...), &bytes.Buffer{}
	command.Stderr = complaint
	output, err := command.Output()
	c.Must(Expect(err == nil && complaint.Len() == 0, "troupe %q: %v: %s", args, err, complaint))
	return string(output)
}

// FailingCommand returns its stderr.
func (c ConsoleClient) FailingCommand(args ...string) string {
	c.Helper()
	command, complaint := c.troupe(args...), &bytes.Buffer{}
	command.Stderr = complaint
	output, _ := command.Output()
	c.Must(Expect(command.ProcessState.ExitCode() == 1 && len(output) == 0, "troupe %q: %v: %s", args, command.ProcessState, output))
	return complaint.String()
}

// Terminal is a pseudo-terminal with a command on it.
type Terminal struct {
	s        *Scenario
	keyboard *os.File
	device   *os.File
	Command  *exec.Cmd
	Modes    unix.Termios

	mutex  sync.Mutex
	output []byte
}

func (c ConsoleClient) OnTerminal(rows, columns uint16, args ...string) *Terminal {
	c.Helper()
	t := &Terminal{s: c.Scenario, Command: c.troupe(args...)}
	t.open()
	t.Resize(rows, columns)
	t.Modes = t.PresentModes()
	t.Command.Stdin, t.Command.Stdout, t.Command.Stderr = t.device, t.device, t.device
	t.Command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.Must(t.Command.Start())
	go t.record()
	return t
}

func (t *Terminal) open() {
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

func (t *Terminal) record() {
	piece := make([]byte, 4096)
	for count, err := t.keyboard.Read(piece); err == nil; count, err = t.keyboard.Read(piece) {
		t.mutex.Lock()
		t.output = append(t.output, piece[:count]...)
		t.mutex.Unlock()
	}
}

func (t *Terminal) written() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.output)
}

func (t *Terminal) Resize(rows, columns uint16) {
	t.s.Must(unix.IoctlSetWinsize(int(t.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: rows, Col: columns}))
}

func (t *Terminal) Press(keys string) {
	_, err := t.keyboard.WriteString(keys)
	t.s.Must(err)
}

func (t *Terminal) PresentModes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(t.keyboard.Fd()), unix.TCGETS)
	t.s.Must(err)
	return *modes
}

var drawnRow = regexp.MustCompile(`\x1b\[\d+;1H\x1b\[2K\x1b\[\d+m(.*?)\x1b\[0m`)

// Screen has the rows of the last frame.
func (t *Terminal) Screen() []string {
	output := t.written()
	frame := output[max(0, strings.LastIndex(output, "\x1b[1;1H")):]
	return Mapped(drawnRow.FindAllStringSubmatch(frame, -1), func(row []string) string { return row[1] })
}

func (t *Terminal) Await(parts ...string) {
	t.s.Helper()
	t.s.Eventually(func() error { return Contains(strings.Join(t.Screen(), "\n"), parts...) })
}

// AwaitGivenBack waits for the command to end well, with the terminal as it found it.
func (t *Terminal) AwaitGivenBack() {
	t.s.Helper()
	t.s.Eventually(func() error {
		return Expect(strings.HasSuffix(t.written(), "\x1b[?25h\x1b[?1049l"), "the cursor and the main screen are not back")
	})
	t.s.Must(t.Command.Wait())
	t.s.Must(Equal("the terminal's modes", t.PresentModes(), t.Modes))
}
