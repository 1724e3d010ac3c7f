// Sandbox stands in for an OKE cluster and its tenancy. See docs/sandbox.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/term"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/image"
	"troupe/test/sandbox/isolate"
	"troupe/test/sandbox/oci/opposite"
)

const usage = `Usage:
  sandbox run [flags] -- COMMAND...   run COMMAND beside a cluster, the controller and an OCI emulator
  sandbox demo [flags]                route a request through them, and stay up until Ctrl-C

Flags:
  --replicas N       copies of the controller (default 2)
  --write-time TIME  how long a change to a load balancer takes (default 100ms)
  --opposite NAME    turn round one of the emulator's assumptions about OCI; may be repeated
  --fallback         add the fallback proxy, whose Pods run "build/troupe fallback" and HAProxy
  --take-over        let the controller take over the Gateways of oke-gateway-api
  --ec2              add moto as EC2, and turn the controller's EC2 module on
  --ec2-start-time TIME
                     how long an instance takes to start or stop (default 500ms; in the demo, 10s)
  --troupe FILE      the program that the replicas and the proxy run (default build/troupe)
  --controller CMD   a shell command line to run in place of "build/troupe start"
  --image DIR        run the controller and the proxy from the image that is unpacked there, confined as the chart says
  --empty            run only: install nothing in the cluster, not even the Gateway API, and start no replica
  --logs DIR         keep the logs there (default $SANDBOX_LOGS, or else discard them at the end)
  --once             demo only: check that it works, then exit
`

// Exit statuses of the sandbox's own. 125 is what env and timeout use to stay apart from their command's.
const (
	statusBadUsage      = 2
	statusSandboxFailed = 125
)

type options struct {
	checkout     checkout.Checkout
	replicaCount int
	writeTime    time.Duration
	opposites    []string
	withFallback bool
	takesOver    bool
	withEC2      bool
	ec2StartTime time.Duration
	troupe       string
	controller   string
	image        *image.Image
	isEmpty      bool
	keptLogs     string
	once         bool
	command      []string
}

func main() {
	image.EnterIfAsked()
	program, err := parseArguments(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "sandbox: %v\n\n%s", err, usage)
		os.Exit(statusBadUsage)
	}
	status, err := program.Run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		status = statusSandboxFailed
	}
	os.Exit(status)
}

func parseArguments(args []string) (isolate.Program, error) {
	if len(args) == 0 {
		return isolate.Program{}, errors.New("name a subcommand")
	}
	o, err := parseFlags(args[0], args[1:])
	switch subcommand := args[0]; {
	case err != nil:
		return isolate.Program{}, err
	case subcommand == "help" || subcommand == "--help" || subcommand == "-h":
		return isolate.Program{}, flag.ErrHelp
	case subcommand == "run" && (len(o.command) == 0 || o.once):
		return isolate.Program{}, errors.New("run needs a command, and takes no --once")
	case subcommand == "run":
		return isolate.Program{Inside: o.runCommand}, nil
	case subcommand == "demo" && (len(o.command) > 0 || o.replicaCount == 0):
		return isolate.Program{}, errors.New("demo needs a replica, and takes no command")
	case subcommand == "demo":
		o.once = o.once || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd()))
		return isolate.Program{Ports: publishedPorts, Inside: o.publish, Outside: o.present}, nil
	default:
		return isolate.Program{}, fmt.Errorf("there is no subcommand %q", subcommand)
	}
}

func parseFlags(subcommand string, args []string) (o options, err error) {
	ec2StartTime := 500 * time.Millisecond
	if subcommand == "demo" {
		// Long enough to see in the console's timeline.
		ec2StartTime = 10 * time.Second
	}
	flags := flag.NewFlagSet("sandbox", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&o.replicaCount, "replicas", 2, "")
	flags.DurationVar(&o.writeTime, "write-time", 100*time.Millisecond, "")
	flags.Func("opposite", "", func(name string) error {
		o.opposites = append(o.opposites, name)
		return opposite.Check(name)
	})
	flags.BoolVar(&o.withFallback, "fallback", false, "")
	flags.BoolVar(&o.takesOver, "take-over", false, "")
	flags.BoolVar(&o.withEC2, "ec2", false, "")
	flags.DurationVar(&o.ec2StartTime, "ec2-start-time", ec2StartTime, "")
	flags.Func("troupe", "", func(file string) (err error) {
		o.troupe, err = filepath.Abs(file)
		return err
	})
	flags.StringVar(&o.controller, "controller", "", "")
	flags.Func("image", "", func(dir string) (err error) {
		o.image, err = image.Open(dir)
		return err
	})
	flags.BoolVar(&o.isEmpty, "empty", false, "")
	flags.StringVar(&o.keptLogs, "logs", os.Getenv("SANDBOX_LOGS"), "")
	flags.BoolVar(&o.once, "once", false, "")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if o.replicaCount < 0 || o.writeTime < 0 || o.ec2StartTime < 0 {
		return o, errors.New("--replicas, --write-time and --ec2-start-time must not be negative")
	}
	if o.image != nil && o.controller != "" {
		return o, errors.New("--image and --controller each say what a replica runs: choose one")
	}
	if o.image != nil && o.troupe != "" {
		return o, errors.New("--image and --troupe each say which program is Troupe: choose one")
	}
	if o.isEmpty && (o.withFallback || o.takesOver || o.controller != "") {
		return o, errors.New("--empty installs nothing, and so takes no --fallback, --take-over or --controller")
	}
	if o.isEmpty {
		o.replicaCount = 0
	}
	o.command = flags.Args()
	o.checkout, err = checkout.OfExecutable()
	return o, err
}
