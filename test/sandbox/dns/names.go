package dns

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Names holds the names that tests have made. Its zero value has none, and it is safe for concurrent use.
type Names struct{ addresses sync.Map }

// Set replaces a name's addresses.
func (n *Names) Set(name string, addresses []netip.Addr) {
	n.addresses.Store(canonical(name), addresses)
}

// Lookup returns what was last set.
func (n *Names) Lookup(name string) []netip.Addr {
	stored, _ := n.addresses.Load(canonical(name))
	addresses, _ := stored.([]netip.Addr)
	return addresses
}

func canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// MountResolvConf leads every process of this mount namespace, which must be a private one, to the server.
// It keeps the file in dir.
func MountResolvConf(server netip.Addr, dir string) error {
	file := filepath.Join(dir, "resolv.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, "nameserver %s\n", server), 0o644); err != nil {
		return err
	}
	err := syscall.Mount(file, "/etc/resolv.conf", "", syscall.MS_BIND, "")
	// On a host with no such file there is nothing to mount over. Only the tests that need names fail there.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("mounting over /etc/resolv.conf: %w", err)
	}
	return nil
}
