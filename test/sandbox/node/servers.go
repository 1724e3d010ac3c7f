package node

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/process"
)

// server is one process of the echo server.
type server struct {
	env environment
	// ports are the TCP ports that it will open, the plain one first.
	ports   []int32
	process *process.Process
}

// A container that sets one of these configures the echo server itself.
var serverSettings = []string{
	"HTTP_PORT", "H2C_PORT", "HTTPS_PORT", "TLS_SERVER_CERT", "GRPC_ECHO_SERVER", "TCP_ECHO_SERVER", "UDP_ECHO_SERVER",
}

// planServers otherwise needs a server for each declared TCP port, since each serves plain HTTP on one port only.
func planServers(spec corev1.Container, env environment) (servers []*server) {
	for _, port := range spec.Ports {
		if port.Protocol == corev1.ProtocolTCP {
			own := maps.Clone(env)
			// Port 0 keeps each server's h2c listener out of the others' way.
			own["HTTP_PORT"], own["H2C_PORT"] = strconv.Itoa(int(port.ContainerPort)), "0"
			servers = append(servers, newServer(own))
		}
	}
	if len(servers) == 0 || slices.ContainsFunc(serverSettings, env.has) {
		return []*server{newServer(env)}
	}
	return servers
}

// newServer follows the echo server's reading of its variables. The name of the key's differs by mode.
func newServer(env environment) *server {
	var plain, h2c, secure int32
	key := "TLS_SERVER_PRIV_KEY"
	switch {
	case env.has("GRPC_ECHO_SERVER"):
		plain, secure = env.port("HTTP_PORT", 3000), env.port("HTTPS_PORT", 8443)
	case env.has("TCP_ECHO_SERVER"):
		plain, secure = env.port("TCP_PORT", 3000), env.port("TLS_PORT", 8443)
	case !env.has("UDP_ECHO_SERVER"):
		plain, h2c, secure = env.port("HTTP_PORT", 3000), env.port("H2C_PORT", 3001), env.port("HTTPS_PORT", 8443)
		key = "TLS_SERVER_PRIVKEY"
	}
	if !env.has("TLS_SERVER_CERT") || !env.has(key) {
		secure = 0
	}
	return &server{env: env, ports: slices.DeleteFunc([]int32{plain, h2c, secure}, func(port int32) bool { return port == 0 })}
}

func (e environment) has(name string) bool { return e[name] != "" }

func (e environment) port(name string, byDefault int32) int32 {
	if port, err := strconv.ParseUint(e[name], 10, 16); err == nil {
		return int32(port)
	}
	return byDefault
}
