package packaging

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

func TestPackageRunsAsTheChartsContainers(t *testing.T) {
	if os.Getenv(control.URLVariable) != "" {
		checkTheChartsContainers(t)
		checkALaxContainer(t)
		return
	}
	image, self := imageOfThePackage(t), t.Name()
	t.Run("demo", func(t *testing.T) {
		Must(t, Contains(run(t, Built(t, "sandbox"), "demo", "--once", "--fallback", "--image", image), "from the image", "The demo works."))
	})
	t.Run("confinement", func(t *testing.T) {
		// This test runs again inside the sandbox, where it can see the containers' processes.
		inside := exec.CommandContext(t.Context(), Built(t, "sandbox"), "run", "--fallback", "--image", image, "--", os.Args[0], "-test.v", "-test.run=^"+self+"$")
		output, err := inside.CombinedOutput()
		Must(t, Expect(err == nil && strings.Contains(string(output), "--- PASS: "+self), "%v\n%s", err, output))
	})
}

// imageOfThePackage holds the Debian package, HAProxy, sleep and their libraries, under the Dockerfile's configuration.
func imageOfThePackage(t *testing.T) string {
	image := t.TempDir()
	root := filepath.Join(image, "rootfs")
	run(t, "dpkg-deb", "--extract", debianPackage(t), root)
	for _, name := range []string{"haproxy", "sleep"} {
		program, err := Checkout(t).Tool(name)
		Must(t, err)
		run(t, "install", program, filepath.Join(root, "usr/bin"))
	}
	programs, _ := filepath.Glob(filepath.Join(root, "usr/bin/*"))
	for _, library := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(run(t, "ldd", programs...), -1) {
		run(t, "install", "-D", library[1], filepath.Join(root, library[1]))
	}
	// Debian's package openssl has this link, which leads the library to the system's authorities.
	Must(t, os.MkdirAll(filepath.Join(root, "usr/lib/ssl"), 0o755))
	Must(t, os.Symlink("/etc/ssl/certs/ca-certificates.crt", filepath.Join(root, "usr/lib/ssl/cert.pem")))

	instruction := func(name string) string { return capture(t, `\n`+name+` (.+)`, lastStage(t)) }
	config := fmt.Sprintf(`{"config": {"User": %q, "Entrypoint": %s, "Cmd": %s, "Env": ["PATH=/usr/bin"]}}`,
		instruction("USER"), instruction("ENTRYPOINT"), instruction("CMD"))
	Must(t, os.WriteFile(filepath.Join(image, "config.json"), []byte(config), 0o600))
	return image
}

// confinement is what the kernel says of a process.
type confinement struct {
	user, group, capabilities, possibleCapabilities, noNewPrivileges string
	hasReadOnlyRoot, seesTheCheckout                                 bool
}

const noCapabilities = "0000000000000000"

func checkTheChartsContainers(t *testing.T) {
	want := confinement{"65532", "65532", noCapabilities, noCapabilities, "1", true, false}
	for command, readOnlyByMount := range map[string]map[string]bool{
		"troupe\x00start":    {"/etc/oci": true, "/var/run/secrets/kubernetes.io/serviceaccount": true},
		"troupe\x00fallback": {"/etc/troupe/fallback": true, "/run/troupe": false},
		"haproxy\x00":        {"/run/troupe": false},
	} {
		found := processesWith(command)
		Must(t, Expect(len(found) >= 2, "%d processes run %q", len(found), command))
		for _, process := range found {
			Must(t, Equal(fmt.Sprintf("confinement of %q", command), confinementOf(t, process), want))
			for mount, wantReadOnly := range readOnlyByMount {
				Must(t, Equal(mount+" is read-only", isReadOnly(t, process, mount), wantReadOnly))
			}
		}
	}
}

// checkALaxContainer shows that the confinement comes from the spec, and that confinementOf can see its absence.
func checkALaxContainer(t *testing.T) {
	f := New(t)
	f.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: lax}
spec:
  securityContext: {runAsUser: 0}
  containers:
    - name: sleep
      image: registry.test/troupe
      command: [sleep, infinity]
      securityContext: {capabilities: {drop: [ALL], add: [CHOWN]}}`)
	const command, chown = "sleep\x00infinity", "0000000000000001"
	f.Eventually(func() error { return Equal("processes", len(processesWith(command)), 1) })
	Must(t, Equal("confinement", confinementOf(t, processesWith(command)[0]), confinement{"0", "65532", chown, chown, "0", false, false}))
}

// processesWith returns the folder in /proc of each process whose command line has this in it.
func processesWith(part string) (found []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range all {
		if command, _ := os.ReadFile(process + "/cmdline"); strings.Contains(string(command), part) {
			found = append(found, process)
		}
	}
	return found
}

func confinementOf(t *testing.T, process string) confinement {
	status, err := os.ReadFile(process + "/status")
	Must(t, err)
	field := func(name string) string { return capture(t, `\n`+name+`:\s+(\w+)`, string(status)) }
	_, hidden := os.Stat(process + "/root" + Checkout(t).Path("Dockerfile"))
	return confinement{
		user:                 ownID(t, process+"/uid_map", field("Uid")),
		group:                ownID(t, process+"/gid_map", field("Gid")),
		capabilities:         field("CapPrm"),
		possibleCapabilities: field("CapBnd"),
		noNewPrivileges:      field("NoNewPrivs"),
		hasReadOnlyRoot:      isReadOnly(t, process, "/"),
		seesTheCheckout:      hidden == nil,
	}
}

// ownID is the ID that the process sees. If root did not start the sandbox, it has a namespace with that one alone.
func ownID(t *testing.T, mapFile, idOutside string) string {
	table, err := os.ReadFile(mapFile)
	Must(t, err)
	var only string
	if fields := strings.Fields(string(table)); len(fields) == 3 && fields[2] == "1" {
		only = fields[0]
	}
	return cmp.Or(only, idOutside)
}

// isReadOnly tries a write as root, whom nothing but the mount would stop.
func isReadOnly(t *testing.T, process, dir string) bool {
	path := process + "/root" + dir + "/written"
	err := os.WriteFile(path, nil, 0o600)
	if errors.Is(err, syscall.EROFS) {
		return true
	}
	Must(t, errors.Join(err, os.Remove(path)))
	return false
}
