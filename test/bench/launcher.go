package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"troupe/test/sandbox/checkout"
)

// launcher starts a sandbox for each trial, with this program as its command.
type launcher struct {
	root   checkout.Checkout
	troupe string
	plan   plan
	peer   peer
	store  resultStore
	// A sandbox takes both cores to start, so they start one by one, and trials begin once none is starting.
	starting sync.Mutex
}

func (l *launcher) runAndSave(b benchmark) error {
	// A failure must not leave an older result to pass for this run's.
	if err := l.store.forget(b.name); err != nil {
		return err
	}
	began := time.Now()
	figures, err := b.run(l)
	if err != nil {
		// What it did measure may have taken long, so that is shown, but not saved.
		return errors.Join(fmt.Errorf("%s: %w", b.name, err), printTables(os.Stderr, []result{{b.name + ", which failed", began, time.Since(began), l.plan, figures}}))
	}
	return l.store.save(result{b.name, began, time.Since(began), l.plan, figures})
}

// sideBySide runs a trial at the same time for Troupe on both its placements, and for the peer if there is one.
func (l *launcher) sideBySide(o order, repeats int) ([]figure, error) {
	var theirs []figure
	var peerErr error
	var running sync.WaitGroup
	if l.peer.isGiven() {
		running.Go(func() { theirs, peerErr = l.repeated(l.peer.takes(o), repeats) })
	}
	ours, err := l.onBothPlacements(o, repeats)
	running.Wait()
	return beside(ours, l.peer.series(), theirs), errors.Join(err, peerErr)
}

// onBothPlacements puts Direct first, since that has OCI do what it does for the peer.
func (l *launcher) onBothPlacements(o order, repeats int) ([]figure, error) {
	direct, defaults := o, o
	direct.setup, defaults.setup = onDirect, onDefaults
	var others []figure
	var defaultsErr error
	var running sync.WaitGroup
	running.Go(func() { others, defaultsErr = l.repeated(defaults, repeats) })
	figures, err := l.repeated(direct, repeats)
	running.Wait()
	for index := range figures {
		figures[index].Who = "Troupe, Direct"
	}
	return beside(figures, series{Who: "Troupe, defaults"}, others), errors.Join(err, defaultsErr)
}

// repeated runs a trial several times at once, and pools the samples.
func (l *launcher) repeated(o order, repeats int) ([]figure, error) {
	runs, failures := make([][]figure, repeats), make([]error, repeats)
	var running sync.WaitGroup
	for repeat := range repeats {
		each := o
		each.Repeat = repeat
		running.Go(func() { runs[repeat], failures[repeat] = l.launch(each) })
	}
	running.Wait()
	return pooled(runs), errors.Join(failures...)
}

// inTurn runs one trial after another, and names their figures by their sizes. Those before a failure are kept.
func (l *launcher) inTurn(orders ...order) (all []figure, err error) {
	for _, o := range orders {
		figures, err := l.launch(o)
		if err != nil {
			return all, err
		}
		all = append(all, under(o.title(), figures)...)
	}
	return all, nil
}

func (l *launcher) launch(o order) (figures []figure, err error) {
	o.plan = l.plan
	if trials[o.Trial].isUnthrottled {
		o.OCILimit = 0
	}
	command, err := l.sandboxCommand(o)
	if err != nil {
		return nil, err
	}
	input, inputErr := command.StdinPipe()
	pipe, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	output := bufio.NewReader(pipe)
	if err := l.startInTurn(command, output); err != nil {
		return nil, err
	}
	input.Close()
	answer, readErr := io.ReadAll(output)
	if err := errors.Join(readErr, command.Wait()); err != nil {
		return nil, fmt.Errorf("%s: %w", o, err)
	}
	err = json.Unmarshal(answer, &figures)
	return figures, err
}

func (l *launcher) startInTurn(command *exec.Cmd, output *bufio.Reader) error {
	l.starting.Lock()
	err := command.Start()
	if err == nil {
		_, _ = output.ReadString('\n') // If the trial has failed instead, its exit status says so.
	}
	l.starting.Unlock()
	for time.Sleep(turnPause); !l.starting.TryLock(); {
		time.Sleep(turnPause)
	}
	l.starting.Unlock()
	return err
}

const turnPause = 100 * time.Millisecond

func (l *launcher) sandboxCommand(o order) (*exec.Cmd, error) {
	sandbox, sandboxErr := l.root.Built("sandbox")
	self, selfErr := os.Executable()
	encoded, encodingErr := json.Marshal(o)
	logs := l.store.logsOf(o)
	if err := errors.Join(sandboxErr, selfErr, encodingErr, os.RemoveAll(logs)); err != nil {
		return nil, err
	}
	t := trials[o.Trial]
	args := []string{"run", "--logs", logs, "--troupe", l.troupe, fmt.Sprint("--ec2=", t.ec2), fmt.Sprint("--fallback=", o.HasProxy), "--controller", o.Peer.Command}
	env := append(environmentWithoutSettings(), fmt.Sprint("TROUPE_PROXY_MEMORY_MIB=", defaultProxyMiB))
	if !t.isUnthrottled {
		env = append(env, fmt.Sprint("TROUPE_OCI_RATE_LIMIT=", defaultRateLimit))
	}
	if !t.pair {
		args = append(args, "--replicas=1", "--write-time", o.WriteTime.String())
		env = append(env, fmt.Sprintf("TROUPE_DRIFT_INTERVAL=%.0fs", defaultDriftInterval.Seconds()))
	}
	command := exec.Command(sandbox, append(args, "--", self, "-"+trialFlag, string(encoded))...)
	command.Env, command.Stderr = env, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	return command, nil
}

// environmentWithoutSettings keeps the caller's settings from Troupe, so that the figures are those of the defaults.
func environmentWithoutSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TROUPE_") })
}
