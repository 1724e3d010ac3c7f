// Package checkout finds the files and programs that the sandbox runs on.
package checkout

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Checkout is the root of Troupe's source tree.
type Checkout string

// OfExecutable finds the checkout whose build/ holds the running program.
func OfExecutable() (Checkout, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	return Above(filepath.Dir(executable))
}

// Above finds the checkout that contains dir.
func Above(dir string) (Checkout, error) {
	candidate, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for ; candidate != filepath.Dir(candidate); candidate = filepath.Dir(candidate) {
		if _, err := os.Stat(filepath.Join(candidate, "helm", "Chart.yaml")); err == nil {
			return Checkout(candidate), nil
		}
	}
	return "", fmt.Errorf("%s is not inside a checkout of Troupe", dir)
}

// Path resolves a path that is relative to the root.
func (c Checkout) Path(relative string) string {
	return filepath.Join(string(c), relative)
}

// Built finds a program that `make build` compiles.
func (c Checkout) Built(name string) (string, error) {
	path, err := exec.LookPath(c.Path("build/" + name))
	if err != nil {
		return "", fmt.Errorf("build/%s is missing: run `make build`", name)
	}
	return path, nil
}

// Tool finds another project's program in build/tools, KUBEBUILDER_ASSETS or PATH.
func (c Checkout) Tool(name string) (string, error) {
	candidates := []string{c.Path("build/tools/" + name)}
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		candidates = append(candidates, filepath.Join(assets, name))
	}
	for _, candidate := range append(candidates, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is not in build/tools, KUBEBUILDER_ASSETS or PATH: run `make build`", name)
}

// GatewayAPIModule finds the Gateway API's source, at the version in test/go.mod.
func (c Checkout) GatewayAPIModule() (string, error) { return c.gatewayAPIRequiredBy("test") }

// GatewayAPICRDs returns the manifests of the standard channel.
func (c Checkout) GatewayAPICRDs() (string, error) { return c.crdsRequiredBy("test") }

// PreviousGatewayAPICRDs returns those of the release before, which test/previous/go.mod names.
func (c Checkout) PreviousGatewayAPICRDs() (string, error) { return c.crdsRequiredBy("test/previous") }

// ExperimentalHTTPRouteCRD returns that one manifest of the experimental channel.
func (c Checkout) ExperimentalHTTPRouteCRD() (string, error) {
	module, err := c.GatewayAPIModule()
	if err != nil {
		return "", err
	}
	manifest, err := os.ReadFile(filepath.Join(module, "config", "crd", "experimental", "gateway.networking.k8s.io_httproutes.yaml"))
	return string(manifest), err
}

func (c Checkout) gatewayAPIRequiredBy(dir string) (string, error) {
	module, err := c.output("go", "list", "-C", dir, "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api")
	if err == nil && module == "" {
		err = fmt.Errorf("the Go module sigs.k8s.io/gateway-api of %s/go.mod is not downloaded: run `make build`", dir)
	}
	return module, err
}

func (c Checkout) crdsRequiredBy(dir string) (string, error) {
	module, err := c.gatewayAPIRequiredBy(dir)
	if err != nil {
		return "", err
	}
	return ReadManifests(filepath.Join(module, "config", "crd", "standard"))
}

// ImageFlag gives the chart the image name that it demands. No registry is asked for it.
const ImageFlag = "--set=image.repository=registry.test/troupe"

// RenderChart returns what `helm install` would apply in the namespace.
func (c Checkout) RenderChart(namespace string, flags ...string) (string, error) {
	return c.output("helm", append([]string{"template", "troupe", "helm/", "--namespace", namespace, "--no-hooks", ImageFlag}, flags...)...)
}

// ReadManifests joins the YAML files directly in dir, as `kubectl apply -f dir` reads them.
func ReadManifests(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var manifests []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		manifest, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		manifests = append(manifests, string(manifest))
	}
	return strings.Join(manifests, "\n---\n"), nil
}

func (c Checkout) output(tool string, args ...string) (string, error) {
	path, err := c.Tool(tool)
	if err != nil {
		return "", err
	}
	var complaints strings.Builder
	command := exec.Command(path, args...)
	command.Dir, command.Stderr = string(c), &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", tool, strings.Join(args, " "), err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
