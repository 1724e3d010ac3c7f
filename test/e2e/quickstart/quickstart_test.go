// Package quickstart runs the commands of docs/quickstart.md, in a cluster that has nothing installed.
//
// Only what needs the internet has a stand-in, in testdata/bin. The steps that the page leaves to OCI's console are
// done on the emulator, from the page's own policy and table of rules.
package quickstart

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { Main(m, "--empty") }

// ownValues are those that the page asks its reader to put in.
var ownValues = strings.NewReplacer(
	"ocid1.compartment.oc1..replace-me", control.CompartmentID,
	"ocid1.subnet.oc1.iad.replace-me", control.SubnetID,
	"my-compartment", "sandbox",
)

// reader follows the page.
type reader struct {
	*Fixture
	page, home string
}

func TestQuickstart(t *testing.T) {
	page, err := os.ReadFile(Checkout(t).Path("docs/quickstart.md"))
	r := reader{Fixture: New(t), page: ownValues.Replace(string(page)), home: t.TempDir()}
	r.Must(err)
	r.Must(Equal("CRDs at the start", len(List(r.Fixture, kube.CRDs, "")), 0))
	r.createUser()
	r.openNetwork()

	setUp, cleanUp, _ := strings.Cut(r.page, "\n## Clean up\n")
	output := r.runCommands(setUp)
	r.Must(Contains(output, `"path": "/echo"`, `"pod": "echo-`))
	r.checkImageWasPushed(output)
	r.checkDoctorSawEverything()
	r.Must(Equal("load balancers", len(Fetch(r.Fixture, r.Sandbox.LoadBalancers)), 1))

	r.runCommands(cleanUp)
	r.Must(Equal("load balancers left", len(Fetch(r.Fixture, r.Sandbox.LoadBalancers)), 0))
	r.Must(Equal("classes left", len(List(r.Fixture, kube.GatewayClasses, "")), 0))
}

// blocks returns the code blocks of one language, one after another.
func (r reader) blocks(language, markdown string) (code string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(markdown, -1) {
		code += block[1]
	}
	r.Must(Expect(code != "", "the page has no block of %s", language))
	return code
}

// runCommands uses one shell, which stops at the first that fails.
func (r reader) runCommands(markdown string) string {
	shell := exec.CommandContext(r.Context(), "bash", "-euxo", "pipefail", "-c", r.blocks("sh", markdown))
	shell.Dir = Checkout(r.T).Path(".")
	shell.Env = append(append(os.Environ(), "HOME="+r.home), r.standIns()...)
	output, err := shell.CombinedOutput()
	r.Log(string(output))
	r.Must(err)
	return string(output)
}

// standIns answers only for the release of the Gateway API that the other tests use.
func (r reader) standIns() []string {
	module := Fetch(r.Fixture, Checkout(r.T).GatewayAPIModule)
	_, version, _ := strings.Cut(filepath.Base(module), "@")
	kubectl, err := Checkout(r.T).Tool("kubectl")
	r.Must(err)
	return []string{
		"PATH=" + Checkout(r.T).Path("test/e2e/quickstart/testdata/bin") + ":" + os.Getenv("PATH"),
		"REAL_KUBECTL=" + kubectl,
		"CRDS_URL=https://github.com/kubernetes-sigs/gateway-api/releases/download/" + version + "/standard-install.yaml",
		"CRDS_FOLDER=" + filepath.Join(module, "config/crd/standard"),
	}
}

// checkImageWasPushed makes up for the sandbox, which pulls nothing.
func (r reader) checkImageWasPushed(output string) {
	pods, err := kube.Pods.In(r.Kube, control.Namespace).List(r.Ctx, "")
	r.Must(Expect(err == nil && len(pods) > 0, "the release has no Pods (error: %v)", err))
	for _, pod := range pods {
		r.Must(Contains(output, "stand-in: docker push "+pod.Spec.Containers[0].Image+"\n"))
		r.Must(Equal("pull secrets of "+pod.Name, len(pod.Spec.ImagePullSecrets), 1))
		_, err := kube.Secrets.In(r.Kube, control.Namespace).Get(r.Ctx, pod.Spec.ImagePullSecrets[0].Name)
		r.Must(err)
	}
}

// checkDoctorSawEverything holds the page to its word that the policy lets these be checked.
func (r reader) checkDoctorSawEverything() {
	report, err := r.Sandbox.PodLog(control.Namespace, "troupe-doctor", "doctor")
	r.Must(err)
	for _, check := range []string{"credentials", "compartment", "iam", "limits", "network-rules"} {
		passed := regexp.MustCompile(`(?im)^\s*pass\s+` + check + `\s`)
		r.Must(Expect(passed.MatchString(report), "the check %s did not pass:\n%s", check, report))
	}
}
