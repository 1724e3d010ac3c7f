package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
)

const (
	// No DNS server knows a .test name, so a client that ignored the proxy would reach nothing.
	realm            = "oci.test"
	ociHost          = "iaas." + control.Region + "." + realm
	networkHost      = "network-load-balancer-api." + control.Region + ".oci." + realm
	certificatesHost = "certificatesmanagement." + control.Region + ".oci." + realm
	firewallHost     = "waf." + control.Region + ".oci." + realm
	loggingHost      = "logging." + control.Region + ".oci." + realm
	identityHost     = "identity." + control.Region + ".oci." + realm
	limitsHost       = "limits." + control.Region + ".oci." + realm
)

// cloud is the emulator as an unmodified OCI client finds it: by its usual name, through an HTTPS proxy.
type cloud struct {
	emulator      *oci.Emulator
	identity      *identity.Service
	proxyAddress  string
	authorityFile string
}

func (s *sandbox) startCloud(context.Context) error {
	s.cloud = &cloud{
		authorityFile: filepath.Join(s.dir, "oci-ca.crt"),
		emulator: oci.New(oci.Options{
			WriteTime:        s.writeTime,
			PublicRange:      network.PublicRange,
			SparePublicRange: network.SparePublicRange,
			PrivateRange:     network.PrivateRange,
			ReservedRange:    network.ReservedRange,
			SubnetRange:      network.SubnetRange,
			IPv6Range:        network.IPv6SubnetRange,
			HostSubnets: []oci.HostSubnet{
				{ID: control.PodSubnetID, Block: network.PodRange, Addresses: s.network.PodAddresses},
				{ID: control.NodeSubnetID, Block: network.NodeRange, Addresses: node.Addresses},
			},
			CompartmentID: control.CompartmentID,
			HasHost:       s.network.HasHost,
			Region:        control.Region,
		}),
	}
	if err := s.cloud.emulator.SetOpposites("", s.opposites...); err != nil {
		return err
	}
	authority := pki.NewAuthority("Sandbox OCI")
	endpoints, err := s.cloud.serveAPIs(authority)
	if err != nil {
		return err
	}
	if s.cloud.proxyAddress, err = serve(tunnelTo(endpoints), nil); err != nil {
		return err
	}
	return errors.Join(s.cloud.startIdentity(authority), os.WriteFile(s.cloud.authorityFile, authority.PEM(), 0o600))
}

// serveAPIs returns the address on loopback that stands for each "host:443".
func (c *cloud) serveAPIs(authority *pki.Authority) (map[string]string, error) {
	endpoints := map[string]string{}
	for host, api := range map[string]http.Handler{
		ociHost:          c.emulator.SignedAPI(),
		networkHost:      c.emulator.SignedNetworkAPI(),
		certificatesHost: c.emulator.SignedCertificatesAPI(),
		firewallHost:     c.emulator.SignedFirewallAPI(),
		loggingHost:      c.emulator.SignedLoggingAPI(),
		identityHost:     c.emulator.SignedIdentityAPI(),
		limitsHost:       c.emulator.SignedLimitsAPI(),
	} {
		endpoint, err := serve(api, authority.ServerConfig(host))
		if err != nil {
			return nil, err
		}
		endpoints[host+":443"] = endpoint
	}
	return endpoints, nil
}

// startIdentity serves the sources of credentials, all on loopback.
func (c *cloud) startIdentity(ociAuthority *pki.Authority) error {
	c.identity = identity.New(c.emulator.Keyring(), control.Region)
	// As on OKE, trusting OCI is not enough to trust the cluster's endpoint.
	clusterAuthority := pki.NewAuthority("Sandbox OKE")
	metadata, metadataErr := serve(c.identity.Metadata(), nil)
	federation, federationErr := serve(c.identity.Federation(), ociAuthority.ServerConfig("127.0.0.1"))
	workload, workloadErr := serve(c.identity.Workloads(), clusterAuthority.ServerConfig("127.0.0.1"))
	c.identity.Endpoints = identity.Endpoints{
		MetadataURL:         "http://" + metadata,
		AuthURL:             "https://" + federation,
		WorkloadIdentityURL: "https://" + workload,
		ClusterAuthority:    string(clusterAuthority.PEM()),
	}
	return errors.Join(metadataErr, federationErr, workloadErr)
}

// tunnelTo is an HTTPS proxy that knows only these hosts.
func tunnelTo(endpoints map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		endpoint, known := endpoints[r.Host]
		if r.Method != http.MethodConnect || !known {
			log.Printf("the HTTPS proxy refused %s %s", r.Method, r.Host)
			http.Error(w, "the sandbox's proxy serves only CONNECT "+strings.Join(slices.Sorted(maps.Keys(endpoints)), ", "), http.StatusForbidden)
			return
		}
		client, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		_ = network.Splice(struct {
			io.Reader
			io.Writer
		}{buffered.Reader, client}, endpoint)
	}
}

// addUser gives caller an API key of its own, and returns the environment in which an OCI client uses it.
func (c *cloud) addUser(caller, dir string) ([]string, error) {
	key, err := c.identity.Issue(identity.Request{Caller: caller, Kind: identity.APIKey})
	if err != nil {
		return nil, err
	}
	keyFile, configFile := filepath.Join(dir, "oci-key.pem"), filepath.Join(dir, "oci-config")
	config := key.Profile("DEFAULT", keyFile)
	return append(c.environment(), "OCI_CONFIG_FILE="+configFile),
		errors.Join(os.WriteFile(keyFile, []byte(key.PrivateKey), 0o600), os.WriteFile(configFile, []byte(config), 0o600))
}

// environment leads an OCI client to the emulator.
func (c *cloud) environment() []string {
	return []string{
		"OCI_DEFAULT_REALM=" + realm,
		"OCI_DEFAULT_CERTS_PATH=" + c.authorityFile,
		"HTTPS_PROXY=http://" + c.proxyAddress,
		"NO_PROXY=127.0.0.1",
	}
}
