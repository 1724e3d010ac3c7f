package node

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestOnlyASleepTakesTime(t *testing.T) {
	for hook, want := range map[string]time.Duration{
		`{sleep: {seconds: 5}}`:                        5 * time.Second,
		`{exec: {command: [sleep, "7"]}}`:              7 * time.Second,
		`{exec: {command: [/bin/sleep, 0.5s]}}`:        time.Second / 2,
		`{exec: {command: [/bin/sh, -c, "sleep 40"]}}`: 40 * time.Second,
		`{exec: {command: [nginx, -s, quit]}}`:         0,
		`{httpGet: {port: 80}}`:                        0,
		`null`:                                         0,
	} {
		var spec corev1.Container
		if err := yaml.Unmarshal([]byte("lifecycle: {preStop: "+hook+"}"), &spec); err != nil || preStopTime(spec) != want {
			t.Errorf("%s: got %s (error: %v), want %s", hook, preStopTime(spec), err, want)
		}
	}
}
