package main

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
)

func isTroupe(spec corev1.Container) bool { return isImage(spec, "troupe") || isProxy(spec) }

func isProxy(spec corev1.Container) bool { return len(spec.Args) > 0 && spec.Args[0] == "fallback" }

// troupeProgram has the node agent really run Troupe, for a Pod of any release.
func (s *sandbox) troupeProgram(ctx context.Context, pod *corev1.Pod, spec corev1.Container, dir string) (*node.Program, error) {
	access, err := s.connectPodToKubernetes(ctx, pod, dir)
	var clouds []string
	if err == nil && !isProxy(spec) {
		clouds, err = s.connectPodToClouds(pod)
	}
	if err != nil {
		return nil, err
	}
	env := slices.Concat(access, clouds, ownTroupeVariables())
	if s.image != nil {
		container, err := s.planContainer(pod, spec, dir, env)
		return &node.Program{Container: container, Loopback: loopbackServersIn(clouds)}, err
	}
	troupe, haproxy, err := s.proxyPrograms()
	return &node.Program{Path: troupe, Env: append(env, "PATH="+filepath.Dir(haproxy)), Loopback: loopbackServersIn(clouds)}, err
}

// connectPodToKubernetes gives what a kubelet would, but the server is a proxy of the Pod's own, as for a replica.
func (s *sandbox) connectPodToKubernetes(ctx context.Context, pod *corev1.Pod, volumesDir string) (env []string, err error) {
	token, err := s.cluster.ServiceAccountToken(ctx, pod.Namespace, accountOf(pod).name)
	if err != nil {
		return nil, err
	}
	authority, host := s.cluster.Authority, network.BridgeAddress.String()
	dir := filepath.Join(volumesDir, ".account")
	err = os.MkdirAll(dir, 0o755)
	for name, content := range map[string][]byte{"token": []byte(token), "namespace": []byte(pod.Namespace), "ca.crt": authority.PEM()} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	if err != nil {
		return nil, err
	}
	address, err := serveAt(host, s.kubernetes.Handler(pod.Name), authority.ServerConfig(host))
	_, port, _ := net.SplitHostPort(address)
	return []string{"KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + port, "TROUPE_SERVICE_ACCOUNT_DIR=" + dir}, err
}

// connectPodToClouds gives no API key, which is for a Secret to hold. The Pod's node is an instance named after the Pod.
func (s *sandbox) connectPodToClouds(pod *corev1.Pod) ([]string, error) {
	instance, err := s.cloud.identity.Issue(identity.Request{Caller: pod.Name, Kind: identity.InstancePrincipal})
	return slices.Concat(s.cloud.environment(), s.awsEnvironment(pod.Name), []string{
		"NO_PROXY=127.0.0.1," + network.BridgeAddress.String(),
		"OCI_METADATA_BASE_URL=" + instance.MetadataURL,
		"TROUPE_OCI_AUTH_URL=" + instance.AuthURL,
		"AWS_EC2_METADATA_DISABLED=true",
	}), err
}

// loopbackServersIn finds the addresses of the sandbox's own servers in the variables' URLs.
func loopbackServersIn(env []string) (addresses []string) {
	for _, variable := range env {
		_, value, _ := strings.Cut(variable, "=")
		if server, err := url.Parse(value); err == nil && server.Hostname() == "127.0.0.1" {
			addresses = append(addresses, server.Host)
		}
	}
	return addresses
}
