package selftest

import (
	"bytes"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/sandbox/sandboxtest"
)

func TestPodsResolveTheNamesThatATestMakes(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", "")
	awaitCondition(f, corev1.PodReady, true)
	name := f.Namespace + ".example.com"
	first, second := netip.MustParseAddr("198.18.0.1"), netip.MustParseAddr("198.18.0.2")
	for _, addresses := range [][]netip.Addr{nil, {first}, {first, second}, nil} {
		f.Must(f.Sandbox.SetName(strings.ToUpper(name), addresses...))
		f.Must(Equal("addresses", resolveInPod(f, name), addresses))
	}
	f.Must(Expect(f.Sandbox.SetName(name, netip.IPv6Loopback()) != nil, "an IPv6 address was taken"))
}

// resolveInPod asks the C library, in the namespaces of the test's Pod.
func resolveInPod(f *Fixture, name string) (addresses []netip.Addr) {
	f.Helper()
	const notFound = 2
	command := exec.Command("nsenter", "--net", "--mount", "--target", podProcess(f), "getent", "hosts", name)
	output, err := command.CombinedOutput()
	f.Must(Expect(err == nil || command.ProcessState.ExitCode() == notFound, "%v: %s", err, output))
	for line := range strings.Lines(string(output)) {
		addresses = append(addresses, netip.MustParseAddr(strings.Fields(line)[0]))
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	return addresses
}

func podProcess(f *Fixture) (pid string) {
	f.Helper()
	files, err := filepath.Glob("/proc/[0-9]*/environ")
	f.Must(err)
	at := slices.IndexFunc(files, func(file string) bool {
		variables, _ := os.ReadFile(file) // The process may have ended.
		return bytes.Contains(variables, []byte("NAMESPACE="+f.Namespace+"\x00"))
	})
	f.Must(Expect(at >= 0, "no process belongs to the namespace %s", f.Namespace))
	return filepath.Base(filepath.Dir(files[at]))
}
