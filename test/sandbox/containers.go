package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/image"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/replica"
)

// pathsInImage are where Troupe looks for these when no variable names them.
var pathsInImage = map[string]string{
	"TROUPE_SERVICE_ACCOUNT_DIR": "/var/run/secrets/kubernetes.io/serviceaccount",
	"OCI_DEFAULT_CERTS_PATH":     "/etc/ssl/certs/ca-certificates.crt",
}

// planContainer turns the variables of pathsInImage into mounts, so that Troupe finds those files as it would on OKE.
func (s *sandbox) planContainer(pod *corev1.Pod, spec corev1.Container, volumesDir string, env []string) (*image.Container, error) {
	container, err := s.image.Plan(&pod.Spec, spec, volumesDir)
	if err != nil {
		return nil, err
	}
	for _, variable := range env {
		name, source, _ := strings.Cut(variable, "=")
		if target, isMounted := pathsInImage[name]; isMounted {
			container.Mounts = append(container.Mounts, image.Mount{Source: source, Target: target, ReadOnly: true})
		} else {
			container.Env = append(container.Env, variable)
		}
	}
	// Nothing in a certificate is secret, and the container's user must read it.
	return container, os.Chmod(s.cloud.authorityFile, 0o644)
}

// replicaContainer is the chart's container, in a Pod that the API server does not know of.
func (s *sandbox) replicaContainer(ctx context.Context, template replica.Template, name string, settings []string) (*image.Container, error) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: control.Namespace}, Spec: *template.Pod.DeepCopy()}
	dir := filepath.Join(s.dir, name)
	if err := s.giveOwnAPIKey(ctx, pod); err != nil {
		return nil, err
	}
	if err := node.WriteVolumes(ctx, s.cluster.Admin, pod, dir); err != nil {
		return nil, err
	}
	access, err := s.connectPodToKubernetes(ctx, pod, dir)
	if err != nil {
		return nil, err
	}
	clouds, err := s.connectPodToClouds(pod)
	if err != nil {
		return nil, err
	}
	spec := pod.Spec.Containers[0]
	spec.Args = template.ArgsUnder(settings)
	return s.planContainer(pod, spec, dir, slices.Concat(access, clouds, settings))
}

// giveOwnAPIKey stands in for the one Secret that the chart's Pods mount, so that OCI's record tells the replicas apart.
func (s *sandbox) giveOwnAPIKey(ctx context.Context, pod *corev1.Pod) error {
	key, err := s.cloud.identity.Issue(identity.Request{Caller: pod.Name, Kind: identity.APIKey})
	if err != nil {
		return err
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret != nil {
			volume.Secret.SecretName = pod.Name
		}
	}
	return s.cluster.Admin.Apply(ctx, pod.Namespace, fmt.Sprintf(
		`{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {config: %q, key.pem: %q}}`,
		pod.Name, key.Profile("DEFAULT", "key.pem"), key.PrivateKey))
}
