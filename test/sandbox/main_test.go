package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/sandboxtest"
)

// These tests look at a sandbox from the host. Those in selftest/ look from inside.

func TestMain(m *testing.M) { sandboxtest.RunUncached(m) }

func TestRunWithoutRootPassesOnOutputAndStatus(t *testing.T) {
	command, tmp := sandboxCommand(t, "run", "--replicas", "1", "--controller", "echo last words; sleep 600",
		"--", "sh", "-c", "kubectl get gatewayclasses -o name; exit 7")
	// A user namespace in which we are not root takes away all privileges, even root's.
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getegid(), Size: 1}},
	}
	stdout, stderr := runExpecting(t, command, 7)
	must(t, sandboxtest.Equal("standard output", strings.Fields(stdout), []string{
		"gatewayclass.gateway.networking.k8s.io/oci",
		"gatewayclass.gateway.networking.k8s.io/oci-network",
	}))
	must(t, sandboxtest.Contains(stderr, "==> troupe-0.log <==\nlast words"))
	must(t, isEmpty(tmp))
}

func TestNothingOutlivesSIGKILL(t *testing.T) {
	command, tmp := sandboxCommand(t, "run", "--replicas", "0",
		"--", "sh", "-c", "setsid sleep 600 & readlink /proc/self/ns/pid; wait")
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	var pidNamespace string
	_, err = fmt.Fscanln(bufio.NewReader(stdout), &pidNamespace)
	must(t, err)
	must(t, sandboxtest.Expect(processesIn(pidNamespace) > 0, "found no process in %s", pidNamespace))

	must(t, command.Process.Kill())
	_ = command.Wait()
	must(t, poll.Until(t.Context(), sandboxtest.Patience, func() error {
		return errors.Join(sandboxtest.Equal("processes left", processesIn(pidNamespace), 0), isEmpty(tmp))
	}))
}

func TestFailedStartShowsTheLog(t *testing.T) {
	// In a checkout with no build/tools, KUBEBUILDER_ASSETS decides which etcd runs.
	root := t.TempDir()
	sandbox, err := os.ReadFile(sandboxtest.Built(t, "sandbox"))
	must(t, err)
	writeExecutable(t, root+"/build/sandbox", string(sandbox))
	for _, name := range []string{"helm/Chart.yaml", "build/echo-basic", "etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "go"} {
		writeExecutable(t, filepath.Join(root, name), "#!/bin/sh\necho out of order; exit 3\n")
	}
	writeExecutable(t, root+"/path/helm", "")
	run := func(env ...string) string {
		command := exec.Command(root+"/build/sandbox", "run", "--replicas", "0", "--", "true")
		command.Env = append(env, "PATH="+root+"/path")
		_, stderr := runExpecting(t, command, statusSandboxFailed)
		return stderr
	}
	must(t, sandboxtest.Contains(run(), "etcd is not in build/tools, KUBEBUILDER_ASSETS or PATH"))
	must(t, sandboxtest.Contains(run("KUBEBUILDER_ASSETS="+root), "==> etcd.log <==\nout of order", "exited with status 3"))
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for arguments, complaint := range map[string]string{
		"":                            "name a subcommand",
		"walk":                        `no subcommand "walk"`,
		"run":                         "needs a command",
		"run --replicas -1 true":      "must not be negative",
		"run --write-time soon true":  "write-time",
		"run --opposite none true":    "no opposite",
		"demo --replicas 0":           "needs a replica",
		"run --image nowhere true":    "nowhere is not an unpacked image",
		"run --empty --fallback true": "--empty installs nothing",
	} {
		command, _ := sandboxCommand(t, strings.Fields(arguments)...)
		_, stderr := runExpecting(t, command, statusBadUsage)
		must(t, sandboxtest.Contains(stderr, complaint))
	}
}

func sandboxCommand(t *testing.T, args ...string) (command *exec.Cmd, tmp string) {
	tmp = t.TempDir()
	command = exec.CommandContext(t.Context(), sandboxtest.Built(t, "sandbox"), args...)
	command.Env = append(command.Environ(), "TMPDIR="+tmp, "SANDBOX_LOGS=")
	return command, tmp
}

func runExpecting(t *testing.T, command *exec.Cmd, status int) (stdout, stderr string) {
	t.Helper()
	var out, complaints strings.Builder
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, want status %d\n%s", command.Args, err, status, &complaints)
	}
	return out.String(), complaints.String()
}

func processesIn(pidNamespace string) (count int) {
	// A dead process keeps its ns/pid link until it is reaped, but not its exe link.
	links, _ := filepath.Glob("/proc/[0-9]*/ns/pid")
	for _, link := range links {
		namespace, _ := os.Readlink(link)
		if _, dead := os.Readlink(filepath.Join(link, "../../exe")); namespace == pidNamespace && dead == nil {
			count++
		}
	}
	return count
}

func writeExecutable(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

func isEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	return errors.Join(err, sandboxtest.Equal("files left", entries, nil))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
