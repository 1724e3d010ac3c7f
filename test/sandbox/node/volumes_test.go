package node

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNewFilesReplaceTheOld(t *testing.T) {
	dir := t.TempDir()
	for _, version := range []string{"one", "one", "two", "one"} {
		written := files{"tls.crt": []byte(version), "keys/tls.key": []byte(version)}
		if err := written.write(dir, access{mode: 0o600}); err != nil {
			t.Fatal(err)
		}
		for name := range written {
			if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != version {
				t.Fatalf("%s holds %q, want %q (error: %v)", name, content, version, err)
			}
		}
		// The two links, ..data, and one version.
		if entries, _ := os.ReadDir(dir); len(entries) != 4 {
			t.Fatalf("the volume holds %v", entries)
		}
	}
}
