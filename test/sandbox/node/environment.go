package node

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// environment holds a container's variables by name.
type environment map[string]string

// environmentOf names the Pod even if the container does not ask, so that every reply says who gave it.
func environmentOf(pod *corev1.Pod, spec corev1.Container, podIP string) (environment, error) {
	env := environment{"POD_NAME": pod.Name, "NAMESPACE": pod.Namespace}
	for _, variable := range spec.Env {
		value, err := valueOf(variable, pod, podIP)
		if err != nil {
			return nil, fmt.Errorf("the variable %s: %w", variable.Name, err)
		}
		env[variable.Name] = value
	}
	return env, nil
}

func valueOf(variable corev1.EnvVar, pod *corev1.Pod, podIP string) (string, error) {
	switch source := variable.ValueFrom; {
	case source == nil:
		return variable.Value, nil
	case source.FieldRef == nil:
		return "", errors.New("the sandbox supports no valueFrom but fieldRef")
	default:
		return fieldOf(pod, podIP, source.FieldRef.FieldPath), nil
	}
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
