package image

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
)

// defaultCapabilities are those that the usual runtimes all give a container that drops none.
var defaultCapabilities = map[corev1.Capability]uintptr{
	"CHOWN":            unix.CAP_CHOWN,
	"DAC_OVERRIDE":     unix.CAP_DAC_OVERRIDE,
	"FOWNER":           unix.CAP_FOWNER,
	"FSETID":           unix.CAP_FSETID,
	"KILL":             unix.CAP_KILL,
	"NET_BIND_SERVICE": unix.CAP_NET_BIND_SERVICE,
	"SETGID":           unix.CAP_SETGID,
	"SETPCAP":          unix.CAP_SETPCAP,
	"SETUID":           unix.CAP_SETUID,
}

func capabilitiesOf(spec corev1.Capabilities) (kept []uintptr, err error) {
	for _, name := range spec.Add {
		if _, known := defaultCapabilities[name]; !known {
			return nil, fmt.Errorf("the sandbox cannot add the capability %s", name)
		}
	}
	for name, number := range defaultCapabilities {
		isDropped := slices.Contains(spec.Drop, name) || slices.Contains(spec.Drop, "ALL")
		if !isDropped || slices.Contains(spec.Add, name) {
			kept = append(kept, number)
		}
	}
	return kept, nil
}

func allCapabilities() (all []uintptr) {
	for number := range uintptr(unix.CAP_LAST_CAP + 1) {
		all = append(all, number)
	}
	return all
}

// dropPrivileges applies to the calling thread, and to the program that it then executes.
func (c *Container) dropPrivileges() (err error) {
	var kept [2]unix.CapUserData
	for _, number := range allCapabilities() {
		if slices.Contains(c.Capabilities, number) {
			kept[number/32].Permitted |= 1 << (number % 32)
		} else {
			err = errors.Join(err, unix.Prctl(unix.PR_CAPBSET_DROP, number, 0, 0, 0))
		}
	}
	if c.NoNewPrivileges {
		err = errors.Join(err, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	}
	// With no inheritable capability, the ambient ones go too.
	return errors.Join(err, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &kept[0]))
}
