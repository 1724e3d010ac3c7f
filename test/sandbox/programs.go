package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
)

const oauth2Proxy = "oauth2-proxy"

// programFor says which containers run the real program, and not the echo server.
func (s *sandbox) programFor(ctx context.Context, pod *corev1.Pod, spec corev1.Container, dir string) (*node.Program, error) {
	switch {
	case isTroupe(spec):
		return s.troupeProgram(ctx, pod, spec, dir)
	case strings.Contains(spec.Image, oauth2Proxy):
		path, err := s.checkout.Tool(oauth2Proxy)
		return &node.Program{Path: path, OpensPorts: true}, err
	case isImage(spec, "haproxy"):
		path, err := s.checkout.Tool("haproxy")
		return &node.Program{Path: path, OpensPorts: true}, err
	case isImage(spec, "traefik"):
		return s.traefikProgram(ctx, pod, dir)
	default:
		return nil, nil
	}
}

// isImage matches the name in any registry, with any tag or digest.
func isImage(spec corev1.Container, name string) bool {
	return regexp.MustCompile(`(^|/)` + name + `([:@][^/]*)?$`).MatchString(spec.Image)
}

// traefikProgram gives a kubeconfig, since Traefik looks for a ServiceAccount's token only where a kubelet mounts it.
func (s *sandbox) traefikProgram(ctx context.Context, pod *corev1.Pod, dir string) (*node.Program, error) {
	path, err := s.checkout.Tool("traefik")
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	kubeconfig := filepath.Join(dir, ".kubeconfig")
	err = s.connectToKubernetes(ctx, pod.Name, accountOf(pod), network.BridgeAddress.String(), kubeconfig)
	return &node.Program{Path: path, Env: []string{"KUBECONFIG=" + kubeconfig}, OpensPorts: true}, err
}

func accountOf(pod *corev1.Pod) account {
	return account{pod.Namespace, cmp.Or(pod.Spec.ServiceAccountName, "default")}
}
