package selftest

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestLogsComeThroughTheAPIServer(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", "")
	visit(f, "/early")
	// The moment is cut to a whole second, and may bring half a second more.
	time.Sleep(3 * time.Second)
	since := time.Now().Format(time.RFC3339)
	visit(f, "/late")
	visit(f, "/last")
	for option, want := range map[string][]string{
		"--container=echo":      {"/early", "/late", "/last"},
		"--since=1h":            {"/early", "/late", "/last"},
		"--since-time=" + since: {"/late", "/last"},
		"--tail=1":              {"/last"},
	} {
		f.Must(Equal(option, loggedPaths(f, option), want))
	}
	refusal, _ := kubectlLogs(f, "--timestamps")
	f.Must(Contains(refusal, "no option timestamps"))

	Remove(f, kube.Pods, "one")
	applyPod(f, "", "")
	visit(f, "/anew")
	f.Must(Equal("a new Pod of the same name", loggedPaths(f, "--container=echo"), []string{"/anew"}))
}

func visit(f *Fixture, path string) {
	f.Helper()
	_, err := echo.Get("http://" + awaitCondition(f, corev1.PodReady, true).Status.PodIP + ":3000" + path)
	f.Must(err)
}

func kubectlLogs(f *Fixture, option string) (string, error) {
	output, err := exec.Command("kubectl", "logs", "--namespace", f.Namespace, "one", option).CombinedOutput()
	return string(output), err
}

func loggedPaths(f *Fixture, option string) (paths []string) {
	f.Helper()
	log, err := kubectlLogs(f, option)
	f.Must(Expect(err == nil, "kubectl logs %s: %v: %s", option, err, log))
	for _, word := range strings.Fields(log) {
		if strings.HasPrefix(word, "/") {
			paths = append(paths, word)
		}
	}
	return paths
}
