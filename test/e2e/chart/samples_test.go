package chart

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// eachSample visits the text of every file of config/samples/.
func eachSample(t *testing.T, visit func(path, text string)) {
	Must(t, filepath.WalkDir(Checkout(t).Path("config/samples"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, readFile(t, path))
		}
		return err
	}))
}

func TestSamplesNameTheirImagesInFull(t *testing.T) {
	withRegistryAndVersion := regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[a-z0-9/._-]+:v?[0-9][\w.-]*$`)
	count := 0
	eachSample(t, func(path, text string) {
		for _, found := range regexp.MustCompile(`\bimage: *([^\s,}]+)`).FindAllStringSubmatch(text, -1) {
			count++
			Must(t, Expect(withRegistryAndVersion.MatchString(found[1]), "%s names the image %s", path, found[1]))
		}
	})
	Must(t, Expect(count > 0, "no sample names an image"))
}

// The sandbox would make an echo server listen on whatever port its container declares. A kubelet does not.
func TestSamplesTellTheEchoServerItsPort(t *testing.T) {
	version := regexp.MustCompile(`gateway-api-conformance-images (v\S+)`).FindStringSubmatch(readFile(t, Checkout(t).Path("test/go.mod")))[1]
	count := 0
	eachSample(t, func(path, text string) {
		objects, err := kube.Parse(text)
		Must(t, err)
		for _, object := range manifests(objects).ofKind("Deployment") {
			deployment, err := kube.Decode[appsv1.Deployment](object)
			Must(t, err)
			container := deployment.Spec.Template.Spec.Containers[0]
			if !strings.Contains(container.Image, "/echo-basic:") {
				continue
			}
			count++
			Must(t, Expect(strings.HasSuffix(container.Image, ":"+version), "%s does not name %s, which the sandbox runs", path, version))
			for _, port := range container.Ports {
				Must(t, Expect(slices.Contains(echoPorts(container), strconv.Itoa(int(port.ContainerPort))), "in %s nothing listens on %d", path, port.ContainerPort))
			}
		}
	})
	Must(t, Expect(count > 0, "no sample runs the echo server"))
}

func echoPorts(container corev1.Container) []string {
	env := map[string]string{"HTTP_PORT": "3000", "HTTPS_PORT": "8443"}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
	}
	if env["TLS_SERVER_CERT"] == "" {
		return []string{env["HTTP_PORT"]}
	}
	return []string{env["HTTP_PORT"], env["HTTPS_PORT"]}
}
