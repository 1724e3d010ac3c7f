package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/klog/v2"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/dns"
	"troupe/test/sandbox/isolate"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/process"
	"troupe/test/sandbox/replica"
)

// sandbox is everything that runs inside the namespaces. It has no shutdown: the kernel ends it all at once.
type sandbox struct {
	options
	dir  string
	logs process.Logs

	network        *network.Network
	names          dns.Names
	cluster        *cluster.Cluster
	kubernetes     *apiproxy.Proxy
	agent          *node.Agent
	cloud          *cloud
	aws            aws
	replicas       []*replica.Replica
	controlAddress string
}

// start returns once all is ready. On failure it shows the end of every log.
func (o options) start(ctx context.Context, inside isolate.Inside) (*sandbox, error) {
	s := &sandbox{options: o, dir: inside.PrivateDir, logs: o.logsOf(inside.Dir)}
	began := time.Now()
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"opening the log", s.redirectLog},
		{"looking for programs", s.findPrograms},
		{"setting up the network", s.setUpNetwork},
		{"starting the DNS server", s.startDNS},
		{"starting moto, with --ec2", s.startMoto},
		{"starting the API server", s.startCluster},
		{"installing the CRDs and the chart", s.install},
		{"starting the OCI emulator", s.startCloud},
		{"starting the node agent", s.startNodeAgent},
		{"waiting for moto, with --ec2", s.waitForMoto},
		{"starting the replicas", s.startReplicas},
		{"starting the controller manager", s.startControllerManager},
		{"waiting for the replicas", s.waitForReplicas},
		{"starting the proxy, with --fallback", s.startFallback},
		{"serving the control API", s.serveControlAPI},
	} {
		if err := step.run(ctx); err != nil {
			if ctx.Err() == nil {
				s.logs.PrintTails(os.Stderr, "*", tailLines)
				printProxyLogs(s.logs)
			}
			return nil, fmt.Errorf("%s: %w", step.name, err)
		}
		log.Printf("%4.1f s: done %s", time.Since(began).Seconds(), step.name)
	}
	return s, nil
}

const tailLines = 20

func (o options) logsOf(dir string) process.Logs {
	return process.Logs(cmp.Or(o.keptLogs, filepath.Join(dir, "logs")))
}

// printControllerLogs leaves out the control plane's logs, which are long and seldom the cause once it is up.
func printControllerLogs(logs process.Logs) {
	logs.PrintTails(os.Stderr, "troupe-*", tailLines)
	printProxyLogs(logs)
	logs.PrintTails(os.Stderr, "sandbox", tailLines)
}

// redirectLog leaves the terminal to the command.
func (s *sandbox) redirectLog(context.Context) error {
	file, err := s.logs.Open("sandbox")
	if err != nil {
		return err
	}
	log.SetOutput(file)
	settings := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(settings)
	klog.SetOutput(file)
	return settings.Parse([]string{"-logtostderr=false", "-stderrthreshold=FATAL", "-one_output"})
}

// findPrograms fails before anything slow has started.
func (s *sandbox) findPrograms(context.Context) error {
	for _, tool := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm", "go"} {
		if _, err := s.checkout.Tool(tool); err != nil {
			return err
		}
	}
	if s.withFallback && s.image == nil {
		if _, _, err := s.proxyPrograms(); err != nil {
			return err
		}
	}
	if _, err := s.checkout.Built("echo-basic"); err != nil || s.replicaCount == 0 || s.image != nil {
		return err
	}
	_, err := s.controllerCommand()
	return err
}

func (s *sandbox) setUpNetwork(context.Context) (err error) {
	s.network, err = network.SetUp()
	return err
}

// startDNS listens on the bridge, which both Pods and replicas reach.
func (s *sandbox) startDNS(context.Context) error {
	if _, err := dns.Start(network.BridgeAddress.String(), s.names.Lookup); err != nil {
		return err
	}
	return dns.MountResolvConf(network.BridgeAddress, s.dir)
}

func (s *sandbox) startCluster(ctx context.Context) (err error) {
	if s.cluster, err = cluster.Start(ctx, s.checkout, s.dir, s.logs); err != nil {
		return err
	}
	s.kubernetes = apiproxy.New(cluster.APIServerAddress, s.cluster.Authority.ClientConfig())
	return nil
}

func (s *sandbox) startControllerManager(ctx context.Context) error {
	return s.cluster.StartControllerManager(ctx)
}

func (s *sandbox) startNodeAgent(ctx context.Context) error {
	echoServer, err := s.checkout.Built("echo-basic")
	if err != nil {
		return err
	}
	s.agent = &node.Agent{
		Client:     s.cluster.Admin,
		Network:    s.network,
		EchoServer: echoServer,
		Logs:       s.logs,
		TLS:        s.cluster.Authority.ServerConfig(node.Names[0]),
		VolumesDir: filepath.Join(s.dir, "volumes"),
		ProgramFor: s.programFor,
	}
	// Pods keep running while an interrupted command cleans up.
	return s.agent.Start(context.WithoutCancel(ctx))
}

func (s *sandbox) serveControlAPI(context.Context) (err error) {
	server := &control.Server{
		Cloud:            s.cloud.emulator,
		CloudEnvironment: s.cloud.environment(),
		Identity:         s.cloud.identity,
		EC2:              s.aws.layer,
		Kubernetes:       s.kubernetes,
		Network:          s.network,
		Names:            &s.names,
		NodePorts:        s.agent.NodePorts,
		Logs:             s.logs,
		Replicas:         s.replicas,
		RestartAPIServer: s.cluster.RestartAPIServer,
	}
	s.controlAddress, err = serve(server.Handler(), nil)
	return err
}

// serve answers on a free loopback port, and returns its address. With TLS it speaks
// HTTP/1.1 only, so that aborting a request cuts a whole connection.
func serve(handler http.Handler, withTLS *tls.Config) (string, error) {
	return serveAt("127.0.0.1", handler, withTLS)
}

func serveAt(host string, handler http.Handler, withTLS *tls.Config) (string, error) {
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		return "", err
	}
	if withTLS != nil {
		listener = tls.NewListener(listener, withTLS)
	}
	go func() { log.Print(http.Serve(listener, handler)) }()
	return listener.Addr().String(), nil
}
