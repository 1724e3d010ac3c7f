package chart

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/process"
	"troupe/test/sandbox/replica"
	. "troupe/test/sandbox/sandboxtest"
)

// startController runs build/troupe with the arguments and the ServiceAccount of the installed Deployment.
func (r release) startController() *replica.Replica {
	template, err := replica.TemplateIn(r.kubectl("get", "deployment", objectName, "--output=yaml"))
	r.Must(err)
	standIn := Fetch(r.Fixture, r.Sandbox.Replicas)[0]
	printed, err := r.Sandbox.Log(standIn.Name)
	r.Must(err)
	env := strings.Split(strings.TrimSpace(printed), "\n")
	env = append(env, "POD_NAMESPACE="+r.Namespace, "KUBECONFIG="+r.kubeconfigFor(template.ServiceAccount, env))

	controller := &replica.Replica{
		Name:           objectName,
		MetricsAddress: strings.TrimPrefix(standIn.Metrics, "http://"),
		Command:        append([]string{Built(r.T, "troupe")}, template.ArgsUnder(env)...),
		Env:            env,
		Logs:           process.Logs(r.TempDir()),
	}
	r.Must(controller.Start())
	r.Cleanup(func() {
		controller.Stop()
		if r.Failed() {
			controller.Logs.PrintTails(os.Stderr, objectName, 20)
		}
	})
	r.Must(controller.WaitUntilReady(r.Ctx, Patience))
	return controller
}

// kubeconfigFor keeps the server of the stand-in's kubeconfig: a proxy that records each request.
func (r release) kubeconfigFor(serviceAccount string, env []string) string {
	index := slices.IndexFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "KUBECONFIG=") })
	r.Must(Expect(index >= 0, "the stand-in has no KUBECONFIG"))
	config, err := clientcmd.BuildConfigFromFlags("", strings.TrimPrefix(env[index], "KUBECONFIG="))
	r.Must(err)
	token := strings.TrimSpace(r.kubectl("create", "token", serviceAccount))
	path := filepath.Join(r.TempDir(), "kubeconfig")
	r.Must(kube.WriteKubeconfig(path, config.Host, config.CAData, token))
	return path
}
