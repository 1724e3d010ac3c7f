package packaging

import (
	"os"
	"path/filepath"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestMakeImagePassesOverAClientWithNoDaemon(t *testing.T) {
	engines := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(engines, "docker"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	Must(t, os.WriteFile(filepath.Join(engines, "podman"), []byte("#!/bin/sh\necho podman \"$@\"\n"), 0o700))
	t.Setenv("PATH", engines+":"+os.Getenv("PATH"))
	output := run(t, "make", "-C", string(Checkout(t)), "image", "push", "IMAGE=registry.test/troupe:1", "PLATFORM=linux/arm64")
	Must(t, Contains(output, "podman build --platform linux/arm64 --tag registry.test/troupe:1 ", "podman push registry.test/troupe:1"))
}
