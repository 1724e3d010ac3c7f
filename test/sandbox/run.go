package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/isolate"
	"troupe/test/sandbox/process"
)

// How long an interrupted command has to clean up.
const commandGrace = 5 * time.Second

// runCommand is `sandbox run`.
func (o options) runCommand(ctx context.Context, inside isolate.Inside) (int, error) {
	s, err := o.start(ctx, inside)
	if err != nil {
		return 0, err
	}
	if err := s.exportEnvironment(); err != nil {
		return 0, err
	}
	command := exec.CommandContext(ctx, o.command[0], o.command[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = commandGrace
	if err := command.Run(); command.ProcessState == nil {
		return 0, err
	}
	status := process.ExitStatus(command.ProcessState.Sys().(syscall.WaitStatus))
	if status != 0 && ctx.Err() == nil {
		printControllerLogs(s.logs)
	}
	return status, nil
}

// exportEnvironment changes our own, so that the command is looked up in the new PATH too.
func (s *sandbox) exportEnvironment() error {
	bin := filepath.Join(s.dir, "bin")
	if err := s.linkTools(bin, "kubectl", "helm"); err != nil {
		return err
	}
	// The host's proxies cannot be reached from here, and would swallow requests meant for a Gateway.
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"} {
		os.Unsetenv(name)
	}
	return errors.Join(
		s.exportAWSEnvironment(),
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		os.Setenv("KUBECONFIG", s.cluster.Kubeconfig),
		os.Setenv("KUBECACHEDIR", filepath.Join(s.dir, "kubectl-cache")),
		os.Setenv(control.URLVariable, "http://"+s.controlAddress),
	)
}

// exportAWSEnvironment first drops the host's variables, which could name other credentials or endpoints.
func (s *sandbox) exportAWSEnvironment() (err error) {
	if !s.withEC2 {
		return nil
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	for _, variable := range append(s.awsEnvironment(ec2.Visitor), "AWS_DEFAULT_REGION="+ec2.DefaultRegion) {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (s *sandbox) linkTools(dir string, names ...string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for _, name := range names {
		path, err := s.checkout.Tool(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
