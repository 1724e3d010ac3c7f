// Package isolate moves a program into user, network, PID and mount namespaces of its own.
//
// The program runs three times, each the parent of the next:
//
//	host    stays outside, and holds one end of a pipe for as long as it lives
//	init    PID 1 inside; when it exits, the kernel kills everything else there
//	inside  does the work
//
// Init exits when the work ends or the pipe closes, so not even SIGKILL leaves anything behind.
package isolate

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"troupe/test/sandbox/process"
)

const (
	stageVariable = "SANDBOX_STAGE"
	dirVariable   = "SANDBOX_DIR"
	// The first descriptor after standard error, where exec.Cmd puts ExtraFiles.
	firstExtraFile = 3
)

// Program is the work to isolate. Its contexts end on SIGINT, SIGTERM and SIGHUP.
type Program struct {
	// Ports is how many free ports of the host's 127.0.0.1 to hand to Inside.
	Ports int
	// Inside returns the exit status.
	Inside func(context.Context, Inside) (int, error)
	// Outside, if set, runs on the host meanwhile. When either returns, the other is told to stop.
	Outside func(context.Context, Outside) error
}

// Inside is what the isolated work gets.
type Inside struct {
	// Dir is a temporary directory that the host can see too.
	Dir string
	// PrivateDir is in memory and visible only inside.
	PrivateDir string
	// Ports accept the connections made to Outside.Ports.
	Ports []net.Listener
}

// Outside is the host's view of the same things.
type Outside struct {
	Dir   string
	Ports []net.Addr
}

// Run runs the stage that this process is, and returns its exit status.
// Whatever main does before it calls Run, it does three times.
func (p Program) Run() (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	switch os.Getenv(stageVariable) {
	case "init":
		return runInit(ctx, os.Getenv(dirVariable), p.Ports)
	case "inside":
		inside, err := inherit(p.Ports)
		if err != nil {
			return 0, err
		}
		return p.Inside(ctx, inside)
	default:
		return p.runHost(ctx)
	}
}

func (p Program) runHost(ctx context.Context) (int, error) {
	dir, err := os.MkdirTemp("", "troupe-sandbox-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	sockets, addresses, err := listenOnHost(p.Ports)
	if err != nil {
		return 0, err
	}
	lifeline, heldOpen, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer heldOpen.Close()

	ctx, stopBoth := context.WithCancel(ctx)
	defer stopBoth()
	init, err := startInit(ctx, dir, append(sockets, lifeline))
	if err != nil {
		return 0, fmt.Errorf("cannot make namespaces (`unshare -rn true` must work for this user): %w", err)
	}
	var outside errgroup.Group
	if p.Outside != nil {
		outside.Go(func() error {
			defer stopBoth()
			return p.Outside(ctx, Outside{Dir: dir, Ports: addresses})
		})
	}
	_ = init.Wait()
	stopBoth()
	return process.ExitStatus(init.ProcessState.Sys().(syscall.WaitStatus)), outside.Wait()
}

func startInit(ctx context.Context, dir string, files []*os.File) (*exec.Cmd, error) {
	init := nextStage("init", files)
	init.Env = append(init.Env, dirVariable+"="+dir)
	setgroups, _ := os.ReadFile("/proc/self/setgroups")
	init.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
		UidMappings: idMappings(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: idMappings(os.Getegid(), "/proc/self/gid_map"),
		// Containers have groups of their own. The kernel lets only root allow that.
		GidMappingsEnableSetgroups: os.Geteuid() == 0 && strings.TrimSpace(string(setgroups)) == "allow",
	}
	return init, startStage(ctx, init)
}

// listenOnHost opens sockets to hand down: a socket stays in the network namespace that made it.
func listenOnHost(count int) (sockets []*os.File, addresses []net.Addr, err error) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, nil, err
		}
		socket, err := listener.File()
		listener.Close()
		if err != nil {
			return nil, nil, err
		}
		sockets, addresses = append(sockets, socket), append(addresses, listener.Addr())
	}
	return sockets, addresses, nil
}

// idMappings makes the caller root inside. Real root keeps every id that it has,
// so that it can still use other users' files.
func idMappings(id int, ownMap string) []syscall.SysProcIDMap {
	table, err := os.ReadFile(ownMap)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: 0, HostID: id, Size: 1}}
	}
	var mappings []syscall.SysProcIDMap
	for line := range strings.Lines(string(table)) {
		var first, firstInParent, size int
		if _, err := fmt.Sscan(line, &first, &firstInParent, &size); err == nil {
			mappings = append(mappings, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return mappings
}

func inherit(ports int) (Inside, error) {
	dir := os.Getenv(dirVariable)
	inside := Inside{Dir: dir, PrivateDir: privateDir(dir)}
	// A sandbox started from within this one must begin at the first stage.
	os.Unsetenv(stageVariable)
	os.Unsetenv(dirVariable)
	for _, socket := range extraFiles(ports) {
		listener, err := net.FileListener(socket)
		socket.Close()
		if err != nil {
			return Inside{}, err
		}
		inside.Ports = append(inside.Ports, listener)
	}
	return inside, nil
}

func privateDir(dir string) string { return filepath.Join(dir, "private") }

func nextStage(stage string, files []*os.File) *exec.Cmd {
	return &exec.Cmd{
		Path:       "/proc/self/exe",
		Args:       os.Args,
		Env:        append(os.Environ(), stageVariable+"="+stage),
		Stdin:      os.Stdin,
		Stdout:     os.Stdout,
		Stderr:     os.Stderr,
		ExtraFiles: files,
	}
}

func extraFiles(count int) []*os.File {
	var files []*os.File
	for fd := firstExtraFile; fd < firstExtraFile+count; fd++ {
		syscall.CloseOnExec(fd)
		files = append(files, os.NewFile(uintptr(fd), "inherited"))
	}
	return files
}

// startStage hands over the stage's extra files, and asks it to stop when ctx ends.
func startStage(ctx context.Context, stage *exec.Cmd) error {
	if err := stage.Start(); err != nil {
		return err
	}
	for _, file := range stage.ExtraFiles {
		file.Close()
	}
	context.AfterFunc(ctx, func() { _ = stage.Process.Signal(syscall.SIGTERM) })
	return nil
}
