// Package demo takes config/samples/ from `kubectl apply` to an answered request, and narrates the way.
package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
)

const stepTimeout = time.Minute

// Tour reaches the sandbox only through the ports that it publishes on the host.
type Tour struct {
	Checkout   checkout.Checkout
	Kubeconfig string
	GatewayURL string
	ConsoleURL string
	Control    control.Client
	Logs       process.Logs
	// WithFallback adds config/samples/fallback/, and a rollout.
	WithFallback bool
	// WithEC2 adds config/samples/ec2/.
	WithEC2 bool
	// FromImage says that the replicas and the proxy run from an image, so that build/troupe need not exist.
	FromImage bool
	// Once runs the suggested commands and returns, in place of waiting for Ctrl-C.
	Once bool
	Out  io.Writer

	client *kube.Client
}

// AwaitSandbox reports whether the sandbox came up. Until it has, a call to its control API gets no answer.
func (t *Tour) AwaitSandbox() bool {
	t.heading("Starting a Kubernetes API server, an emulator of OCI's load balancers, and Troupe")
	replicas, err := t.Control.Replicas()
	for _, replica := range replicas {
		t.say("replica %s is running", replica.Name)
	}
	if err == nil && t.FromImage {
		t.say("Troupe runs from the image, with the user, mounts and capabilities that the chart gives it")
	}
	return err == nil
}

// Run gives the tour.
func (t *Tour) Run(ctx context.Context) (err error) {
	if t.client, err = kube.Connect(t.Kubeconfig); err != nil {
		return err
	}
	steps := []func(context.Context) error{t.apply("config/samples/"), t.awaitProgrammed, t.showWrites, t.sendRequest}
	if t.WithFallback {
		steps = append(steps, t.apply("config/samples/fallback/"), t.awaitProxied, t.sendProxiedRequests, t.rollUnderRequests)
	}
	steps = append(steps, t.showConsole)
	if t.WithEC2 {
		steps = append(steps, t.apply("config/samples/ec2/"), t.awaitInstance)
	}
	if t.Once {
		steps = append(steps, t.runSuggestions, t.checkFailover)
	}
	if t.Once && t.WithEC2 {
		steps = append(steps, t.checkOneLaunch)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if t.Once {
		fmt.Fprintln(t.Out, "\nThe demo works.")
		return nil
	}
	t.printSuggestions()
	<-ctx.Done()
	t.heading("Stopping")
	return nil
}

func (t *Tour) apply(dir string) func(context.Context) error {
	return func(ctx context.Context) error { return t.applySamples(ctx, dir) }
}

func (t *Tour) applySamples(ctx context.Context, dir string) error {
	t.heading("Applying " + dir)
	samples, err := checkout.ReadManifests(t.Checkout.Path(dir))
	if err != nil {
		return err
	}
	objects, err := kube.Parse(samples)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := t.client.ApplyObject(ctx, namespace, object); err != nil {
			return err
		}
		t.say("%s %s", object.GetKind(), object.GetName())
	}
	return nil
}

func (t *Tour) awaitProgrammed(ctx context.Context) error {
	t.heading("Waiting for Troupe to create a load balancer and program it")
	if err := poll.Until(ctx, stepTimeout, func() error { return gatewayIsProgrammed(ctx, t.client) }); err != nil {
		return err
	}
	address, err := GatewayAddress(ctx, t.client)
	if err != nil {
		return err
	}
	t.say("Gateway %s is Programmed, at %s inside the sandbox", gatewayName, address)
	if err := poll.Until(ctx, stepTimeout, func() error { return routeIsProgrammed(ctx, t.client) }); err != nil {
		return err
	}
	t.say("HTTPRoute %s is Programmed", appName)
	return nil
}

func (t *Tour) showWrites(context.Context) error {
	t.heading("What Troupe has asked of OCI (a real load balancer takes 14 to 20 s for each change)")
	writes, err := t.Control.OCIWrites()
	for _, write := range writes {
		t.say("%s  %-6s %s", write.Caller, write.Method, shortenIDs(write.Path))
	}
	return err
}

func (t *Tour) sendRequest(ctx context.Context) error {
	t.heading("Sending a request through the load balancer")
	// The route can be programmed before its first Pod is ready.
	return poll.Until(ctx, stepTimeout, func() error {
		reply, err := echo.Get(t.GatewayURL + samplePath)
		if err != nil {
			return err
		}
		if reply.Status != http.StatusOK {
			return fmt.Errorf("GET %s answers %d", samplePath, reply.Status)
		}
		t.say("GET %s%s -> 200, from Pod %s/%s", t.GatewayURL, samplePath, reply.Namespace, reply.Pod)
		return nil
	})
}

// suggestions are lines for a shell: the first sets it up for the rest.
func (t *Tour) suggestions() []string {
	kubectl, _ := t.Checkout.Tool("kubectl") // The sandbox would not have started without it.
	commands := []string{
		fmt.Sprintf(`export KUBECONFIG=%s PATH=%s:"$PATH"`, quote(t.Kubeconfig), quote(filepath.Dir(kubectl))),
		"kubectl get gateways,httproutes,pods",
		fmt.Sprintf("curl -fsS --noproxy 127.0.0.1 %s%s", t.GatewayURL, samplePath),
		fmt.Sprintf("kubectl scale deployment %s --replicas 5", appName),
		fmt.Sprintf("curl -fsS --noproxy 127.0.0.1 %s/oci/load-balancers", t.Control),
		"tail " + quote(t.Logs.Path("troupe-0")),
	}
	if !t.FromImage {
		commands = append(commands, fmt.Sprintf("%s actors --console %s", quote(t.Checkout.Path("build/troupe")), t.ConsoleURL))
	}
	if t.WithFallback {
		commands = append(commands, "kubectl describe httproute "+proxiedRoute)
	}
	if t.WithEC2 {
		commands = append(commands, "kubectl get ec2instances", fmt.Sprintf("curl -fsS --noproxy 127.0.0.1 %s/ec2/calls", t.Control))
	}
	return commands
}

func (t *Tour) printSuggestions() {
	t.heading("Try these in another terminal")
	for _, command := range t.suggestions() {
		t.say("%s", command)
	}
	fmt.Fprintln(t.Out, "\nPress Ctrl-C to stop. Nothing is left behind.")
}

func (t *Tour) runSuggestions(ctx context.Context) error {
	t.heading("Checking the commands that the demo suggests when it stays up")
	suggestions := t.suggestions()
	setUp := suggestions[0]
	t.say("%s", setUp)
	for _, command := range suggestions[1:] {
		if _, err := exec.LookPath("curl"); err != nil && strings.HasPrefix(command, "curl") {
			t.say("%s  (not run: curl is not installed)", command)
			continue
		}
		shell := exec.CommandContext(ctx, "sh", "-c", setUp+"\n"+command)
		shell.Env = append(shell.Environ(), "KUBECACHEDIR="+filepath.Dir(t.Kubeconfig))
		if output, err := shell.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
		t.say("%s", command)
	}
	return nil
}

func (t *Tour) heading(text string) { fmt.Fprintf(t.Out, "\n==> %s\n", text) }

func (t *Tour) say(format string, values ...any) { fmt.Fprintf(t.Out, "    "+format+"\n", values...) }

var (
	ocid      = regexp.MustCompile(`ocid1\.[^/]+`)
	plainWord = regexp.MustCompile(`^[\w/.-]+$`)
)

func shortenIDs(path string) string { return ocid.ReplaceAllString(path, "{id}") }

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
