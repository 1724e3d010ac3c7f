package gateways

import (
	"os/exec"
	"testing"

	. "troupe/test/e2e/support"
	. "troupe/test/sandbox/sandboxtest"
)

// The demo starts a second sandbox inside this one, which takes the CPU that other tests would need.
func TestDemoChecksItself(t *testing.T) {
	s := Exclusive(t)
	demo := exec.CommandContext(t.Context(), Built(t, "sandbox"), "demo", "--fallback", "--once")
	demo.Env = append(demo.Environ(), "SANDBOX_LOGS=")
	output, err := demo.CombinedOutput()
	s.Must(Expect(err == nil, "%v\n%s", err, output))
	s.Must(Contains(string(output), "200, from Pod default/echo-", "troupe actors --console http://127.0.0.1:",
		"which saw /new/page", "404, from the proxy", "answers as the leader", "The demo works."))
}

func TestSetUpSamplesAreValid(t *testing.T) {
	s := Shared(t)
	output, err := exec.Command("kubectl", "apply", "--dry-run=server", "--validate=strict",
		"--filename", Checkout(t).Path("config/samples/setup")).CombinedOutput()
	s.Must(Expect(err == nil, "%v\n%s", err, output))
}
