package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"troupe/test/sandbox/kube"
)

// files holds contents by relative path.
type files map[string][]byte

// WriteVolumes gives each of the Pod's volumes a directory in dir. Like a kubelet, it fails while a source is missing.
func WriteVolumes(ctx context.Context, client *kube.Client, pod *corev1.Pod, dir string) error {
	for _, volume := range pod.Spec.Volumes {
		contents, err := volumeFiles(ctx, client, pod.Namespace, volume.VolumeSource)
		if err == nil {
			err = contents.write(filepath.Join(dir, volume.Name), accessTo(volume, pod))
		}
		if err != nil {
			return fmt.Errorf("the volume %s: %w", volume.Name, err)
		}
	}
	return nil
}

// access says who may read a volume's files.
type access struct {
	mode  os.FileMode
	group int
}

// accessTo lets the Pod's fsGroup read, as a kubelet does.
func accessTo(volume corev1.Volume, pod *corev1.Pod) access {
	var mode *int32
	if volume.Secret != nil {
		mode = volume.Secret.DefaultMode
	} else if volume.ConfigMap != nil {
		mode = volume.ConfigMap.DefaultMode
	}
	given := access{mode: os.FileMode(ptr.Deref(mode, corev1.SecretVolumeSourceDefaultMode))}
	if security := pod.Spec.SecurityContext; security != nil && security.FSGroup != nil {
		return access{given.mode | 0o440, int(*security.FSGroup)}
	}
	return given
}

func (a access) writeFile(path string, content []byte) error {
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o600), os.Chmod(path, a.mode))
	_ = os.Chown(path, 0, a.group) // A sandbox that root did not start has no other group.
	return err
}

// volumeFiles leaves a volume of any other kind empty.
func volumeFiles(ctx context.Context, client *kube.Client, namespace string, source corev1.VolumeSource) (files, error) {
	switch {
	case source.Secret != nil:
		secret, err := kube.Secrets.In(client, namespace).Get(ctx, source.Secret.SecretName)
		if err != nil {
			return nil, unlessOptional(err, source.Secret.Optional)
		}
		return files(secret.Data).selected(source.Secret.Items, source.Secret.Optional)
	case source.ConfigMap != nil:
		configMap, err := kube.ConfigMaps.In(client, namespace).Get(ctx, source.ConfigMap.Name)
		if err != nil {
			return nil, unlessOptional(err, source.ConfigMap.Optional)
		}
		return filesOf(configMap).selected(source.ConfigMap.Items, source.ConfigMap.Optional)
	default:
		return nil, nil
	}
}

func unlessOptional(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && ptr.Deref(optional, false) {
		return nil
	}
	return err
}

func filesOf(configMap *corev1.ConfigMap) files {
	all := files{}
	maps.Copy(all, configMap.BinaryData)
	for key, text := range configMap.Data {
		all[key] = []byte(text)
	}
	return all
}

func (f files) selected(items []corev1.KeyToPath, optional *bool) (files, error) {
	if len(items) == 0 {
		return f, nil
	}
	selected := files{}
	for _, item := range items {
		if content, exists := f[item.Key]; exists {
			selected[item.Path] = content
		} else if !ptr.Deref(optional, false) {
			return nil, fmt.Errorf("there is no key %q", item.Key)
		}
	}
	return selected, nil
}

// write changes all the files at once, as a kubelet does: each is a link through ..data, which is swapped.
func (f files) write(dir string, readers access) error {
	current := filepath.Join(dir, "..data")
	if err := errors.Join(os.MkdirAll(dir, 0o777), os.Chmod(dir, 0o777)); err != nil || f == nil {
		return err
	}
	version := fmt.Sprintf("..%x", sha256.Sum256(fmt.Appendf(nil, "%q", f)))
	former, _ := os.Readlink(current)
	if version == former {
		return nil
	}
	var err error
	for name, content := range f {
		err = errors.Join(err, readers.writeFile(filepath.Join(dir, version, name), content))
		top, _, _ := strings.Cut(name, "/")
		_ = os.Symlink("..data/"+top, filepath.Join(dir, top)) // An earlier version may have made it.
	}
	if err = errors.Join(err, os.Symlink(version, current+"_tmp"), os.Rename(current+"_tmp", current)); err != nil || former == "" {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, former))
}

// redirect stands in for mounting: each value that lies in a mount is pointed at the volume's directory.
func (e environment) redirect(mounts []corev1.VolumeMount, dir string) {
	for name, value := range e {
		e[name] = redirected(value, mounts, dir)
	}
}

// redirected lets the deepest mount win.
func redirected(value string, mounts []corev1.VolumeMount, dir string) string {
	deepest, result := "", value
	for _, mount := range mounts {
		point := path.Clean(mount.MountPath) + "/"
		if rest, inside := strings.CutPrefix(value+"/", point); inside && len(point) > len(deepest) {
			deepest, result = point, filepath.Join(dir, mount.Name, mount.SubPath, rest)
		}
	}
	return result
}
