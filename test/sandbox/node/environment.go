package node

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
)

// environment holds a container's variables by name.
type environment map[string]string

// environmentOf names the Pod even if the container does not ask, so that every reply says who gave it.
func environmentOf(ctx context.Context, client *kube.Client, pod *corev1.Pod, spec corev1.Container, podIP string) (environment, error) {
	env := environment{"POD_NAME": pod.Name, "NAMESPACE": pod.Namespace}
	for _, source := range spec.EnvFrom {
		if err := env.addAll(ctx, client, pod.Namespace, source); err != nil {
			return nil, fmt.Errorf("envFrom: %w", err)
		}
	}
	for _, variable := range spec.Env {
		switch source := variable.ValueFrom; {
		case source == nil:
			env[variable.Name] = variable.Value
		case source.FieldRef != nil:
			env[variable.Name] = fieldOf(pod, podIP, source.FieldRef.FieldPath)
		default:
			if err := env.addKey(ctx, client, pod.Namespace, variable); err != nil {
				return nil, fmt.Errorf("the variable %s: %w", variable.Name, err)
			}
		}
	}
	return env, nil
}

func (e environment) addAll(ctx context.Context, client *kube.Client, namespace string, source corev1.EnvFromSource) error {
	var volume corev1.VolumeSource
	if ref := source.SecretRef; ref != nil {
		volume.Secret = &corev1.SecretVolumeSource{SecretName: ref.Name, Optional: ref.Optional}
	} else if ref := source.ConfigMapRef; ref != nil {
		volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: ref.LocalObjectReference, Optional: ref.Optional}
	}
	values, err := volumeFiles(ctx, client, namespace, volume)
	for name, value := range values {
		e[source.Prefix+name] = string(value)
	}
	return err
}

// expand replaces each $(NAME) in the arguments, and leaves those of variables that the container lacks.
func (e environment) expand(args []string) (expanded []string) {
	for _, arg := range args {
		for name, value := range e {
			arg = strings.ReplaceAll(arg, "$("+name+")", value)
		}
		expanded = append(expanded, arg)
	}
	return expanded
}

// addKey reads a key of a Secret or a ConfigMap as a volume of that one item, so an optional one may be missing.
func (e environment) addKey(ctx context.Context, client *kube.Client, namespace string, variable corev1.EnvVar) error {
	var volume corev1.VolumeSource
	item := func(key string) []corev1.KeyToPath { return []corev1.KeyToPath{{Key: key, Path: variable.Name}} }
	if ref := variable.ValueFrom.SecretKeyRef; ref != nil {
		volume.Secret = &corev1.SecretVolumeSource{SecretName: ref.Name, Items: item(ref.Key), Optional: ref.Optional}
	} else if ref := variable.ValueFrom.ConfigMapKeyRef; ref != nil {
		volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: ref.LocalObjectReference, Items: item(ref.Key), Optional: ref.Optional}
	} else {
		return errors.New("the sandbox supports no valueFrom but fieldRef, secretKeyRef and configMapKeyRef")
	}
	values, err := volumeFiles(ctx, client, namespace, volume)
	for name, value := range values {
		e[name] = string(value)
	}
	return err
}

// fieldOf is the downward API. The API server has refused any other path.
func fieldOf(pod *corev1.Pod, podIP, path string) string {
	field, key, _ := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	hostIP := Address(pod.Spec.NodeName).String()
	return map[string]string{
		"metadata.name":           pod.Name,
		"metadata.namespace":      pod.Namespace,
		"metadata.uid":            string(pod.UID),
		"metadata.labels":         pod.Labels[key],
		"metadata.annotations":    pod.Annotations[key],
		"spec.nodeName":           pod.Spec.NodeName,
		"spec.serviceAccountName": pod.Spec.ServiceAccountName,
		"status.hostIP":           hostIP,
		"status.hostIPs":          hostIP,
		"status.podIP":            podIP,
		"status.podIPs":           podIP,
	}[field]
}

func (e environment) list() (variables []string) {
	for name, value := range e {
		variables = append(variables, name+"="+value)
	}
	return variables
}
