package main

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
	default:
		return nil, nil
	}
}
