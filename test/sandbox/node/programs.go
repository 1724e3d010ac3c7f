package node

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/image"
	"troupe/test/sandbox/process"
)

// Program is what a container runs, if not the echo server.
type Program struct {
	// Path stands in for the container's image, and gets the container's arguments.
	Path string
	// Env is what the image and a kubelet would add to the container's variables.
	Env []string
	// Container, if set, runs in place of Path and Env, and really has the Pod's volumes mounted.
	Container *image.Container
	// OpensPorts keeps the container unready until its declared TCP ports are open, as for an echo server.
	OpensPorts bool
	// Loopback has the addresses on the sandbox's 127.0.0.1 that the Pod reaches at its own.
	Loopback []string
}

// programRun is a Program in one container, across restarts.
type programRun struct {
	command  func() *exec.Cmd
	ports    []int32 // Those that readiness waits for.
	loopback []string
	process  *process.Process
	// killAt is set once it has had SIGTERM.
	killAt time.Time
}

func planProgram(program *Program, spec corev1.Container, env environment, volumesDir string) *programRun {
	run := &programRun{loopback: program.Loopback}
	if container := program.Container; container != nil {
		container.Entrypoint, container.Args = env.expand(container.Entrypoint), env.expand(container.Args)
		container.Env = append(container.Env, env.list()...)
		run.command = container.Command
	} else {
		run.command = program.commandFor(spec, env, volumesDir)
	}
	for _, port := range spec.Ports {
		if program.OpensPorts && port.Protocol == corev1.ProtocolTCP {
			run.ports = append(run.ports, port.ContainerPort)
		}
	}
	return run
}

// commandFor makes it process 1 of a namespace, as in a container: its children end with it.
func (p *Program) commandFor(spec corev1.Container, env environment, volumesDir string) func() *exec.Cmd {
	args := []string{p.Path}
	// The first word of a command is taken to name the program.
	for _, arg := range env.expand(slices.Concat(spec.Command[min(1, len(spec.Command)):], spec.Args)) {
		if flag, value, hasValue := strings.Cut(arg, "="); hasValue {
			arg = flag + "=" + redirected(value, spec.VolumeMounts, volumesDir)
		} else {
			arg = redirected(arg, spec.VolumeMounts, volumesDir)
		}
		args = append(args, arg)
	}
	env.redirect(spec.VolumeMounts, volumesDir)
	return func() *exec.Cmd {
		return &exec.Cmd{
			Path: p.Path, Args: args, Env: slices.Concat(p.Env, env.list()),
			SysProcAttr: &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID},
		}
	}
}

func (r *programRun) start(logs process.Logs, logName string) (err error) {
	r.process, err = logs.Start(logName, r.command())
	return err
}

func (r *programRun) isRunning() bool { return r.process != nil && !r.process.HasExited() }

// isShuttingDown sends SIGTERM the first time, and turns false when the process or that grace period ends.
func (r *programRun) isShuttingDown(grace time.Duration) bool {
	if r.isRunning() && r.killAt.IsZero() {
		r.killAt = time.Now().Add(grace)
		r.process.Signal(syscall.SIGTERM)
	}
	return r.isRunning() && time.Now().Before(r.killAt)
}

func (r *programRun) kill() {
	if r.process != nil {
		r.process.Signal(syscall.SIGKILL)
		r.process.Wait()
	}
}

// ending is for one that has ended, or been stopped.
func (r *programRun) ending() corev1.ContainerStateTerminated {
	status := 128 + int(syscall.SIGKILL)
	if r.process != nil {
		status = r.process.Wait()
	}
	if status == 0 {
		return corev1.ContainerStateTerminated{Reason: "Completed"}
	}
	return corev1.ContainerStateTerminated{ExitCode: int32(status), Reason: "Error"}
}
