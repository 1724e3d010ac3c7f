package image

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// A container starts as the sandbox's own program with this argument, and then becomes the image's. Under a runtime
// such as bwrap it would be another's child, and the process that tests send signals to would not be Troupe.
const enterArgument = "--enter-container"

// Container runtimes use this status for a container that could not start.
const statusCannotStart = 128

// Command starts the container as process 1 of a PID namespace, in the caller's network namespace.
func (c *Container) Command() *exec.Cmd {
	plan, _ := json.Marshal(c)
	command := exec.Command("/proc/self/exe", enterArgument, string(plan))
	command.Env = append([]string{}, c.Env...) // Nil would inherit ours.
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWIPC,
		Credential:  &syscall.Credential{Uid: uint32(c.User), Gid: uint32(c.Group)},
		AmbientCaps: allCapabilities(), // For the mounts.
	}
	c.provideUser(command.SysProcAttr)
	return command
}

// provideUser adds a user namespace if the sandbox was not started by root. It then has one user only,
// who appears as the container's, and so owns every file there.
func (c *Container) provideUser(attributes *syscall.SysProcAttr) {
	table, _ := os.ReadFile("/proc/self/uid_map")
	if fields := strings.Fields(string(table)); len(fields) == 3 && fields[2] == "1" {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: int(c.User), HostID: 0, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: int(c.Group), HostID: 0, Size: 1}}
		attributes.Credential.NoSetGroups = true
		return
	}
	for _, group := range c.Groups {
		attributes.Credential.Groups = append(attributes.Credential.Groups, uint32(group))
	}
}

// EnterIfAsked belongs first in main. In a process that Command has started, it does not return.
func EnterIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != enterArgument {
		return
	}
	fmt.Fprintln(os.Stderr, "sandbox: the container cannot start:", enter(os.Args[2]))
	os.Exit(statusCannotStart)
}

func enter(plan string) error {
	// Anywhere else, the mounts would be those of other processes too.
	if os.Getpid() != 1 {
		return fmt.Errorf("%s is for the sandbox's own use", enterArgument)
	}
	runtime.LockOSThread()
	var c Container
	if err := json.Unmarshal([]byte(plan), &c); err != nil {
		return err
	}
	if err := c.changeRoot(); err != nil {
		return err
	}
	if err := c.dropPrivileges(); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	args := slices.Concat(c.Entrypoint, c.Args)
	if len(args) == 0 {
		return errors.New("neither the image nor the container has a command")
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", program, syscall.Exec(program, args, os.Environ()))
}
