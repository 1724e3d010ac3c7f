package packaging

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestInstalledProgramNeedsNoCheckout(t *testing.T) {
	prefix := t.TempDir()
	run(t, "cmake", "--install", Checkout(t).Path("build"), "--prefix", prefix, "--strip")
	Must(t, isCompleteInstallation(prefix))
	program := filepath.Join(prefix, "bin/troupe")
	loaded := run(t, "ldd", program)
	Must(t, Expect(!strings.Contains(loaded, string(Checkout(t))+"/"), "it loads from the checkout:\n%s", loaded))
	Must(t, Equal("troupe version", run(t, program, "version"), "troupe "+versionOf(t)))
}

func versionOf(t *testing.T) string {
	return strings.TrimPrefix(run(t, Built(t, "troupe"), "version"), "troupe ")
}

func debianPackage(t *testing.T) string {
	dir := t.TempDir()
	run(t, "cpack", "--config", Checkout(t).Path("build/CPackConfig.cmake"), "-B", dir)
	return filepath.Join(dir, fmt.Sprintf("troupe_%s_%s.deb", versionOf(t), run(t, "dpkg", "--print-architecture")))
}

func TestDebianPackage(t *testing.T) {
	deb, version := debianPackage(t), versionOf(t)
	field := func(name string) string { return run(t, "dpkg-deb", "--field", deb, name) }
	Must(t, Equal("version", field("Version"), version))
	Must(t, Equal("maintainer", field("Maintainer"), "The Troupe authors"))
	Must(t, Equal("recommended", field("Recommends"), "haproxy"))

	var depends []string
	for dependency := range strings.SplitSeq(field("Depends"), ",") {
		depends = append(depends, strings.Fields(dependency)[0])
	}
	Must(t, Equal("packages missing from Depends", missingFrom(depends, requiredPackages(t)), nil))

	for line := range strings.Lines(run(t, "dpkg-deb", "--contents", deb)) {
		Must(t, Contains(line, " root/root ", " ./usr/"))
	}
	root := t.TempDir()
	run(t, "dpkg-deb", "--extract", deb, root)
	Must(t, isCompleteInstallation(filepath.Join(root, "usr")))
	Must(t, Equal("troupe version", run(t, filepath.Join(root, "usr/bin/troupe"), "version"), "troupe "+version))
}

func isCompleteInstallation(prefix string) error {
	for _, name := range []string{"LICENSE", "docs/install.md", "config/samples/gateway.yaml"} {
		if _, err := os.Stat(filepath.Join(prefix, "share/doc/troupe", name)); err != nil {
			return err
		}
	}
	programs, _ := filepath.Glob(filepath.Join(prefix, "bin/*"))
	return Equal("programs", programs, []string{filepath.Join(prefix, "bin/troupe")})
}
