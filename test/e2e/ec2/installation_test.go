package ec2

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/replica"
	. "troupe/test/sandbox/sandboxtest"
)

func TestOldOperatorsObjectIsTakenOver(t *testing.T) {
	s := exclusive(t)
	s.StopReplicas()
	id := s.launchAtConsole()
	// That operator ignored all but a few fields, so the instance differs from its spec.
	web := s.create("web", `keyPair: "", userData: ignored, tags: {team: shop}, storage: {rootVolume: {size: 0}}`)
	web.edit("metadata: {finalizers: [" + finalizer + "]}")
	s.Must(kube.Ec2Instances.In(s.Kube, s.Namespace).Patch(s.Ctx, web.name,
		`status: {instanceId: `+id+`, state: running, publicIP: <nil>, publicDNS: <nil>, privateIP: <nil>}`, "status"))
	s.StartReplicas()
	s.AwaitReplicasReady()

	s.Must(Equal("the instance", web.awaitRunning(), id))
	stored := s.run("kubectl", "get", "ec2instance/web", "--output=yaml")
	s.Must(Expect(!strings.Contains(stored, "<nil>"), "the object is:\n%s", stored))
	tags := s.tagsOf(id)
	s.Must(Equal("tags", []string{tags["troupe-owner-uid"], tags["team"]}, []string{string(web.get().UID), "shop"}))
	web.remove()
	s.Must(Equal("state", s.stateOf(id), "terminated"))
	s.expectCalls("RunInstances", 0)
}

func TestNothingIsClaimedWithoutTheFlag(t *testing.T) {
	s := exclusive(t)
	s.StopReplicas()
	web := s.create("web", "")
	key, err := s.Sandbox.IssueCredential(identity.Request{Caller: "troupe-own", Kind: identity.APIKey})
	s.Must(err)
	keyFile, configFile := filepath.Join(s.TempDir(), "key.pem"), filepath.Join(s.TempDir(), "config")
	s.Must(errors.Join(os.WriteFile(keyFile, []byte(key.PrivateKey), 0o600), os.WriteFile(configFile, []byte(key.Profile("DEFAULT", keyFile)), 0o600)))
	s.startOwnController([]string{"start", "--oci-config-file", configFile}, Fetch(s.Fixture, s.Sandbox.OCIEnvironment)...)

	untouched := web.get()
	s.Must(Equal("finalizers", untouched.Finalizers, nil))
	s.Consistently(aWhile, func() error {
		return Equal("the object's version", web.get().ResourceVersion, untouched.ResourceVersion)
	})
	s.expectCalls("", 0)
}

func TestModuleRunsAloneWithNoOCIAndNoGatewayAPI(t *testing.T) {
	s := exclusive(t)
	s.StopReplicas()
	s.removeGatewayAPI()
	s.run("helm", "install", "troupe", Checkout(t).Path("helm"), "--set=image.repository=registry.test/troupe",
		"--set=ec2.enabled=true,gateway.enabled=false,crds.install=false,replicas=0,namespaces={"+s.Namespace+"}")
	template, err := replica.TemplateIn(s.run("kubectl", "get", "deployment/troupe", "--output=yaml"))
	s.Must(err)
	kubeconfig := "KUBECONFIG=" + s.kubeconfigOf(template.ServiceAccount)

	for _, args := range [][]string{
		template.ArgsUnder([]string{"TROUPE_METRICS_ADDRESS=" + ownMetricsAddress}),
		{"start", "--enable-ec2", "--namespaces", s.Namespace},
	} {
		own := s.startOwnController(args, kubeconfig)
		web := s.create("web", "")
		id := web.awaitRunning()
		web.remove()
		s.Must(Equal("state", s.stateOf(id), "terminated"))
		own.Stop()
	}
}

// removeGatewayAPI is not undone: that takes seconds, and no test here has a Gateway.
func (s *scenario) removeGatewayAPI() {
	crds := Filter(List(s.Fixture, kube.CRDs, ""), func(crd *kube.Conditioned) bool { return strings.HasSuffix(crd.Name, ".gateway.networking.k8s.io") })
	for _, crd := range crds {
		Delete(s.Fixture, kube.CRDs, crd.Name)
	}
	for _, crd := range crds {
		AwaitGone(s.Fixture, kube.CRDs, crd.Name)
	}
}

// The demo starts a second sandbox inside this one, which takes the CPU that other tests would need.
func TestDemoChecksItself(t *testing.T) {
	demo := exec.CommandContext(t.Context(), Built(t, "sandbox"), "demo", "--once", "--ec2", "--ec2-start-time", "1s")
	demo.Env = append(demo.Environ(), "SANDBOX_LOGS=")
	output, err := demo.CombinedOutput()
	if err := errors.Join(err, Contains(string(output), "200, from Pod default/echo-", "Ec2Instance web is Ready",
		"/#/actors/Ec2Instance/default/web", "1 RunInstances among", "The demo works.")); err != nil {
		t.Fatal(err)
	}
}
