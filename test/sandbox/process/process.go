// Package process runs background programs, each with a log file.
package process

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Process is a started program.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
}

// Logs is a directory with a NAME.log for each program.
type Logs string

// Path names a program's log file.
func (l Logs) Path(name string) string { return filepath.Join(string(l), name+".log") }

// Open opens a log for appending, so that it spans restarts.
func (l Logs) Open(name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(l.Path(name)), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(l.Path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}

// Start runs command with its output in the named log.
func (l Logs) Start(name string, command *exec.Cmd) (*Process, error) {
	log, err := l.Open(name)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	// Its own group keeps Ctrl-C from it, and lets Stop reach its children.
	command.SysProcAttr = cmp.Or(command.SysProcAttr, &syscall.SysProcAttr{})
	command.SysProcAttr.Setpgid = true
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	started := &Process{command: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		started.signalGroup(syscall.SIGKILL) // As in a container, children die with the main process.
		close(started.exited)
	}()
	return started, nil
}

// PrintTails shows the last lines of each log whose name matches the glob pattern.
func (l Logs) PrintTails(out io.Writer, pattern string, count int) {
	paths, _ := filepath.Glob(l.Path(pattern))
	for _, path := range paths {
		if text, _ := os.ReadFile(path); len(text) > 0 {
			lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
			tail := lines[max(0, len(lines)-count):]
			fmt.Fprintf(out, "==> %s <==\n%s\n", filepath.Base(path), strings.Join(tail, "\n"))
		}
	}
}

// PID is the process's id within the sandbox.
func (p *Process) PID() int { return p.command.Process.Pid }

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// HasExited reports whether the process has ended.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit status once there is one.
func (p *Process) Wait() int {
	<-p.exited
	return ExitStatus(p.command.ProcessState.Sys().(syscall.WaitStatus))
}

// Stop sends SIGTERM, then SIGKILL after the grace period, and waits for the end.
func (p *Process) Stop(grace time.Duration) {
	p.signalGroup(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.signalGroup(syscall.SIGKILL)
		<-p.exited
	}
}

// Signal reaches the process, and not its children.
func (p *Process) Signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

func (p *Process) signalGroup(signal syscall.Signal) {
	if !p.HasExited() {
		_ = syscall.Kill(-p.PID(), signal)
	}
}

// ExitStatus follows the shell: 128 plus the signal for a process that was killed.
func ExitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
