// Package replica keeps copies of the controller running, as a Deployment would.
package replica

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os/exec"
	"sync"
	"time"

	"troupe/test/sandbox/image"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
)

const (
	restartPause     = 500 * time.Millisecond
	terminationGrace = 30 * time.Second
	// A controller that exits this often before it is first ready never will be.
	hopelessExits = 3
)

var probeClient = &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// Replica is one copy of the controller.
type Replica struct {
	Name           string
	ConsoleAddress string
	MetricsAddress string
	Command        []string
	Env            []string
	// Container, if set, runs in place of Command and Env.
	Container *image.Container
	Logs      process.Logs

	mutex   sync.Mutex
	wanted  bool
	process *process.Process
	exits   int
}

// Start runs the replica, and runs it again whenever it dies, until Stop.
func (r *Replica) Start() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.wanted = true
	return r.launchIfDown()
}

// Stop sends SIGTERM, waits for the exit, and keeps the replica down until Start.
func (r *Replica) Stop() {
	r.mutex.Lock()
	r.wanted = false
	running := r.process
	r.mutex.Unlock()
	if running != nil {
		running.Stop(terminationGrace)
	}
}

// PID is 0 while the replica is down.
func (r *Replica) PID() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.isDown() {
		return 0
	}
	return r.process.PID()
}

// ConsoleURL is empty if the console is off.
func (r *Replica) ConsoleURL() string {
	if r.ConsoleAddress == "off" {
		return ""
	}
	return "http://" + r.ConsoleAddress
}

// MetricsURL is the base of /healthz, /readyz and /metrics.
func (r *Replica) MetricsURL() string { return "http://" + r.MetricsAddress }

// WaitUntilReady polls /readyz, and gives up early on a replica that keeps exiting.
func (r *Replica) WaitUntilReady(ctx context.Context, timeout time.Duration) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	return poll.Until(ctx, timeout, func() error {
		if exits := r.exitCount(); exits >= hopelessExits {
			giveUp(fmt.Errorf("%s has exited %d times", r.Name, exits))
		}
		response, err := probeClient.Get(r.MetricsURL() + "/readyz")
		if err != nil {
			return err
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/readyz of %s answers %s", r.Name, response.Status)
		}
		return nil
	})
}

func (r *Replica) exitCount() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.exits
}

func (r *Replica) isDown() bool { return r.process == nil || r.process.HasExited() }

func (r *Replica) launchIfDown() error {
	if !r.wanted || !r.isDown() {
		return nil
	}
	started, err := r.Logs.Start(r.Name, r.command())
	if err != nil {
		return err
	}
	r.process = started
	go r.relaunchAfter(started)
	return nil
}

func (r *Replica) command() *exec.Cmd {
	if r.Container != nil {
		return r.Container.Command()
	}
	command := exec.Command(r.Command[0], r.Command[1:]...)
	command.Env = r.Env
	return command
}

func (r *Replica) relaunchAfter(running *process.Process) {
	log.Printf("%s (pid %d) exited with status %d", r.Name, running.PID(), running.Wait())
	// Launching fails for a moment if the binary is being rebuilt.
	for err := r.relaunch(); err != nil; err = r.relaunch() {
		log.Print(err)
	}
}

func (r *Replica) relaunch() error {
	time.Sleep(restartPause)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.exits++
	return r.launchIfDown()
}
