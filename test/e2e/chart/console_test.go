package chart

import (
	"slices"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestConsoleValuesBecomeFlags(t *testing.T) {
	for values, want := range map[string]string{
		"":                         "",
		"console: {port: 9000}":    "--console-address=127.0.0.1:9000",
		"console: {actions: true}": "--console-actions=true",
		"console: {enabled: false, actions: true, tokenSecretName: mine}": "--console-address=off",
		"settings: {console-address: off}":                                "--console-address=off",
		"{console: {actions: true}, settings: {console-actions: false}}":  "--console-actions=false",
	} {
		pod := renderPod(t, values).Spec
		flags := slices.DeleteFunc(pod.Containers[0].Args, func(arg string) bool { return !strings.HasPrefix(arg, "--console") })
		Must(t, Equal("flags for "+values, strings.Join(flags, " "), want))
		Must(t, Equal("volumes for "+values, len(pod.Volumes), 1))
		Must(t, Equal("ports for "+values, len(pod.Containers[0].Ports), 1))
	}
}

func TestTokenOpensTheConsoleToTheCluster(t *testing.T) {
	pod := renderPod(t, "{console: {port: 9000, tokenSecretName: mine}, oci: {auth: instance-principal}}").Spec
	mount, port := pod.Containers[0].VolumeMounts[0], pod.Containers[0].Ports[1]
	Must(t, hasFlags(pod, "--console-address=:9000", "--console-token-file="+mount.MountPath+"/token"))
	Must(t, Equal("Secret", pod.Volumes[0].Secret.SecretName, "mine"))
	Must(t, Equal("volume", mount.Name, pod.Volumes[0].Name))
	Must(t, Equal("subPath, which would keep a new token out", mount.SubPath, ""))
	Must(t, Equal("port", []any{port.Name, port.ContainerPort}, []any{"console", 9000}))
}
