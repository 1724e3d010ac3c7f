package isolate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"troupe/test/sandbox/process"
)

func runInit(ctx context.Context, dir string, ports int) (int, error) {
	// Anywhere else, killNamespace would reach processes that are not ours.
	if os.Getpid() != 1 {
		return 0, fmt.Errorf("%s is for the sandbox's own use: unset it", stageVariable)
	}
	if err := mountFilesystems(dir); err != nil {
		return 0, err
	}
	defer removeDir(dir)

	files := extraFiles(ports + 1)
	sockets, lifeline := files[:ports], files[ports]
	work := nextStage("inside", sockets)
	if err := startStage(ctx, work); err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		killNamespace()
	}()
	return reapAll(work.Process.Pid), nil
}

func mountFilesystems(dir string) error {
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	// A container that masks parts of /proc refuses this. Only ps and its like need it.
	_ = syscall.Mount("proc", "/proc", "proc", syscall.MS_NOSUID|syscall.MS_NODEV|syscall.MS_NOEXEC, "")

	if err := os.Mkdir(privateDir(dir), 0o700); err != nil {
		return err
	}
	if err := syscall.Mount("tmpfs", privateDir(dir), "tmpfs", 0, "mode=0700"); err != nil {
		return fmt.Errorf("mounting a tmpfs: %w", err)
	}
	return nil
}

// reapAll collects orphans until the work ends, then ends the rest. It returns the work's exit status.
func reapAll(workPID int) (exitStatus int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return exitStatus
		}
		if pid == workPID {
			exitStatus = process.ExitStatus(status)
			killNamespace()
		}
	}
}

// killNamespace kills every process of this PID namespace but init.
func killNamespace() { _ = syscall.Kill(-1, syscall.SIGKILL) }

// removeDir cleans up for a host stage that was killed before it could.
func removeDir(dir string) {
	_ = syscall.Unmount(privateDir(dir), syscall.MNT_DETACH)
	_ = os.RemoveAll(dir)
}
