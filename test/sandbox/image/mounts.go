package image

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// formerRoot is where the sandbox's files are, between the change of root and the last mount.
const formerRoot = "/.sandbox"

// changeRoot mounts after the change, so that the image's links, such as /var/run, lead to its own files.
func (c *Container) changeRoot() error {
	mounts, err := c.orderedMounts()
	if err != nil {
		return err
	}
	if err := enterCopyOf(c.Root); err != nil {
		return fmt.Errorf("changing the root to %s: %w", c.Root, err)
	}
	if err := errors.Join(os.MkdirAll("/proc", 0o555), unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")); err != nil {
		return fmt.Errorf("mounting /proc: %w", err)
	}
	for _, mount := range mounts {
		if err := mount.apply(); err != nil {
			return fmt.Errorf("mounting %s: %w", mount.Target, err)
		}
	}
	err = errors.Join(unix.Unmount(formerRoot, unix.MNT_DETACH), os.Remove(formerRoot), os.Chdir(c.Dir))
	if c.ReadOnly {
		err = errors.Join(err, makeReadOnly("/"))
	}
	return err
}

// orderedMounts adds those of every container, and puts each after any that it lies within.
func (c *Container) orderedMounts() (mounts []Mount, err error) {
	mounts = append(slices.Clone(c.Mounts), Mount{"/etc/resolv.conf", "/etc/resolv.conf", true})
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		mounts = append(mounts, Mount{Source: device, Target: device})
	}
	for i := range mounts {
		if mounts[i].Source, err = filepath.EvalSymlinks(mounts[i].Source); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(mounts, func(a, b Mount) int { return strings.Compare(a.Target, b.Target) })
	return mounts, nil
}

// enterCopyOf lays a filesystem in memory over the image, so that no container changes it for the next.
func enterCopyOf(root string) error {
	if err := os.Chdir(root); err != nil {
		return err
	}
	// The tmpfs hides the image's path, but the working directory is still the image.
	if err := unix.Mount("tmpfs", root, "tmpfs", 0, ""); err != nil {
		return err
	}
	upper, work, merged := root+"/upper", root+"/work", root+"/merged"
	if err := errors.Join(os.MkdirAll(upper+formerRoot, 0o755), os.Mkdir(work, 0o700), os.Mkdir(merged, 0o700)); err != nil {
		return err
	}
	if err := unix.Mount("overlay", merged, "overlay", 0, "userxattr,lowerdir=.,upperdir="+upper+",workdir="+work); err != nil {
		return err
	}
	return unix.PivotRoot(merged, merged+formerRoot)
}

func (m Mount) apply() error {
	source := formerRoot + m.Source
	if err := makeMountPoint(m.Target, source); err != nil {
		return err
	}
	if err := unix.Mount(source, m.Target, "", unix.MS_BIND, ""); err != nil || !m.ReadOnly {
		return err
	}
	return makeReadOnly(m.Target)
}

func makeMountPoint(path, source string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if info, err := os.Stat(source); err != nil || info.IsDir() {
		return errors.Join(err, os.MkdirAll(path, 0o755))
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644))
}

func makeReadOnly(path string) error {
	return unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}
