// Package image runs containers from an unpacked image, confined as their Pod's spec says.
package image

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Image is a folder with the image's files in rootfs/, and its OCI configuration in config.json.
type Image struct {
	root   string
	Config struct {
		User, WorkingDir     string
		Env, Entrypoint, Cmd []string
	}
}

// Open reads the folder that `scripts/image.sh unpack` makes.
func Open(dir string) (*Image, error) {
	root, err := filepath.Abs(filepath.Join(dir, "rootfs"))
	_, missing := os.Stat(root)
	config, unreadable := os.ReadFile(filepath.Join(dir, "config.json"))
	if err := cmp.Or(err, missing, unreadable); err != nil {
		return nil, fmt.Errorf("%s is not an unpacked image: %w", dir, err)
	}
	image := &Image{root: root}
	return image, json.Unmarshal(config, image)
}

// Container is all that it takes to start one.
type Container struct {
	Root, Dir string
	// Entrypoint is followed by Args.
	Entrypoint, Args []string
	Env              []string `json:"-"`
	Mounts           []Mount
	ReadOnly         bool

	User, Group     int64
	Groups          []int64
	Capabilities    []uintptr
	NoNewPrivileges bool
}

// Mount shows one of the sandbox's files or directories in a container.
type Mount struct {
	Source, Target string
	ReadOnly       bool
}

// Plan reads a container's spec as a kubelet does. The Pod's volumes are the directories in volumesDir.
func (i *Image) Plan(pod *corev1.PodSpec, spec corev1.Container, volumesDir string) (*Container, error) {
	security := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	c := &Container{
		Root:            i.root,
		Dir:             cmp.Or(spec.WorkingDir, i.Config.WorkingDir, "/"),
		Entrypoint:      spec.Command,
		Args:            spec.Args,
		Env:             slices.Clone(i.Config.Env),
		Mounts:          mountsOf(pod, spec, volumesDir),
		ReadOnly:        ptr.Deref(security.ReadOnlyRootFilesystem, false),
		NoNewPrivileges: !ptr.Deref(security.AllowPrivilegeEscalation, true),
	}
	if len(spec.Command) == 0 {
		c.Entrypoint = i.Config.Entrypoint
		if len(spec.Args) == 0 {
			c.Args = i.Config.Cmd
		}
	}
	var err error
	c.Capabilities, err = capabilitiesOf(ptr.Deref(security.Capabilities, corev1.Capabilities{}))
	return c, errors.Join(err, c.chooseUser(i.Config.User, ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{}), security))
}

// chooseUser lets the container's spec beat the Pod's, and that the image's.
func (c *Container) chooseUser(ofImage string, pod corev1.PodSecurityContext, own corev1.SecurityContext) error {
	user, group, _ := strings.Cut(ofImage, ":")
	userID, userErr := strconv.ParseInt(cmp.Or(user, "0"), 10, 32)
	groupID, groupErr := strconv.ParseInt(cmp.Or(group, "0"), 10, 32)
	if userErr != nil || groupErr != nil {
		return fmt.Errorf("the image's user must be a number, and is %q", ofImage)
	}
	c.User = *cmp.Or(own.RunAsUser, pod.RunAsUser, &userID)
	c.Group = *cmp.Or(own.RunAsGroup, pod.RunAsGroup, &groupID)
	if c.Groups = slices.Clone(pod.SupplementalGroups); pod.FSGroup != nil {
		c.Groups = append(c.Groups, *pod.FSGroup)
	}
	if c.User == 0 && ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false) {
		return errors.New("the container has runAsNonRoot, and would run as root")
	}
	return nil
}

// mountsOf makes Secrets and ConfigMaps read-only whatever the spec says, as a kubelet does.
func mountsOf(pod *corev1.PodSpec, spec corev1.Container, volumesDir string) (mounts []Mount) {
	for _, mount := range spec.VolumeMounts {
		isOfAnObject := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
			return v.Name == mount.Name && (v.Secret != nil || v.ConfigMap != nil)
		})
		mounts = append(mounts, Mount{filepath.Join(volumesDir, mount.Name, mount.SubPath), mount.MountPath, mount.ReadOnly || isOfAnObject})
	}
	return mounts
}
