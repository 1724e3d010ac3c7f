package selftest

import (
	"os/exec"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestPodOfTroupeEndsAsItsProgramDoes(t *testing.T) {
	f := parallel(t)
	f.Eventually(func() error { _, err := kube.ServiceAccounts.In(f.Kube, f.Namespace).Get(f.Ctx, "default"); return err })
	for command, want := range map[string]struct {
		phase  corev1.PodPhase
		status int32
	}{"version": {corev1.PodSucceeded, 0}, "nonsense": {corev1.PodFailed, 2}} {
		f.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %[1]s}
spec:
  restartPolicy: Never
  containers: [{name: troupe, image: "example.com/troupe:1", args: [$(COMMAND)], env: [{name: COMMAND, value: %[1]s}]}]`, command)
		f.Eventually(func() error { return Equal("phase of "+command, Get(f, kube.Pods, command).Status.Phase, want.phase) })
		container := Get(f, kube.Pods, command).Status.ContainerStatuses[0]
		f.Must(Equal("exit status of "+command, container.State.Terminated.ExitCode, want.status))
		f.Must(Equal("restarts of "+command, container.RestartCount, 0))
	}
}

func TestJobOfTroupeCompletes(t *testing.T) {
	f := parallel(t)
	f.Apply(`
apiVersion: batch/v1
kind: Job
metadata: {name: version}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers: [{name: troupe, image: example.com/troupe, command: [troupe, version]}]`)
	kubectl := func(args ...string) string {
		output, err := exec.Command("kubectl", append(args, "--namespace", f.Namespace, "job/version")...).CombinedOutput()
		f.Must(Expect(err == nil, "kubectl %q: %v\n%s", args, err, output))
		return string(output)
	}
	kubectl("wait", "--for=condition=Complete", "--timeout", Patience.String())
	f.Must(Contains(kubectl("logs"), "troupe "))
}
