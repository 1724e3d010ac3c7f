package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/replica"
)

const (
	firstConsolePort = 18090
	firstMetricsPort = 19090
	readyTimeout     = time.Minute
	// Another project's controller may have no /readyz where ours has.
	foreignReadyTimeout = 2 * time.Second
)

func (o options) troupePath() (string, error) {
	if o.troupe == "" {
		return o.checkout.Built("troupe")
	}
	return exec.LookPath(o.troupe)
}

// controllerCommand is whole with --controller. Without it, the chart's arguments follow.
func (s *sandbox) controllerCommand() ([]string, error) {
	if s.controller == "" {
		troupe, err := s.troupePath()
		return []string{troupe}, err
	}
	// Bash becomes the last command and dash forks it, so only with bash is the pid the controller's.
	if bash, err := exec.LookPath("bash"); err == nil {
		return []string{bash, "--norc", "-c", s.controller}, nil
	}
	return []string{"sh", "-c", s.controller}, nil
}

func (s *sandbox) startReplicas(ctx context.Context) error {
	if s.replicaCount == 0 {
		return nil
	}
	chart, err := s.renderChart()
	if err != nil {
		return err
	}
	template, err := replica.TemplateIn(chart)
	if err != nil {
		return err
	}
	for index := range s.replicaCount {
		next, err := s.prepareReplica(ctx, template, index)
		if err != nil {
			return err
		}
		if err := next.Start(); err != nil {
			return err
		}
		s.replicas = append(s.replicas, next)
	}
	return nil
}

func (s *sandbox) prepareReplica(ctx context.Context, template replica.Template, index int) (*replica.Replica, error) {
	r := &replica.Replica{
		Name:           fmt.Sprint("troupe-", index),
		ConsoleAddress: cmp.Or(os.Getenv("TROUPE_CONSOLE_ADDRESS"), fmt.Sprint("127.0.0.1:", firstConsolePort+index)),
		MetricsAddress: cmp.Or(os.Getenv("TROUPE_METRICS_ADDRESS"), fmt.Sprint("127.0.0.1:", firstMetricsPort+index)),
		Logs:           s.logs,
	}
	settings := slices.Concat([]string{
		"POD_NAME=" + r.Name,
		"POD_NAMESPACE=" + control.Namespace,
		"TROUPE_DRIFT_INTERVAL=5s",
		"TROUPE_OCI_RATE_LIMIT=0",
		"TROUPE_CONSOLE_ADDRESS=" + r.ConsoleAddress,
		"TROUPE_METRICS_ADDRESS=" + r.MetricsAddress,
	}, s.fallbackEnvironment(), ownTroupeVariables()) // The last of a name wins.
	if s.image != nil {
		var err error
		r.Container, err = s.replicaContainer(ctx, template, r.Name, settings)
		return r, err
	}
	access, err := s.connectReplica(ctx, r.Name, template.ServiceAccount)
	if err != nil {
		return nil, err
	}
	r.Env = append(access, settings...)
	if r.Command, err = s.controllerCommand(); s.controller == "" {
		r.Command = append(r.Command, template.ArgsUnder(r.Env)...)
	}
	return r, err
}

// connectReplica returns the environment of a controller that runs outside a cluster.
func (s *sandbox) connectReplica(ctx context.Context, name, serviceAccount string) ([]string, error) {
	dir := filepath.Join(s.dir, name)
	home, kubeconfig := filepath.Join(dir, "home"), filepath.Join(dir, "kubeconfig")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if err := s.connectToKubernetes(ctx, name, account{control.Namespace, serviceAccount}, "127.0.0.1", kubeconfig); err != nil {
		return nil, err
	}
	ociEnv, err := s.cloud.addUser(name, dir)
	return slices.Concat(ociEnv, s.awsEnvironment(name), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "KUBECONFIG=" + kubeconfig}), err
}

type account struct{ namespace, name string }

// connectToKubernetes gives the caller a ServiceAccount's permissions, and a proxy of its own on that host.
func (s *sandbox) connectToKubernetes(ctx context.Context, caller string, as account, host, kubeconfig string) error {
	token, err := s.cluster.ServiceAccountToken(ctx, as.namespace, as.name)
	if err != nil {
		return err
	}
	authority := s.cluster.Authority
	address, err := serveAt(host, s.kubernetes.Handler(caller), authority.ServerConfig(host))
	if err != nil {
		return err
	}
	return kube.WriteKubeconfig(kubeconfig, "https://"+address, authority.PEM(), token)
}

func ownTroupeVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool { return !strings.HasPrefix(variable, "TROUPE_") })
}

func (s *sandbox) waitForReplicas(ctx context.Context) error {
	for _, started := range s.replicas {
		if s.controller == "" {
			if err := started.WaitUntilReady(ctx, readyTimeout); err != nil {
				return err
			}
		} else if started.WaitUntilReady(ctx, foreignReadyTimeout) != nil {
			break
		}
	}
	return nil
}
