// Package cluster runs a real Kubernetes control plane.
package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/pki"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
)

// Fixed ports are safe in a network namespace of our own.
const (
	APIServerAddress = "127.0.0.1:6443"
	etcdAddress      = "127.0.0.1:2379"
	etcdURL          = "http://" + etcdAddress
	startTimeout     = 2 * time.Minute
)

// Cluster is etcd, kube-apiserver and kube-controller-manager.
type Cluster struct {
	// Admin and the Kubeconfig file may do anything.
	Admin      *kube.Client
	Kubeconfig string
	Authority  *pki.Authority

	checkout   checkout.Checkout
	dir        string
	logs       process.Logs
	adminToken string

	mutex     sync.Mutex
	apiServer *process.Process
}

// Start returns once the API server is ready. It keeps its files in dir.
func Start(ctx context.Context, from checkout.Checkout, dir string, logs process.Logs) (*Cluster, error) {
	c := &Cluster{
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		Authority:  pki.NewAuthority("Sandbox Kubernetes"),
		checkout:   from,
		dir:        dir,
		logs:       logs,
		adminToken: rand.Text(),
	}
	err := c.writeCredentials()
	if err != nil {
		return nil, err
	}
	if c.Admin, err = kube.Connect(c.Kubeconfig); err != nil {
		return nil, err
	}
	if err := c.startEtcd(ctx); err != nil {
		return nil, err
	}
	return c, c.startAPIServer(ctx)
}

// WriteAdminKubeconfig writes a kubeconfig for the API server, or for a port that leads to it.
func (c *Cluster) WriteAdminKubeconfig(path, address string) error {
	return kube.WriteKubeconfig(path, "https://"+address, c.Authority.PEM(), c.adminToken)
}

// ServiceAccountToken issues a token that outlasts any sandbox.
func (c *Cluster) ServiceAccountToken(ctx context.Context, namespace, name string) (string, error) {
	answer, err := kube.ServiceAccounts.In(c.Admin, namespace).Post(ctx, name, "token", map[string]any{
		"apiVersion": "authentication.k8s.io/v1",
		"kind":       "TokenRequest",
		"spec":       map[string]any{"expirationSeconds": 365 * 24 * 60 * 60},
	})
	if err != nil {
		return "", fmt.Errorf("requesting a token for %s/%s: %w", namespace, name, err)
	}
	issued, err := kube.Decode[struct {
		Status struct {
			Token string `json:"token"`
		} `json:"status"`
	}](answer)
	return issued.Status.Token, err
}

// RestartAPIServer kills the API server, and returns once a new one is ready on the same data.
func (c *Cluster) RestartAPIServer(ctx context.Context, downtime time.Duration) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.apiServer.Stop(0)
	poll.Sleep(ctx, downtime)
	return c.startAPIServer(ctx)
}

func (c *Cluster) writeCredentials() error {
	serving, signing := c.Authority.Issue("127.0.0.1"), pki.NewKey()
	for name, content := range map[string][]byte{
		"ca.crt":      c.Authority.PEM(),
		"serving.crt": pki.CertificatePEM(serving.Certificate[0]),
		"serving.key": pki.KeyPEM(serving.PrivateKey),
		"signing.key": pki.KeyPEM(signing),
		"signing.pub": pki.PublicKeyPEM(signing.Public()),
		"tokens.csv":  []byte(c.adminToken + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return c.WriteAdminKubeconfig(c.Kubeconfig, APIServerAddress)
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	_, err := c.start(ctx, "etcd", etcdAcceptsConnections,
		"--data-dir=etcd",
		"--listen-client-urls="+etcdURL,
		"--advertise-client-urls="+etcdURL,
		"--listen-peer-urls=http://127.0.0.1:2380",
		// A lone member still waits out an election.
		"--heartbeat-interval=20",
		"--election-timeout=100",
	)
	return err
}

func (c *Cluster) startAPIServer(ctx context.Context) error {
	apiServer, err := c.start(ctx, "kube-apiserver", c.apiServerIsReady,
		"--etcd-servers="+etcdURL,
		"--bind-address=127.0.0.1",
		"--advertise-address="+network.BridgeAddress.String(),
		"--service-cluster-ip-range="+network.ServiceRange.String(),
		"--tls-cert-file=serving.crt",
		"--tls-private-key-file=serving.key",
		"--kubelet-preferred-address-types=InternalIP",
		"--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-signing-key-file=signing.key",
		"--service-account-key-file=signing.pub",
		// Pods here mount no token, and no controller would lift a Node's first taint.
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	)
	if apiServer != nil {
		c.apiServer = apiServer
	}
	return err
}

// StartControllerManager belongs after the CRDs: its garbage collector looks for new kinds only twice a minute.
func (c *Cluster) StartControllerManager(ctx context.Context) error {
	_, err := c.start(ctx, "kube-controller-manager", c.controllersAreRunning,
		"--kubeconfig="+c.Kubeconfig,
		"--controllers=deployment,replicaset,statefulset,job,endpointslice,garbagecollector,namespace,serviceaccount,root-ca-cert-publisher",
		"--root-ca-file=ca.crt",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	)
	return err
}

// start runs a tool and waits until it is ready, or has exited.
func (c *Cluster) start(ctx context.Context, tool string, ready func(context.Context) error, args ...string) (*process.Process, error) {
	path, err := c.checkout.Tool(tool)
	if err != nil {
		return nil, err
	}
	// An empty environment keeps the user's proxy and ETCD_* settings out.
	// Collecting garbage less often trades some memory for a faster start. The limit is for the largest benchmark.
	env := []string{"GOGC=300", "GOMEMLIMIT=8GiB"}
	started, err := c.logs.Start(tool, &exec.Cmd{Path: path, Args: append([]string{path}, args...), Dir: c.dir, Env: env})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("it exited with status %d", started.Wait())) }()
	if err := poll.Until(ctx, startTimeout, func() error { return ready(ctx) }); err != nil {
		return started, fmt.Errorf("waiting for %s: %w", tool, err)
	}
	return started, nil
}

func etcdAcceptsConnections(ctx context.Context) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", etcdAddress)
	if err != nil {
		return err
	}
	return connection.Close()
}

func (c *Cluster) apiServerIsReady(ctx context.Context) error {
	_, err := c.Admin.GetPath(ctx, "/readyz")
	return err
}

// controllersAreRunning looks for the first thing that they make.
func (c *Cluster) controllersAreRunning(ctx context.Context) error {
	_, err := kube.ServiceAccounts.In(c.Admin, "default").Get(ctx, "default")
	return err
}
