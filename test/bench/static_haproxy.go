package main

import (
	"fmt"

	"troupe/test/sandbox/pki"
)

// This file is the yardstick of `load`: the proxy's own program, with one rule that sends every request to all the endpoints.

const (
	staticName = "HAProxy, one static rule"

	// It has no log and no health checks, and shares every connection. Its threads follow the cores, as the proxy's do.
	staticConfig = `
global
  maxconn 4096
defaults
  mode http
  timeout connect 2s
  timeout client 2h
  timeout server 2h
frontend traffic
  bind :` + proxyPort + ` ssl crt "$CERTIFICATE" alpn h2,http/1.1
  use_backend all if { path_beg / }
backend all
  http-reuse always
`

	staticManifest = `
apiVersion: v1
kind: Secret
metadata: {name: haproxy}
stringData: {haproxy.cfg: %q, tls.pem: %q}
---
apiVersion: v1
kind: Pod
metadata: {name: haproxy, labels: {app: haproxy}}
spec:
  volumes: [{name: config, secret: {secretName: haproxy}}]
  containers:
    - name: haproxy
      image: haproxy
      args: [-f, /config/haproxy.cfg]
      env: [{name: CERTIFICATE, value: /config/tls.pem}, {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
      ports: [{containerPort: ` + proxyPort + `}]
      volumeMounts: [{name: config, mountPath: /config}]`
)

func (c *crowd) startStaticHAProxy() (pod, error) {
	config := []byte(staticConfig)
	for service := range c.madeServices {
		for index, address := range crowdAddresses(service) {
			config = fmt.Appendf(config, "  server %s.%d %s:8000\n", serviceName(service), index, address)
		}
	}
	certificate, key := issuePEM(pki.NewAuthority("bench"), "haproxy.test")
	if err := c.kube.Apply(c.ctx, c.namespace, fmt.Sprintf(staticManifest, config, certificate+key)); err != nil {
		return pod{}, err
	}
	return c.findPod(c.namespace, "app=haproxy")
}
