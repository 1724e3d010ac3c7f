package ec2

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/process"
	"troupe/test/sandbox/replica"
	. "troupe/test/sandbox/sandboxtest"
)

const ownMetricsAddress = "127.0.0.1:19200"

// awaitHolder waits until someone holds the Lease named troupe in a namespace.
func (s *scenario) awaitHolder(namespace string) (identity string) {
	s.Helper()
	s.Eventually(func() error {
		lease, err := kube.Leases.In(s.Kube, namespace).Get(s.Ctx, "troupe")
		if err != nil {
			return err
		}
		identity = lease.Spec.HolderIdentity
		return Expect(identity != "", "no one holds the Lease")
	})
	return identity
}

// startOwnController runs one that has AWS's variables and those given, and returns once it leads.
func (s *scenario) startOwnController(args []string, env ...string) *replica.Replica {
	s.Helper()
	const name = "troupe-own"
	own := &replica.Replica{
		Name:           name,
		MetricsAddress: ownMetricsAddress,
		Command:        append([]string{Built(s.T, "troupe")}, args...),
		Logs:           process.Logs(s.TempDir()),
		Env: slices.Concat(ec2.Environment(os.Getenv("AWS_ENDPOINT_URL"), name), []string{
			"HOME=" + s.TempDir(), "KUBECONFIG=" + os.Getenv("KUBECONFIG"), "POD_NAME=" + name, "POD_NAMESPACE=" + s.Namespace,
			"TROUPE_METRICS_ADDRESS=" + ownMetricsAddress, "TROUPE_CONSOLE_ADDRESS=off",
		}, env),
	}
	s.Must(own.Start())
	s.Cleanup(func() {
		own.Stop()
		if s.Failed() {
			own.Logs.PrintTails(os.Stderr, name, 20)
		}
	})
	s.Must(own.WaitUntilReady(s.Ctx, Patience))
	s.awaitHolder(s.Namespace)
	return own
}

func (s *scenario) kubeconfigOf(serviceAccount string) string {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	s.Must(err)
	path := filepath.Join(s.TempDir(), "kubeconfig")
	s.Must(kube.WriteKubeconfig(path, config.Host, config.CAData, strings.TrimSpace(s.run("kubectl", "create", "token", serviceAccount))))
	return path
}
